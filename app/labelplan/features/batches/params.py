"""The job that serves a batch."""

from labelplan.features.batches.schemas import BatchRequest
from labelplan.features.labels.ordering import InOrderParams


class BatchParams(InOrderParams):
    kind = "batch"

    request: BatchRequest
