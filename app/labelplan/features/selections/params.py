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
    precision: str | None = None
    """The parent job's, so that a GPU can help a job that began on a CPU."""
    rows: list[int]
