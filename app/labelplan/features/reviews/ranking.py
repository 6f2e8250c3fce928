"""Where the jobs that train a review's model run."""

from typing import get_args

from labelplan.core.call import Call
from labelplan.errors import InvalidInput
from labelplan.features.reviews.schemas import Encoder
from labelplan.jobs import service as jobs
from labelplan.jobs.params import ReviewJobParams
from labelplan.jobs.schemas import JobResponse
from labelplan.jobs.workers import why_unavailable
from labelplan.tables.reviews import Review


def check_representation(call: Call, name: str | None) -> None:
    """A review keeps its representation for good, so one that cannot run is refused at the start."""
    if name in get_args(Encoder) and (reason := why_unavailable(call, "gpu", "neural")):
        raise InvalidInput(f"representation: this deployment cannot run `{name}`. {reason}")


def submit_ranking(call: Call, review: Review, params: ReviewJobParams) -> JobResponse:
    if review.representation in get_args(Encoder):
        return jobs.submit(call, review.corpus_id, params, queue="gpu", extra="neural")
    return jobs.submit(call, review.corpus_id, params)
