from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.tables.base import OfCorpus
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample
from labelplan.tables.selections import Selection


def sample_for(call: Call, review: OfCorpus, sample_id: str) -> Sample:
    """Returns the sample that a request about this review names in `sample_id`."""
    if sample_id.startswith(f"{Selection.noun}_"):
        raise InvalidInput(
            "sample_id: that is a selection or a batch, not a probability sample, so rates taken from it are "
            f"biased. Draw a sample with POST /v1/corpora/{review.corpus_id}/samples."
        )
    sample = call.get(Sample, sample_id)
    if sample.corpus_id != review.corpus_id:
        raise InvalidInput("sample_id: that sample is of another corpus. Use one of the review's corpus.")
    return sample


def review_in(db: Session, corpus_id: str, review_id: str, location: str) -> Review:
    """Returns the review that a request for a sample names at `location`."""
    review = db.get(Review, review_id)
    if review is None or review.corpus_id != corpus_id:
        raise InvalidInput(f"{location}: this corpus has no review {review_id[:60]!r}.")
    return review


def chain_of(db: Session, sample: Sample) -> Sequence[Sample]:
    """Returns the sample with those that it extends and those that extend it, smallest first."""
    of_seed = select(Sample).where(Sample.corpus_id == sample.corpus_id, Sample.seed == sample.seed)
    return db.scalars(of_seed.order_by(Sample.size)).all()
