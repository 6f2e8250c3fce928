"""One version of a corpus. Its documents are rows 0 to N - 1, in the order in which they arrived."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from sqlalchemy import Connection, Engine, select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.errors import InvalidInput
from labelplan.features.corpora.parts import FIELD_PREFIX, column_type, unpack_rows
from labelplan.loadfiles.quoting import redacted
from labelplan.loadfiles.rows import as_mask
from labelplan.tables.corpora import Part
from labelplan.tables.removals import Removal

Rows = NDArray[np.int64]

MAX_CHARACTERS = 100_000
"""No model reads more of a text."""


class PartFile(NamedTuple):
    """A file, and the run of stored rows that it holds for a version. Later versions' rows may follow."""

    path: str
    first_row: int
    row_count: int
    replaced_count: int


def open_snapshot(db: Session, blobs: Blobs, corpus_id: str, version: int) -> "Snapshot":
    return Snapshot(corpus_id, 0, blobs, []).at(db, version)


def _parts(db: Session, corpus_id: str, version: int) -> Sequence[Part]:
    parts = select(Part).where(Part.corpus_id == corpus_id, Part.version <= version).order_by(Part.first_row)
    return db.scalars(parts.execution_options(populate_existing=True)).all()


def _files(parts: Sequence[Part]) -> list[PartFile]:
    runs = (list(run) for _, run in groupby(parts, lambda part: part.path))
    return [
        PartFile(
            run[0].path,
            run[0].first_row,
            sum(part.row_count for part in run),
            sum(part.replaced_count for part in run),
        )
        for run in runs
    ]


