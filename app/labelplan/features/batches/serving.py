"""Which documents a review's next batch may hold."""

import numpy as np
import pyarrow as pa
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Rows
from labelplan.features.labels.codes import Code, Labels, is_among
from labelplan.features.reviews.controls import control_ids
from labelplan.loadfiles.rows import Mask
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection

NOTHING_TO_CHECK = (
    "No first-pass label is left to check, outside the control sets and the batches that await final labels. "
    "Send first-pass labels, or release such a batch."
)


def batch_count(db: Session, review: Review) -> int:
    return db.execute(select(func.count()).where(Batch.review_id == review.id)).scalar_one()


def _held(db: Session, review: Review, labels: Labels, *conditions: ColumnElement[bool]) -> Mask:
    """Marks the documents of the control sets, and of the batches that are not released."""
    unreleased = (Batch.review_id == review.id, Batch.released_at.is_(None), *conditions)
    served = [
        each for ids in db.scalars(select(Selection.ids).join(Batch).where(*unreleased)) for each in ids
    ]
    return is_among(labels.ids, pa.array(served + control_ids(db, review), pa.string()))


def taken_rows(db: Session, review: Review, labels: Labels) -> Rows:
    """A row is taken if it is labelled, outstanding or in a control set. `labels` has one for each row."""
    return np.flatnonzero((labels.codes != Code.UNCODED) | _held(db, review, labels))


def checkable_rows(db: Session, review: Review, labels: Labels) -> Rows:
    """A first-pass yes or no may be checked, unless it awaits a final label or is in a control set."""
    is_decided = (labels.codes == Code.POSITIVE) | (labels.codes == Code.NEGATIVE)
    return np.flatnonzero(
        is_decided & ~labels.final & ~_held(db, review, labels, Batch.needs_final.is_(True))
    )


def refuse_if_all_taken(population: Rows, taken: Rows) -> None:
    if not len(population):
        raise Conflict("There are no documents to serve. Import some, or widen the population.")
    if np.isin(population, taken, kind="table").all():
        raise Conflict(
            f"All {len(population):,} documents are labelled, outstanding in a batch or in a control set. "
            "Release a batch to have its unlabelled documents served again."
        )
