"""Parquet files."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from labelplan.errors import InvalidInput, LabelplanError
from labelplan.loadfiles.headers import check_names, clean_name
from labelplan.loadfiles.limits import BATCH_BYTES
from labelplan.loadfiles.rows import Reader, Rows, spell
from labelplan.loadfiles.sources import Source

_MAX_BATCH_ROWS = 4096
WORST_BATCH_BYTES = 16 * BATCH_BYTES


def open_parquet(source: Source, file: IO[bytes]) -> Reader:
    with _translate_errors(source.name):
        parquet = pq.ParquetFile(file, buffer_size=BATCH_BYTES, pre_buffer=False)
        names = [clean_name(name) for name in parquet.schema_arrow.empty_table().flatten().column_names]
        groups = [parquet.metadata.row_group(index) for index in range(parquet.num_row_groups)]
        size = sum(group.total_byte_size for group in groups)
        row_bytes = max((group.total_byte_size // max(group.num_rows, 1) for group in groups), default=0)
    check_names(source.name, names)
    unpacked = f"{source.name}: its unpacked size in bytes"
    source.limits.check("max_unpacked_bytes", size, unpacked)
    source.limits.check("max_rows", parquet.metadata.num_rows, f"{source.name}: its number of rows")
    columns = [name for name in names if name and not name.startswith("__index_level_")]

    def read(texts: Collection[str]) -> Iterator[Rows]:
        done = total = 0
        with _translate_errors(source.name):
            usual = BATCH_BYTES // (row_bytes + 1)
            worst = WORST_BATCH_BYTES // (_max_dictionary_bytes(file) + 1)
            batch_rows = max(1, min(usual, worst, _MAX_BATCH_ROWS))
            for batch in parquet.iter_batches(batch_rows, use_threads=False):
                batch.validate(full=True)
                flat = zip(names, pa.Table.from_batches([batch]).flatten().columns, strict=True)
                cells = {name: _strings(values.combine_chunks()) for name, values in flat if name in columns}
                total += sum(column.nbytes for column in cells.values())
                source.limits.check("max_unpacked_bytes", total, unpacked)
                yield Rows(done + 1 + np.arange(len(batch)), cells)
                done += len(batch)
                source.position = source.size * done // max(parquet.metadata.num_rows, 1)

    return Reader(columns, read, lambda: {"format": "parquet"})


def _max_dictionary_bytes(file: IO[bytes]) -> int:
    """The bytes that a row may take from dictionaries, where a long text is stored once for many rows.

    The first row of a group brings the group's whole dictionaries with it.
    """
    columns = pq.ParquetFile(file).schema
    texts = [each.path for each in columns if each.logical_type.type == "STRING" and each.path == each.name]
    parquet = pq.ParquetFile(file, buffer_size=BATCH_BYTES, pre_buffer=False, read_dictionary=texts)
    widths = (
        sum(pc.max(pc.binary_length(cells.dictionary)).as_py() or 0 for cells in first.columns)
        for group in range(parquet.num_row_groups)
        for first in islice(parquet.iter_batches(1, [group], texts, use_threads=False), 1)
    )
    return max(widths, default=0)


def _strings(values: pa.Array) -> pa.Array:
    kind = values.type
    if pa.types.is_dictionary(kind):
        return _strings(values.dictionary_decode())
    if pa.types.is_timestamp(kind):
        values = values.cast(pa.timestamp("us", kind.tz), safe=False)
    elif hasattr(kind, "value_type") and pa.types.is_floating(kind.value_type):
        numbers = values.cast(pa.list_(pa.string()))
        return pc.binary_join(numbers, "; ").fill_null("")
    elif not (pa.types.is_nested(kind) or pa.types.is_floating(kind)):
        return values.cast(pa.string()).fill_null("")
    return pa.array([spell(value) for value in values.to_pylist()], pa.string())


@contextmanager
def _translate_errors(name: str) -> Iterator[None]:
    try:
        yield
    except LabelplanError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise InvalidInput(
            f"{name} is a damaged Parquet file, or has a column of binary data. Write it again."
        ) from None
