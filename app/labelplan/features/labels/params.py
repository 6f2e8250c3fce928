"""The job that reads a coding overlay."""

from labelplan.features.labels.schemas import OverlayOptions
from labelplan.jobs.params import ReviewJobParams


class OverlayParams(ReviewJobParams):
    kind = "labels"

    filename: str
    options: OverlayOptions

    def lane(self, corpus_id: str) -> str:
        return f"labels:{self.review_id}"
