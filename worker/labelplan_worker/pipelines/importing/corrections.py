"""Sets a file's rows beside the stored documents of the same IDs, column by column."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.features.corpora.parts import FIELD_PREFIX, column_type
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.loadfiles.documents import GROUP_LINK, LINK_SEPARATOR, PARENT_LINK, Documents, join_filled
from labelplan.loadfiles.rows import Mask, as_mask, is_blank

Columns = dict[str, pa.Array]
"""By their names in a part, but with the family as its two links. Only a vector may be null."""

_LINKS = (GROUP_LINK, PARENT_LINK)
_SHOWN_AS = {
    "text": "the text",
    "vector": "the vector",
    GROUP_LINK: "the family",
    PARENT_LINK: "the parent",
}


def shown_as(column: str) -> str:
    return _SHOWN_AS.get(column) or column.removeprefix(FIELD_PREFIX)


def columns_of(documents: Documents) -> Columns:
    columns = {"text": documents.texts, **_links(documents.families)}
    if documents.vectors is not None:
        columns["vector"] = documents.vectors
    return columns | {FIELD_PREFIX + name: cells for name, cells in documents.fields.items()}


def documents_of(numbers: Rows, ids: pa.Array, columns: Columns) -> Documents:
    fields = {shown_as(name): cells for name, cells in columns.items() if name.startswith(FIELD_PREFIX)}
    families = join_filled(columns[GROUP_LINK], columns[PARENT_LINK], LINK_SEPARATOR)
    return Documents(numbers, ids, columns["text"], families, columns.get("vector"), fields)


def _links(families: pa.Array) -> Columns:
    found = pc.extract_regex(families, f"^(?P<group>{GROUP_LINK}[^\\x00]*)?\\x00?(?P<parent>(?s:.*))$")
    return {link: found.field(index) for index, link in enumerate(_LINKS)}


def is_empty(cells: pa.Array) -> Mask:
    return is_blank(cells) if cells.type == pa.string() else as_mask(cells.is_null())


def differs(old: pa.Array, new: pa.Array) -> Mask:
    if old.type == pa.string():
        return as_mask(pc.not_equal(old, new))
    return np.array([one != other for one, other in zip(old, new, strict=True)], bool)


def empty_like(cells: pa.Array) -> pa.Array:
    return pa.repeat("", len(cells)) if cells.type == pa.string() else pa.nulls(len(cells), cells.type)


class Waiting:
    """These rows wait on disk, so that the corpus is read only once, in whatever order the file is."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writer: pa.RecordBatchFileWriter | None = None
        self._rows: list[Rows] = []

    def add(self, documents: Documents, rows: Rows, wanted: Mask) -> None:
        """`rows` are the documents' rows in the corpus."""
        batch = pa.record_batch({"number": documents.rows, "id": documents.ids, **columns_of(documents)})
        if self._writer is None:
            self._writer = pa.ipc.new_file(str(self._path), batch.schema)
        order = np.flatnonzero(wanted)[np.argsort(rows[wanted])]
        self._writer.write_batch(batch.take(order))
        self._rows.append(rows[order])

    def __len__(self) -> int:
        return sum(map(len, self._rows))

    def beside(
        self, snapshot: Snapshot, fields: Sequence[str], with_vectors: bool
    ) -> Iterator[tuple[Rows, Documents, Columns]]:
        """Yields the corpus's rows, the file's documents and the stored columns, a row group at a time."""
        if self._writer is None:
            return
        self._writer.close()
        rows = np.sort(np.concatenate(self._rows))
        names = ["text", "family", *(["vector"] * with_vectors), *(FIELD_PREFIX + name for name in fields)]
        with pa.memory_map(str(self._path)) as file:
            reader = pa.ipc.open_file(file)
            batches = [reader.get_batch(index) for index in range(len(self._rows))]
            for stored in snapshot.row_groups(names, rows):
                some, rows = np.split(rows, [len(stored)])
                yield some, self._between(batches, some[0], some[-1]), _stored_columns(stored)

    def _between(self, batches: list[pa.RecordBatch], first: int, last: int) -> Documents:
        spans = [slice(*np.searchsorted(rows, [first, last + 1]).tolist()) for rows in self._rows]
        table = pa.Table.from_batches([batch[span] for batch, span in zip(batches, spans, strict=True)])
        order = np.argsort(np.concatenate([rows[span] for rows, span in zip(self._rows, spans, strict=True)]))
        columns = {name: table[name].combine_chunks().take(order) for name in table.column_names}
        return documents_of(columns["number"].to_numpy(), columns["id"], columns)


def _stored_columns(table: pa.Table) -> Columns:
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    for name in columns:
        if column_type(name) == pa.large_string():
            columns[name] = columns[name].fill_null("").cast(pa.string())
    families = columns.pop("family")
    return columns | _links(families)
