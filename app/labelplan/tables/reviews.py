from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json, OfCorpus


class Review(OfCorpus):
    __tablename__ = "reviews"
    noun = "review"

    name: Mapped[str]
    external_id: Mapped[str | None]
    query: Mapped[str | None]
    representation: Mapped[str | None]
    coding: Mapped[Json]
    """The fields of `labels.schemas.Coding`."""
    used_values: Mapped[list[str]] = mapped_column(default=list, server_default="[]")
    """These coding values have been used by its labels, in some spelling."""
    share_labels_with_copies: Mapped[bool] = mapped_column(default=False, server_default=false())
    scope_count: Mapped[int] = mapped_column(default=0, server_default="0")
    """It is the number of the scope in force, or 0 for a review that never had one."""
    ledger_position: Mapped[int] = mapped_column(default=0)
    """The number of lines in its ledger."""
    positive: Mapped[int] = mapped_column(default=0)
    negative: Mapped[int] = mapped_column(default=0)
    neutral: Mapped[int] = mapped_column(default=0)
    final: Mapped[int] = mapped_column(default=0, server_default="0")
    """How many of the labels are final."""

    @property
    def url(self) -> str:
        return f"/v1/reviews/{self.id}"


class OfReview(OfCorpus):
    __abstract__ = True
    review_id: Mapped[str] = mapped_column(ForeignKey("reviews.id", ondelete="CASCADE"), index=True)


class Scope(OfReview):
    """One setting of a review's scope. It is never updated."""

    __tablename__ = "scopes"
    noun = "scope"

    number: Mapped[int]
    key_id: Mapped[str]
    conditions: Mapped[Json] = mapped_column(deferred=True)
    """The fields of `reviews.scopes.Conditions`."""
    summary: Mapped[Json]
    """The other fields of a `ScopeChange`."""


class ControlSet(OfReview):
    """A sample that, with all its extensions, never trains this review's model."""

    __tablename__ = "control_sets"
    noun = "control"

    sample_id: Mapped[str] = mapped_column(ForeignKey("samples.id", ondelete="CASCADE"), index=True)
    labeled_before: Mapped[int]
    """How many of its documents had a label when it was set aside."""
