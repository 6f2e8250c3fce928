"""The documents that someone may be reading already."""

import pyarrow as pa
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from labelplan import stats
from labelplan.core.blobs import Blobs
from labelplan.features.labels.codes import Code, Labels
from labelplan.features.labels.ledger import current_labels
from labelplan.features.validations.files import FrozenSets
from labelplan.features.validations.responses import read_history
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample
from labelplan.tables.selections import Selection
from labelplan.tables.validations import Validation


def in_batches(db: Session, review: Review, *conditions: ColumnElement[bool]) -> list[str]:
    unreleased = (Batch.review_id == review.id, Batch.released_at.is_(None), *conditions)
    return [each for ids in db.scalars(select(Selection.ids).join(Batch).where(*unreleased)) for each in ids]


def in_samples(db: Session, review: Review, labels: Labels) -> list[str]:
    """A sample belongs to no one review, so its document is out until any review has labelled it."""
    unreleased = select(Sample.ids).where(Sample.corpus_id == review.corpus_id, Sample.released_at.is_(None))
    unread = pa.array([each for ids in db.scalars(unreleased) for each in ids], pa.string())
    if len(unread):
        unread = unread.filter(labels.codes_of(unread) == Code.UNCODED)
    others = select(Review).where(Review.corpus_id == review.corpus_id, Review.id != review.id)
    for other in db.scalars(others).all():
        if len(unread):
            unread = unread.filter(current_labels(db, other).codes_of(unread) == Code.UNCODED)
    return list(unread.to_pylist())


def in_validations(db: Session, blobs: Blobs, review: Review) -> list[str]:
    waiting = select(Validation).where(Validation.review_id == review.id, Validation.verdict.is_(None))
    return [
        each
        for validation in db.scalars(waiting).all()
        for each in FrozenSets(blobs, validation).ids(_in_hand(db, validation)).to_pylist()
    ]


def _in_hand(db: Session, validation: Validation) -> int | None:
    """A sequential draw may be the whole pile. Of that, what is labelled is held, and one clean run more."""
    terms = validation.protocol
    if terms.design != "sequential":
        return None
    unread = stats.Count(terms.discarded, 0, 0)
    clean_run = stats.sequential_size(terms.found, unread, terms.apparent_target, confidence=terms.level)
    return clean_run and clean_run + max((each.number for each in read_history(db, validation)), default=0)
