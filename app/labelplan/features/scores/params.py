"""The jobs that change a review's scores, or help to compute them."""

from labelplan.features.labels.ordering import InOrderParams
from labelplan.features.scores.schemas import ScoreFileOptions
from labelplan.jobs.params import JobParams


class CountingParams(JobParams):
    kind = "counting"

    version: int
    blocks: list[int]


class ScoringParams(InOrderParams):
    kind = "scoring"


class ScoreFileParams(InOrderParams):
    kind = "scores"

    filename: str
    options: ScoreFileOptions
