"""The job that draws a validation."""

from labelplan.certification.validation.schemas import ValidationRequest
from labelplan.jobs.params import ReviewJobParams


class ValidationParams(ReviewJobParams):
    kind = "validation"

    request: ValidationRequest
    version: int
    position: int
    """The ledger position at which the sets were frozen."""
    forecast: float | None
    """The recall that a forecast expects, if the plan rests on one."""
    seed: int
    nonce: str

    def lane(self, corpus_id: str) -> str:
        return f"validation:{corpus_id}"
