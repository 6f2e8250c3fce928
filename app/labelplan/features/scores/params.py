"""The jobs that change a review's scores."""

from labelplan.features.labels.ordering import InOrderParams
from labelplan.features.scores.schemas import ScoreFileOptions


class ScoringParams(InOrderParams):
    kind = "scoring"


class ScoreFileParams(InOrderParams):
    kind = "scores"

    filename: str
    options: ScoreFileOptions
