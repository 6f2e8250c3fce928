"""One version of a corpus. Its documents are rows 0 to N - 1, in the order in which they arrived."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.errors import InvalidInput
from labelplan.features.corpora.parts import FIELD_PREFIX, column_type
from labelplan.loadfiles.quoting import redacted
from labelplan.tables.corpora import Part

Rows = NDArray[np.int64]

MAX_CHARACTERS = 100_000
"""No model reads more of a text."""


def open_snapshot(db: Session, blobs: Blobs, corpus_id: str, version: int) -> "Snapshot":
    parts = select(Part).where(Part.corpus_id == corpus_id, Part.version <= version).order_by(Part.first_row)
    return Snapshot(corpus_id, version, blobs, db.scalars(parts).all())


class Snapshot:
    """Reads only the columns and row groups that it is asked for."""

    def __init__(self, corpus_id: str, version: int, blobs: Blobs, parts: Sequence[Part]) -> None:
        self.corpus_id = corpus_id
        self.version = version
        self.blobs = blobs
        self.parts = parts

    def file(self, path: str) -> Path:
        """Returns a stored file of the corpus, on the local disk."""
        return self.blobs.file(self.corpus_id, path)

    def __len__(self) -> int:
        return sum(part.row_count - part.replaced_count for part in self.parts)

    @cached_property
    def stored_rows(self) -> Rows:
        """Each row's number among all that were ever stored, replaced ones included."""
        live = np.ones(sum(part.row_count for part in self.parts), bool)
        for part in self.parts:
            if part.replaced_count:
                with pq.ParquetFile(self.file(part.path)) as file:
                    live[file.read(["replaces"])["replaces"].drop_null().to_numpy()] = False
        return np.flatnonzero(live)

    @cached_property
    def ids(self) -> pa.Array:
        return self.column("id")

    @cached_property
    def text_hashes(self) -> NDArray[np.uint64]:
        hashes: NDArray[np.uint64] = self.column("text_hash").to_numpy()
        return hashes

    def first_versions(self) -> NDArray[np.int64]:
        """Returns, for each row, the version that brought it."""
        versions = np.array([part.version for part in self.parts], np.int64)
        return versions.repeat([part.row_count for part in self.parts])[self.stored_rows]

    def ids_at(self, rows: Rows) -> list[str]:
        return list(self.ids.take(rows).to_pylist())

    def find(self, ids: Sequence[str]) -> Rows:
        """Returns the row of each ID, or -1."""
        if not len(ids):
            return np.empty(0, np.int64)
        asked = pa.array(ids, pa.string())
        # Hash the few that are asked for, not the whole corpus.
        rows = np.flatnonzero(pc.is_in(self.ids, value_set=asked).to_numpy(zero_copy_only=False))
        indices = pc.index_in(asked, value_set=self.ids.take(rows)).fill_null(-1).to_numpy()
        found: Rows = np.append(rows, -1)[indices]
        return found

    def rows_of(self, ids: Sequence[str], field: str) -> Rows:
        """As `find`, but an unknown ID is an error that names the request's `field`."""
        rows = self.find(ids)
        unknown = np.flatnonzero(rows < 0)
        if len(unknown):
            listed = redacted([ids[index] for index in unknown[:100].tolist()])
            raise InvalidInput(
                f"{field}: {len(unknown):,} of these IDs are not in the corpus, such as {listed[:5]}. "
                "IDs must match exactly, letter case and leading zeros included.",
                unknown_ids=listed,
            )
        return rows

    def texts(self, rows: Rows, characters: int = MAX_CHARACTERS) -> list[str]:
        """The start of each text, in the order of `rows`."""
        wanted, indices = np.unique(rows, return_inverse=True)
        texts = [text for batch in self.text_batches(wanted, characters) for text in batch]
        return [texts[index] for index in indices.tolist()]

    def text_batches(self, rows: Rows | None = None, characters: int = MAX_CHARACTERS) -> Iterator[list[str]]:
        """The same for the ascending `rows`, or all. Only one row group of whole texts is held at a time."""
        for path, wanted in self._by_part(rows):
            with pq.ParquetFile(path) as file:
                bounds = np.cumsum([0, *_group_sizes(file)])
                for in_group in np.split(wanted, np.searchsorted(wanted, bounds[1:-1])):
                    if len(in_group):
                        texts = _read(file, ["text"], in_group)["text"]
                        if (pc.max(pc.binary_length(texts)).as_py() or 0) > characters:
                            texts = pc.utf8_slice_codeunits(texts, 0, characters)
                        yield texts.fill_null("").to_pylist()

    def field(self, name: str, rows: Rows | None = None) -> pa.Array:
        return self.column(FIELD_PREFIX + name, rows)

    def has_vector(self) -> NDArray[np.bool_]:
        marks = [table["vector"].is_valid().to_numpy() for table in self.scan(["vector"])]
        return np.concatenate([np.empty(0, bool), *marks])

    def vectors(self, rows: Rows) -> NDArray[np.float32]:
        """Every row must have a supplied vector. The array is filled in place, since it may be gigabytes."""
        order = np.argsort(rows, kind="stable")
        vectors, done = np.empty((0, 0), np.float32), 0
        for table in self.scan(["vector"], rows[order]):
            block = table["vector"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
            if not done:
                vectors = np.empty((len(rows), block.shape[1]), np.float32)
            vectors[order[done : done + len(block)]] = block
            done += len(block)
        return vectors

    def column(self, name: str, rows: Rows | None = None) -> pa.Array:
        """The values come in the order of `rows`, with null where a document has no such column."""
        wanted, indices = (None, None) if rows is None else np.unique(rows, return_inverse=True)
        chunks = [chunk for table in self.scan([name], wanted) for chunk in table[name].chunks]
        values = pa.chunked_array(chunks, column_type(name)).combine_chunks()
        return values if indices is None else values.take(indices)

    def scan(self, columns: Sequence[str], rows: Rows | None = None) -> Iterator[pa.Table]:
        """Yields the ascending `rows`, or all, a part at a time, so that each table's size is bounded."""
        for path, wanted in self._by_part(rows):
            with pq.ParquetFile(path) as file:
                table = _read(file, columns, wanted)
            yield table

    def _by_part(self, rows: Rows | None) -> Iterator[tuple[Path, Rows]]:
        """Each file that holds some of the ascending `rows`, and their numbers within it."""
        wanted = self.stored_rows if rows is None else self.stored_rows[rows]
        for part in self.parts:
            start, end = np.searchsorted(wanted, [part.first_row, part.first_row + part.row_count])
            if start < end:
                yield self.file(part.path), wanted[start:end] - part.first_row


def _group_sizes(file: pq.ParquetFile) -> Rows:
    return np.array([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])


def _read(file: pq.ParquetFile, columns: Sequence[str], rows: Rows) -> pa.Table:
    sizes = _group_sizes(file)
    group_of_row = np.searchsorted(sizes.cumsum(), rows, side="right")
    read = np.bincount(group_of_row, minlength=len(sizes)) > 0
    present = [name for name in columns if name in file.schema_arrow.names]
    table = file.read_row_groups(np.flatnonzero(read).tolist(), present, use_threads=False)
    if present and len(rows) < len(table):
        table = table.take(rows - (sizes * ~read).cumsum()[group_of_row])
    missing = pa.nulls(len(rows))
    return pa.table(
        {name: (table[name] if name in present else missing).cast(column_type(name)) for name in columns}
    )
