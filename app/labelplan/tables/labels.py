from sqlalchemy import false
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json
from labelplan.tables.reviews import OfReview


class LedgerEntry(OfReview):
    """One request's lines: one for each label that it changed or confirmed. Never updated.

    The lines are packed into one row, so a million take one short write and one read.
    """

    __tablename__ = "ledger_entries"
    noun = "entry"

    key_id: Mapped[str]
    position: Mapped[int]
    """The ledger's length with these lines in it."""
    dry_run: Mapped[bool] = mapped_column(server_default=false())
    """A dry run's entry is only a receipt, without lines."""
    summary: Mapped[Json]
    """The fields of `schemas.EntrySummary`."""
    ids: Mapped[bytes] = mapped_column(deferred=True)
    """UTF-8, each followed by a NUL."""
    before: Mapped[bytes] = mapped_column(deferred=True)
    after: Mapped[bytes] = mapped_column(deferred=True)
    """One `Code` a line."""
    was_final: Mapped[bytes | None] = mapped_column(deferred=True)
    final: Mapped[bytes | None] = mapped_column(deferred=True)
    """One Boolean a line; null if all are false."""
    reviewers: Mapped[list[str] | None] = mapped_column(deferred=True)
    """The distinct names; null if no line has one."""
    reviewer_indices: Mapped[bytes | None] = mapped_column(deferred=True)
    """One little-endian 32-bit index into `reviewers` a line; null if all are 0."""

    @property
    def url(self) -> str:
        return f"/v1/reviews/{self.review_id}/ledger/{self.id}"
