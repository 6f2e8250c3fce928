"""Writes documents as Parquet parts of bounded size."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from labelplan.features.corpora.parts import FIELD_PREFIX

PART_BYTES = 48 * 2**20


def create_part_file(path: Path, schema: pa.Schema) -> pq.ParquetWriter:
    fields = [name for name in schema.names if name.startswith(FIELD_PREFIX)]
    return pq.ParquetWriter(path, schema, compression="lz4", use_dictionary=fields, write_statistics=False)


@dataclass
class WrittenPart:
    path: Path
    row_count: int = 0
    replaced_count: int = 0
    size: int = 0


class PartWriter:
    """Each table becomes one row group, so a reader of a few documents unpacks little.

    A table is compressed in a second thread while the caller reads the next.
    """

    def __init__(self, folder: Path) -> None:
        self.parts: list[WrittenPart] = []
        self._folder = folder
        self._file: pq.ParquetWriter | None = None
        self._thread = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None

    def write(self, table: pa.Table) -> None:
        if len(table):
            self._wait()
            self._writing = self._thread.submit(self._write, table)

    def close(self) -> None:
        try:
            self._wait()
        finally:
            self._thread.shutdown()
            self._end_part()

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _write(self, table: pa.Table) -> None:
        if self._file is not None and table.schema != self._file.schema:
            self._end_part()
        if self._file is None:
            self.parts.append(WrittenPart(self._folder / f"part-{len(self.parts):05d}.parquet"))
            self._file = create_part_file(self.parts[-1].path, table.schema)
        self._file.write_table(table)
        part = self.parts[-1]
        part.row_count += len(table)
        part.replaced_count += len(table) - table["replaces"].null_count
        part.size += table.nbytes
        if part.size >= PART_BYTES:
            self._end_part()

    def _end_part(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None
