"""Sets an import's documents against those that the corpus has."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import repeat
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.errors import InvalidInput
from labelplan.features.corpora.parts import FIELD_PREFIX, NO_TEXT
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.imports.schemas import Counts, ImportOptions
from labelplan.loadfiles.documents import GROUP_LINK, PARENT_LINK, DocumentReader, Documents
from labelplan.loadfiles.headers import key
from labelplan.loadfiles.quoting import redacted
from labelplan.loadfiles.rows import Mask
from labelplan.tables.corpora import Corpus
from labelplan_worker.ml.features import Progress
from labelplan_worker.pipelines.importing import corrections
from labelplan_worker.pipelines.importing.corrections import Columns, Waiting
from labelplan_worker.pipelines.importing.fingerprints import Hashes, fingerprints

_UPDATE = "Turn on options.update to change only the columns that the file has"
_UNKNOWN = (
    "The corpus has no such ID, and the file has no text for a new document. Mend the ID, or make "
    "options.text_columns empty to add it without text."
)
_COLUMNS_NAMED = 8


class Merge:
    """Call `rows_to_store` for each batch of the file, and then `corrections`."""

    def __init__(
        self,
        snapshot: Snapshot,
        corpus: Corpus,
        reader: DocumentReader,
        options: ImportOptions,
        scratch: Path,
    ) -> None:
        self._snapshot = snapshot
        self._corpus = corpus
        self._reader = reader
        self._options = options
        self._field_by_key = {key(name): name for name in corpus.fields}
        self._row_of: dict[str, int] = dict(zip(snapshot.ids.to_pylist(), range(len(snapshot)), strict=True))
        # One spare element, for row -1 to point at.
        self._content = np.append(snapshot.column("content_hash").to_numpy(), np.uint64(0))
        self._texts = np.append(snapshot.text_hashes, np.uint64(NO_TEXT))
        self._stored_rows: Rows = np.append(snapshot.stored_rows, -1)
        self._lacks_text = not reader.mapping.text_columns and options.text_columns is None
        self._waiting = Waiting(scratch / "waiting.arrow")
        self._is_unchanged = np.zeros(len(snapshot), bool)
        self._is_replaced = np.zeros(len(snapshot), bool)
        self._new_hashes: list[Hashes] = []
        self.has_new_text = np.zeros(len(snapshot), bool)
        self.added: list[pa.Array] = []
        """The IDs of the new documents."""
        self.blanks_passed = 0
        """The number of an update's blank cells that left a value in place."""

    @property
    def fields(self) -> list[str]:
        """The corpus's fields so far. Each keeps the spelling that it came with first."""
        return list(self._field_by_key.values())

    def rows_to_store(self, documents: Documents) -> pa.Table:
        """Returns the added and replacing documents, in the columns of a part."""
        spelled = {
            self._field_by_key.setdefault(key(name), name): cells for name, cells in documents.fields.items()
        }
        documents = replace(documents, fields=spelled)
        hashes = fingerprints(documents)
        rows = np.full(len(documents.ids), -1)
        if self._row_of:
            rows = np.fromiter(
                map(self._row_of.get, documents.ids.to_pylist(), repeat(-1)), np.int64, len(rows)
            )
        is_stored = rows < 0
        is_changed = self._is_changed(rows, hashes[1])
        if self._options.replace:
            self._refuse_to_erase_text(rows)
            is_stored |= is_changed
        elif is_changed.any():
            self._waiting.add(documents, rows, is_changed)
        if self._options.update and self._lacks_text and self._corpus.has_text:
            for index in np.flatnonzero(is_stored):
                self._reader.faults.add(documents.rows[index], _UNKNOWN, id=documents.ids[index].as_py())
            is_stored[:] = False
        self.added.append(documents.ids.filter(is_stored & (rows < 0)))
        return self._part(documents, hashes, rows, is_stored)

    def corrections(self, progress: Progress) -> Iterator[pa.Table]:
        """Yields the updated documents. Without `update`, each that differs is a fault."""
        done = 0
        for rows, documents, old in self._waiting.beside(
            self._snapshot, self.fields, bool(self._reader.dimensions)
        ):
            new = self._given(documents)
            if self._options.update:
                updated = corrections.documents_of(documents.rows, documents.ids, self._overlay(old, new))
                hashes = fingerprints(updated)
                yield self._part(updated, hashes, rows, self._is_changed(rows, hashes[1]))
            else:
                self._report_conflicts(documents, old, new)
            done += len(rows)
            progress(done, len(self._waiting))

    def _is_changed(self, rows: Rows, content: Hashes) -> Mask:
        is_same = self._content[rows] == content
        self._is_unchanged[rows[(rows >= 0) & is_same]] = True
        is_changed: Mask = (rows >= 0) & ~is_same
        return is_changed

    def _refuse_to_erase_text(self, rows: Rows) -> None:
        if self._lacks_text and (self._texts[rows] != NO_TEXT).any():
            raise InvalidInput(
                f"{self._reader.table.name} has no text column, so options.replace would erase the texts of "
                f"its documents. Nothing was imported. {_UPDATE}, or make options.text_columns empty to "
                "erase them."
            )

    def _given(self, documents: Documents) -> Columns:
        """Returns only the columns that the file has."""
        mapping = self._reader.mapping
        sources = {
            "text": mapping.text_columns,
            GROUP_LINK: mapping.family_column,
            PARENT_LINK: mapping.parent_column,
        }
        columns = corrections.columns_of(documents)
        return {name: cells for name, cells in columns.items() if sources.get(name, True)}

    def _overlay(self, old: Columns, new: Columns) -> Columns:
        if self._options.blank_clears:
            return old | new
        merged = dict(old)
        for name in new.keys() & old.keys():
            is_blank = corrections.is_empty(new[name])
            merged[name] = pc.if_else(is_blank, old[name], new[name])
            if name not in (GROUP_LINK, PARENT_LINK):
                self.blanks_passed += int((is_blank & ~corrections.is_empty(old[name])).sum())
        return merged

    def _report_conflicts(self, documents: Documents, old: Columns, new: Columns) -> None:
        marks = [
            corrections.differs(cells, new[name] if name in new else corrections.empty_like(cells))
            for name, cells in old.items()
        ]
        patterns, pattern_of = np.unique(np.column_stack(marks), axis=0, return_inverse=True)
        names = np.array(list(old), object)
        messages = [_conflict(names[pattern].tolist(), new) for pattern in patterns]
        for row, id_, pattern in zip(documents.rows, documents.ids.to_pylist(), pattern_of, strict=True):
            self._reader.faults.add(row, messages[pattern], id=id_)

    def _part(
        self, documents: Documents, hashes: tuple[Hashes, Hashes], rows: Rows, wanted: Mask
    ) -> pa.Table:
        text_hashes, content = hashes
        replacing = wanted & (rows >= 0)
        self._is_replaced[rows[replacing]] = True
        self.has_new_text[rows[replacing & (self._texts[rows] != text_hashes)]] = True
        self._new_hashes.append(text_hashes[wanted])
        columns = {
            "id": documents.ids,
            "text": documents.texts,
            "text_length": pc.utf8_length(documents.texts),
            "text_hash": text_hashes,
            "content_hash": content,
            "replaces": pa.array(self._stored_rows[rows], mask=rows < 0),
            "family": _null_if_empty(documents.families),
        }
        if documents.vectors is not None:
            columns["vector"] = documents.vectors
        for name, cells in documents.fields.items():
            columns[FIELD_PREFIX + name] = _null_if_empty(cells)
        table = pa.table(columns)
        return table if wanted.all() else table.filter(wanted)

    def counts(self) -> Counts:
        kept = ~self._is_replaced
        hashes = np.concatenate([self._snapshot.text_hashes[kept], *self._new_hashes])
        stored = len(hashes) - int(kept.sum())
        is_ours = np.append(self._is_unchanged[kept], np.ones(stored, bool))
        is_copy = hashes != NO_TEXT
        is_copy[np.unique(hashes, return_index=True)[1]] = False
        changed = int(self._is_replaced.sum())
        rejected = self._reader.faults.row_count()
        return Counts(
            rows=int(is_ours.sum()) + rejected,
            added=stored - changed,
            updated=changed if self._options.update else 0,
            replaced=0 if self._options.update else changed,
            unchanged=int(self._is_unchanged.sum()),
            rejected=rejected,
            without_text=int((is_ours & (hashes == NO_TEXT)).sum()),
            exact_copies=int((is_ours & is_copy).sum()),
        )


def _conflict(differing: list[str], given: Columns) -> str:
    findings = {
        "differs in": [name for name in differing if name in given],
        "lacks": [name for name in differing if name not in given],
    }
    found = ", and ".join(f"{verb} {_listed(names)}" for verb, names in findings.items() if names)
    return f"The corpus has this ID already. The row {found or 'differs'}. {_UPDATE}."


def _listed(columns: list[str]) -> str:
    names = [redacted(corrections.shown_as(name)) for name in columns[:_COLUMNS_NAMED]]
    rest = len(columns) - len(names)
    return ", ".join(names) + (f" and {rest:,} more" if rest else "")


def _null_if_empty(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)