class Snapshot:
    """Reads only the columns and row groups that it is asked for.

    A document that a later version removed keeps its row and its ID, and nothing else.
    """

    def __init__(
        self,
        corpus_id: str,
        version: int,
        blobs: Blobs,
        parts: Sequence[Part],
        removed: Sequence[Rows] = (),
        database: Engine | Connection | None = None,
    ) -> None:
        """`removed` holds the stored rows that each removal up to this version took out."""
        self.corpus_id = corpus_id
        self.version = version
        self.blobs = blobs
        self.parts = parts
        self.files = _files(parts)
        self.stored_count = sum(file.row_count for file in self.files)
        self._removed = np.concatenate([np.empty(0, np.int64), *removed])
        self._size = self.stored_count - sum(file.replaced_count for file in self.files) - len(self._removed)
        self._database = database

    def at(self, db: Session, version: int) -> "Snapshot":
        """Returns any version of the same corpus."""
        removals = select(Removal.stored_rows).where(
            Removal.corpus_id == self.corpus_id, Removal.corpus_version <= version, ~Removal.dry_run
        )
        removed = [unpack_rows(packed) for packed in db.scalars(removals)]
        parts = _parts(db, self.corpus_id, version)
        return Snapshot(self.corpus_id, version, self.blobs, parts, removed, db.get_bind())

    def file(self, path: str) -> Path:
        """Returns a stored file of the corpus, on the local disk."""
        return self.blobs.file(self.corpus_id, path)

    def __len__(self) -> int:
        return self._size

    @cached_property
    def _replaces(self) -> Rows:
        """For each stored row, the one that it replaced, or -1."""
        earlier = np.full(self.stored_count, -1)
        replacing = np.repeat(
            np.array([file.replaced_count > 0 for file in self.files], bool),
            [file.row_count for file in self.files],
        )
        rows = np.flatnonzero(replacing)
        earlier[rows] = self.stored_column("replaces", rows).fill_null(-1).to_numpy()
        return earlier

    @cached_property
    def stored_rows(self) -> Rows:
        """Each row's number among all that were ever stored, replaced and removed ones included."""
        live = np.ones(self.stored_count, bool)
        live[self._replaces[self._replaces >= 0]] = False
        live[self._removed] = False
        return np.flatnonzero(live)

    @cached_property
    def ids(self) -> pa.Array:
        return self.column("id")

    @cached_property
    def text_hashes(self) -> NDArray[np.uint64]:
        hashes: NDArray[np.uint64] = self.column("text_hash").to_numpy()
        return hashes

    def first_versions(self, field: str | None = None) -> NDArray[np.int64]:
        """Returns, for each row, the version that added the document, or else that gave `field` its value."""
        origins = np.arange(self.stored_count)
        later = np.flatnonzero(self._replaces >= 0)
        if field is not None and len(later):
            cells = self.stored_column(FIELD_PREFIX + field, origins).fill_null("")
            later = later[as_mask(pc.equal(cells.take(later), cells.take(self._replaces[later])))]
        origins[later] = self._replaces[later]
        while ((further := origins[origins]) != origins).any():
            origins = further
        versions = np.array([part.version for part in self.parts], np.int64)
        return versions.repeat([part.row_count for part in self.parts])[origins[self.stored_rows]]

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
        for table in self.row_groups(["text"], rows):
            texts = table["text"]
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
        if rows is None:
            return self.stored_column(name, self.stored_rows)
        wanted, indices = np.unique(rows, return_inverse=True)
        return self.stored_column(name, self.stored_rows[wanted]).take(indices)

    def stored_column(self, name: str, stored: Rows) -> pa.Array:
        """The same for ascending stored rows, which need not be of this version."""
        tables = (_read(file, [name], wanted) for file, wanted in self._by_file(stored))
        chunks = [chunk for table in tables for chunk in table[name].chunks]
        return pa.chunked_array(chunks, column_type(name)).combine_chunks()

    def scan(self, columns: Sequence[str], rows: Rows | None = None) -> Iterator[pa.Table]:
        """Yields the ascending `rows`, or all, a file at a time, so that each table's size is bounded."""
        for file, wanted in self._by_file(self._stored(rows)):
            yield _read(file, columns, wanted)

    def row_groups(self, columns: Sequence[str], rows: Rows | None = None) -> Iterator[pa.Table]:
        """The same, a row group of about 4 MB at a time."""
        for file, wanted in self._by_file(self._stored(rows)):
            for in_group in np.split(wanted, np.searchsorted(wanted, _group_sizes(file).cumsum()[:-1])):
                if len(in_group):
                    yield _read(file, columns, in_group)

    def _stored(self, rows: Rows | None) -> Rows:
        return self.stored_rows if rows is None else self.stored_rows[rows]

    def _by_file(self, stored: Rows) -> Iterator[tuple[pq.ParquetFile, Rows]]:
        """Opens each file that holds some of the ascending stored rows, and gives their numbers within it."""
        while len(stored):
            held = self.files[bisect_right(self.files, stored[0], key=lambda file: file.first_row) - 1]
            try:
                file = pq.ParquetFile(self.file(held.path))
            except FileNotFoundError:
                if not self._follow_moves():
                    raise
                continue
            count = np.searchsorted(stored, held.first_row + held.row_count)
            with file:
                yield file, stored[:count] - held.first_row
            stored = stored[count:]

    def _follow_moves(self) -> bool:
        """Returns whether compaction or a removal has put the rows into other files meanwhile."""
        with Session(self._database) as db:
            files = _files(_parts(db, self.corpus_id, self.version))
        if not files or files == self.files:
            return False
        self.files = files
        return True


def _group_sizes(file: pq.ParquetFile) -> Rows:
    return np.array([file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)])


def _read(file: pq.ParquetFile, columns: Sequence[str], rows: Rows) -> pa.Table:
    sizes = _group_sizes(file)
    group_of_row = np.searchsorted(sizes.cumsum(), rows, side="right")
    read = np.bincount(group_of_row, minlength=len(sizes)) > 0
    stored = set(file.schema_arrow.names)
    present = [name for name in columns if name in stored]
    table = file.read_row_groups(np.flatnonzero(read).tolist(), present, use_threads=False)
    if present and len(rows) < len(table):
        table = table.take(rows - (sizes * ~read).cumsum()[group_of_row])
    missing = pa.nulls(len(rows))
    return pa.table(
        {name: (table[name] if name in stored else missing).cast(column_type(name)) for name in columns}
    )
