"""Sets an import's documents against those that the corpus has."""

from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from labelplan.features.corpora.parts import FIELD_PREFIX, NO_TEXT
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.imports.schemas import Counts
from labelplan.loadfiles.documents import Documents
from labelplan.loadfiles.faults import Faults
from labelplan.loadfiles.headers import key
from labelplan_worker.pipelines.importing.fingerprints import Hashes, fingerprints

_CONFLICT = "The corpus has this ID already, with other content. Set options.replace to true to replace it."


class Merge:
    def __init__(self, snapshot: Snapshot, fields: list[str], faults: Faults, replace: bool) -> None:
        self._snapshot = snapshot
        self._faults = faults
        self._replace = replace
        self._field_by_key = {key(name): name for name in fields}
        self._row_of: dict[str, int] = dict(zip(snapshot.ids.to_pylist(), range(len(snapshot)), strict=True))
        # One spare element, for row -1 to point at.
        self._content = np.append(snapshot.column("content_hash").to_numpy(), np.uint64(0))
        self._stored_rows: Rows = np.append(snapshot.stored_rows, -1)
        self._is_unchanged = np.zeros(len(snapshot), bool)
        self._is_replaced = np.zeros(len(snapshot), bool)
        self._new_hashes: list[Hashes] = []

    @property
    def fields(self) -> list[str]:
        """The corpus's fields so far. Each keeps the spelling that it came with first."""
        return list(self._field_by_key.values())

    def rows_to_store(self, documents: Documents) -> pa.Table:
        """The added and replacing documents, in the columns of a part."""
        text_hashes, content = fingerprints(documents)
        rows = np.full(len(content), -1)
        if self._row_of:
            rows = np.fromiter(
                map(self._row_of.get, documents.ids.to_pylist(), repeat(-1)), np.int64, len(rows)
            )
        is_new = rows < 0
        is_changed = ~is_new & (self._content[rows] != content)
        self._is_unchanged[rows[~is_new & ~is_changed]] = True
        if self._replace:
            self._is_replaced[rows[is_changed]] = True
        else:
            ids = documents.ids.filter(is_changed).to_pylist()
            for row, id_ in zip(documents.rows[is_changed], ids, strict=True):
                self._faults.add(row, _CONFLICT, id=id_)
        is_stored = is_new | (is_changed & self._replace)
        self._new_hashes.append(text_hashes[is_stored])

        columns = {
            "id": documents.ids,
            "text": documents.texts,
            "text_length": pc.utf8_length(documents.texts),
            "text_hash": text_hashes,
            "content_hash": content,
            "replaces": pa.array(self._stored_rows[rows], mask=is_new),
            "family": _null_if_empty(documents.families),
        }
        if documents.vectors is not None:
            columns["vector"] = documents.vectors
        for name, cells in documents.fields.items():
            columns[FIELD_PREFIX + self._field_by_key.setdefault(key(name), name)] = _null_if_empty(cells)
        table = pa.table(columns)
        return table if is_stored.all() else table.filter(is_stored)

    def counts(self) -> Counts:
        kept = ~self._is_replaced
        hashes = np.concatenate([self._snapshot.text_hashes[kept], *self._new_hashes])
        stored = len(hashes) - int(kept.sum())
        is_ours = np.append(self._is_unchanged[kept], np.ones(stored, bool))
        is_copy = hashes != NO_TEXT
        is_copy[np.unique(hashes, return_index=True)[1]] = False
        replaced, rejected = int(self._is_replaced.sum()), self._faults.row_count()
        return Counts(
            rows=int(is_ours.sum()) + rejected,
            added=stored - replaced,
            replaced=replaced,
            unchanged=int(self._is_unchanged.sum()),
            rejected=rejected,
            without_text=int((is_ours & (hashes == NO_TEXT)).sum()),
            exact_copies=int((is_ours & is_copy).sum()),
        )


def _null_if_empty(cells: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(cells, ""), None, cells)
