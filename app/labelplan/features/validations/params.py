"""The job that draws a validation."""

from labelplan.features.validations.schemas import ValidationRequest
from labelplan.jobs.params import ReviewJobParams


class ValidationParams(ReviewJobParams):
    kind = "validation"

    request: ValidationRequest
    version: int
    position: int
    """The ledger position at which the sets were frozen."""
    seed: int
    nonce: str

    def lane(self, corpus_id: str) -> str:
        return f"validation:{corpus_id}"
