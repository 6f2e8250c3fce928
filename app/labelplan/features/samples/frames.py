"""A sample's frozen population: every ID in byte order, with the place of its stratum."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from labelplan.core.blobs import Blobs
from labelplan.tables.samples import Sample


@dataclass(frozen=True)
class Frame:
    ids: list[str]
    places: NDArray[np.int32]


def freeze(file: Path, ids: pa.Array, places: NDArray[np.int32]) -> Frame:
    table = pa.table({"id": ids, "stratum": places}).take(pc.sort_indices(ids))
    pq.write_table(table, file, compression="zstd", use_dictionary=["stratum"])
    return _frame(table)


def frame_of(blobs: Blobs, sample: Sample) -> Frame:
    with pq.ParquetFile(blobs.file(sample.corpus_id, sample.frame_path)) as file:
        return _frame(file.read(use_threads=False))


def _frame(table: pa.Table) -> Frame:
    return Frame(table["id"].to_pylist(), table["stratum"].to_numpy())
