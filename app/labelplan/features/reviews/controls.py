"""Control sets: samples that are held out from a review's training."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.tables.reviews import ControlSet, Review
from labelplan.tables.samples import Sample


def control_sets(db: Session, review: Review) -> Sequence[ControlSet]:
    return db.scalars(
        select(ControlSet).where(ControlSet.review_id == review.id).order_by(ControlSet.id)
    ).all()


def control_samples(db: Session, review: Review) -> list[Sample]:
    """They come oldest first. An extension is held out with the sample that it extends."""
    seeds = select(Sample.seed).join(ControlSet).where(ControlSet.review_id == review.id).correlate(None)
    held = select(Sample).where(Sample.corpus_id == review.corpus_id, Sample.seed.in_(seeds))
    return list(db.scalars(held.order_by(Sample.id)))


def control_ids(db: Session, review: Review) -> list[str]:
    """These documents must never train the review's model."""
    return list(dict.fromkeys(each for sample in control_samples(db, review) for each in sample.ids))
