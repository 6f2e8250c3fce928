"""The job that serves a batch."""

from labelplan.features.batches.schemas import BatchRequest
from labelplan.features.scores.params import RankingParams


class BatchParams(RankingParams):
    kind = "batch"

    request: BatchRequest
