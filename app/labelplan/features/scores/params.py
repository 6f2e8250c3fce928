"""The jobs that change a review's scores."""

from labelplan.features.scores.schemas import ScoreFileOptions
from labelplan.jobs.params import ReviewJobParams


class RankingParams(ReviewJobParams):
    def lane(self, corpus_id: str) -> str:
        return f"ranking:{self.review_id}"


class ScoringParams(RankingParams):
    kind = "scoring"


class ScoreFileParams(RankingParams):
    kind = "scores"

    filename: str
    options: ScoreFileOptions
