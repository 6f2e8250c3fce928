"""The terms that a review's first validation declares."""

from typing import Protocol

from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.errors import Conflict
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation


class Terms(Protocol):
    confidence: float
    attempts: int

    @property
    def model_fields_set(self) -> set[str]: ...


def declared(db: Session, review: Review, request: Terms) -> tuple[float, int, int]:
    """The `confidence` and `attempts` that the first draw declares for good, and the draws so far."""
    of_review = select(Validation).where(Validation.review_id == review.id)
    last = db.scalar(of_review.order_by(Validation.attempt.desc()).limit(1))
    if last is None:
        return request.confidence, request.attempts, 0
    confidence, attempts = last.protocol.declared_confidence, last.protocol.attempts
    for name, value in (("confidence", confidence), ("attempts", attempts)):
        if name in request.model_fields_set and getattr(request, name) != value:
            raise Conflict(
                f"{name}: the review's first validation declared {value}, and that cannot change once a "
                f"sample has been drawn. Leave `{name}` out."
            )
    return confidence, attempts, last.attempt
