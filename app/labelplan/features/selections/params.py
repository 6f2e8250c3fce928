"""The jobs of a selection."""

from labelplan.features.selections.schemas import SelectionRequest
from labelplan.jobs.params import JobParams


class SelectionParams(JobParams):
    kind = "selection"

    version: int
    request: SelectionRequest


class EmbeddingParams(JobParams):
    kind = "embedding"

    version: int
    model: str
    folder: str
    """The cache's folder for this model."""
    rows: list[int]
