from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json
from labelplan.tables.reviews import OfReview


class LedgerEntry(OfReview):
    """One request's lines: one for each document whose label it changed. Never updated.

    The lines are packed into one row, so a million take one short write and one read.
    """

    __tablename__ = "ledger_entries"
    noun = "entry"

    key_id: Mapped[str]
    position: Mapped[int]
    """The ledger's length with these lines in it."""
    summary: Mapped[Json]
    """The fields of `schemas.EntrySummary`."""
    ids: Mapped[bytes] = mapped_column(deferred=True)
    """UTF-8, each followed by a NUL."""
    before: Mapped[bytes] = mapped_column(deferred=True)
    after: Mapped[bytes] = mapped_column(deferred=True)
    """One `Code` a line."""

    @property
    def url(self) -> str:
        return f"/v1/reviews/{self.review_id}/ledger/{self.id}"
