"""Which documents a review's next batch may hold."""

import numpy as np
import pyarrow as pa
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Rows, Snapshot
from labelplan.features.labels.codes import is_among
from labelplan.features.labels.ledger import current_labels
from labelplan.features.reviews.controls import control_ids
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection


def batch_count(db: Session, review: Review) -> int:
    return db.execute(select(func.count()).where(Batch.review_id == review.id)).scalar_one()


def served_ids(db: Session, review: Review) -> list[str]:
    """The documents of the batches that are not released."""
    batches = select(Selection.ids).join(Batch).where(Batch.review_id == review.id)
    return [each for ids in db.scalars(batches.where(Batch.released_at.is_(None))) for each in ids]


def taken_rows(db: Session, review: Review, snapshot: Snapshot) -> Rows:
    """A row is taken if it is labelled, outstanding or in a control set."""
    held = served_ids(db, review) + control_ids(db, review)
    taken = pa.concat_arrays([current_labels(db, review).ids, pa.array(held, pa.string())])
    return np.flatnonzero(is_among(snapshot.ids, taken))


def open_rows(population: Rows, taken: Rows) -> Rows:
    rows: Rows = population[np.isin(population, taken, invert=True, kind="table")]
    if not len(population):
        raise Conflict("There are no documents to serve. Import some, or widen the population.")
    if not len(rows):
        raise Conflict(
            f"All {len(population):,} documents are labelled, outstanding in a batch or in a control set. "
            "Release a batch to have its unlabelled documents served again."
        )
    return rows
