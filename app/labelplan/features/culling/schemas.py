from typing import Literal

from labelplan.kit.schemas import Body, OpenRate, ResponseModel


class CullingQuery(Body):
    sample_id: str | None = None
    """Use this sample. Unless told: the latest validation with a fixed sample, or else the running proof."""
    confidence: OpenRate = 0.95
    """A running proof gives its own."""


class CullingResponse(ResponseModel):
    review_id: str
    source: Literal["sample", "validation", "proof"]
    source_id: str
    confidence: float
    documents: int
    """They are in scope, and outside the review's `reading`."""
    relevant_estimate: float | None
    """Null while the evidence is incomplete."""
    relevant_low: int
    relevant_high: int
    """The limits are on the relevant documents among them, found since or not."""
    produced: int
    """The culled documents that the review codes relevant all the same."""
    statement: str
