"""What a claim discloses of its scope. Leaving the missed documents out would raise recall unseen."""

from datetime import datetime

from labelplan.certification.wording import counted, documents
from labelplan.kit.schemas import ResponseModel


class ScopeChange(ResponseModel):
    """The counts are as of the change."""

    id: str
    created_at: datetime
    description: str
    """The new scope's conditions, in words."""
    reason: str | None
    corpus_version: int
    ledger_position: int
    draws_before: int
    """The review's validations and random rounds so far."""
    documents: int
    joined: int
    left: int
    left_relevant: int
    """Of those that left, how many the review or its validations had ever coded relevant."""


class DisclosedScope(ResponseModel):
    description: str
    documents: int
    outside: int
    """The corpus's other documents, of which nothing is claimed."""
    outside_relevant: int
    """Of those, how many the review or its validations have ever coded relevant."""
    outside_unlabeled: int
    culled: int
    """The documents in scope that the review's `reading` keeps out of ranked batches."""
    changes: list[ScopeChange]
    """Oldest first. The first is the scope that the review was made with, if it had one."""


def with_scope(statement: str, scope: DisclosedScope | None) -> str:
    """Adds it to a claim, since the statement is what gets quoted."""
    if scope is None:
        return statement
    sentences = [statement]
    if scope.outside:
        sentences.append(
            f"The scope is {scope.documents:,} of the corpus's {documents(scope.documents + scope.outside)} "
            f"({scope.description}). Nothing is claimed of the other {scope.outside:,}, of which "
            f"{scope.outside_relevant:,} had been coded relevant and "
            f"{scope.outside_unlabeled:,} were unread."
        )
    late = [each for each in scope.changes if each.left and (each.ledger_position or each.draws_before)]
    if late:
        sentence = (
            f"The scope was narrowed {counted(len(late), 'time')} after the review began, by "
            f"{documents(sum(each.left for each in late))}"
        )
        if after_draws := sum(each.left for each in late if each.draws_before):
            sentence += f", {after_draws:,} of them after a sample had been drawn to test recall"
        sentences.append(f"{sentence}.")
    if scope.culled:
        sentences.append(f"The scope includes {documents(scope.culled)} culled from the reading.")
    return " ".join(sentences)
