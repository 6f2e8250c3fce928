"""Which documents a review's next batch may hold."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.core.blobs import Blobs
from labelplan.errors import Conflict
from labelplan.features.batches import holds
from labelplan.features.corpora.parts import NO_TEXT
from labelplan.features.corpora.schemas import Population
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import Code, Labels, is_among
from labelplan.features.populations.rows import resolve
from labelplan.features.reviews.controls import control_ids
from labelplan.features.reviews.scopes import culled_rows, rows_in_scope
from labelplan.loadfiles.rows import Mask
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample
from labelplan.tables.validations import Validation

NOTHING_TO_CHECK = (
    "No first-pass label in scope is left to check, outside the control sets, open validations and batches "
    "that await final labels. Send first-pass labels, or release such a batch."
)


@dataclass(frozen=True)
class Servable:
    in_scope: Rows
    population: Rows
    """These rows in scope meet the request's conditions."""
    taken: Rows
    """These rows are labelled, or out to be read."""
    open: Rows
    """These rows of the population may be served for a first reading."""
    checkable: Rows
    """These rows of the population may be served for a check."""


def handed_out(db: Session, review: Review) -> int:
    """Counts what takes documents away from the next batch, so that its job can tell when it is overtaken."""
    kinds = (
        Batch.review_id == review.id,
        Validation.review_id == review.id,
        Sample.corpus_id == review.corpus_id,
    )
    return sum(db.execute(select(func.count()).where(each)).scalar_one() for each in kinds)


def servable(
    db: Session, blobs: Blobs, review: Review, snapshot: Snapshot, labels: Labels, asked: Population
) -> Servable:
    """`labels` has one for each row."""

    def marks(ids: list[str]) -> Mask:
        return is_among(snapshot.ids, pa.array(ids, pa.string()))

    in_scope = rows_in_scope(db, review, snapshot)
    rows = resolve(db, snapshot, asked)
    rows = rows[np.isin(rows, in_scope, kind="table")] if review.scope_count else rows
    is_labeled = labels.codes != Code.UNCODED
    is_decided = (labels.codes == Code.POSITIVE) | (labels.codes == Code.NEGATIVE)
    always = control_ids(db, review) + holds.in_validations(db, blobs, review)
    is_out = marks(always + holds.in_batches(db, review) + holds.in_samples(db, review, labels)) & ~is_labeled
    awaits_final = marks(always + holds.in_batches(db, review, Batch.needs_final.is_(True))) & ~labels.final
    if review.share_labels_with_copies:
        is_out = _with_copies(snapshot, is_out)
        awaits_final = _with_copies(snapshot, awaits_final & is_decided)

    is_open = ~is_labeled & ~is_out
    is_open[culled_rows(db, review, snapshot, in_scope)] = False
    open_rows = rows[is_open[rows]]
    checkable = rows[(is_decided & ~labels.final & ~awaits_final)[rows]]
    if review.share_labels_with_copies:
        open_rows = _one_of_each_text(snapshot, open_rows)
        checkable = _one_of_each_text(snapshot, checkable)
    return Servable(in_scope, rows, np.flatnonzero(is_labeled | is_out), open_rows, checkable)


def _with_copies(snapshot: Snapshot, marked: Mask) -> Mask:
    hashes = snapshot.text_hashes
    return marked | is_among(pa.array(hashes), pa.array(hashes[marked & (hashes != NO_TEXT)]))


def _one_of_each_text(snapshot: Snapshot, rows: Rows) -> Rows:
    """The copy with the first ID stands for the others, whatever the order of the rows."""
    hashes = snapshot.text_hashes[rows]
    texts = pa.array(hashes).dictionary_encode().indices.to_numpy()
    is_copy = (np.bincount(texts)[texts] > 1) & (hashes != NO_TEXT)
    copies = np.flatnonzero(is_copy)
    copies = copies[pc.sort_indices(snapshot.ids.take(rows[copies])).to_numpy()]
    is_copy[copies[np.unique(texts[copies], return_index=True)[1]]] = False
    kept: Rows = rows[~is_copy]
    return kept


def refuse_unless_any_open(population: Rows, open_rows: Rows) -> None:
    if not len(population):
        raise Conflict("There are no documents to serve. Import some, or widen the population or the scope.")
    if not len(open_rows):
        raise Conflict(
            f"All {len(population):,} documents are labelled, outside the review's `reading`, or out in "
            "a batch, sample or validation. Release a batch or a sample to have its unread documents served."
        )
