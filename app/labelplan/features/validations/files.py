"""A validation's frozen sets and draw, as Parquet: a sequential draw is as long as the discard pile."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from labelplan.certification.validation.protocol import Drawn, Sets
from labelplan.core.blobs import Blobs
from labelplan.tables.validations import Validation

_DRAW = "draw.parquet"
_GROUP = 20_000


def store(folder: Path, sets: Sets, drawn: Sequence[Drawn]) -> None:
    for name, ids in sets.items():
        pq.write_table(pa.table({"id": pa.array(ids, pa.string())}), folder / f"{name}.parquet")
    columns = {name: pa.array([getattr(each, name) for each in drawn], pa.string()) for name in Drawn._fields}
    pq.write_table(pa.table(columns), folder / _DRAW, row_group_size=_GROUP)


class FrozenSets:
    def __init__(self, blobs: Blobs, validation: Validation) -> None:
        self._blobs = blobs
        self._validation = validation
        self._protocol = validation.protocol

    def produced(self) -> set[str]:
        names = [each.name for each in self._protocol.strata if each.is_produced]
        return {each for name in names for each in self.stratum(name)}

    def stratum(self, name: str) -> list[str]:
        return list(self._read(f"{name}.parquet")["id"].to_pylist())

    def drawn(self, labels: int) -> list[Drawn]:
        """Return the draw; of a sequential one, as much as so many labels can cover without a gap."""
        head = self._read(_DRAW, labels if self._protocol.design == "sequential" else None)
        return list(map(Drawn, head["id"].to_pylist(), head["stratum"].to_pylist()))

    def ids(self, count: int | None = None) -> pa.Array:
        return self._read(_DRAW, count)["id"].combine_chunks()

    def _read(self, name: str, count: int | None = None) -> pa.Table:
        path = self._blobs.file(self._validation.corpus_id, f"{self._validation.path}/{name}")
        with pq.ParquetFile(path) as file:
            groups = range(file.num_row_groups)[: None if count is None else count // _GROUP + 1]
            return file.read_row_groups(groups, use_threads=False).slice(0, count)
