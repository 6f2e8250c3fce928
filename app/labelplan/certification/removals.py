"""What a report discloses of removed documents. Taking relevant ones out would raise recall unseen."""

from collections.abc import Sequence
from datetime import datetime

from labelplan.certification.wording import documents
from labelplan.kit.schemas import ResponseModel


class RemovedCoding(ResponseModel):
    """How one review had coded the removed documents. The first four counts add up to their number."""

    review_id: str
    review_name: str
    positive: int
    negative: int
    neutral: int
    unlabeled: int
    final: int
    """Of the labels."""
    once_positive: int
    """Of those that were not positive, how many had been earlier."""


class DisclosedRemoval(ResponseModel):
    id: str
    created_at: datetime
    corpus_version: int
    """The first version without the documents."""
    size: int
    """The number of documents."""
    reason: str | None
    conditions: list[str]
    """The parts of the request's `population`, without the values of fields."""
    ever_relevant: int
    """The documents that any review or validation had coded relevant at any time."""
    coding: list[RemovedCoding]
    """For every review that the corpus had."""


def with_removals(statement: str, removals: Sequence[DisclosedRemoval], review_id: str) -> str:
    """Adds them to a claim about that review, since the statement is what gets quoted."""
    size = sum(each.size for each in removals)
    if not size:
        return statement
    coded = [coding for each in removals for coding in each.coding if coding.review_id == review_id]
    positive = sum(each.positive for each in coded)
    negative = sum(each.negative for each in coded)
    undecided = size - positive - negative
    others = sum(each.ever_relevant for each in removals) - positive
    sentence = (
        f"{documents(size)} {'was' if size == 1 else 'were'} removed from the corpus: this review had coded "
        f"{positive:,} relevant and {negative:,} not relevant, and had not decided {undecided:,}."
    )
    if others:
        sentence += (
            f" A further {others:,} had been coded relevant earlier, or in a validation or another review."
        )
    return f"{statement} {sentence}"
