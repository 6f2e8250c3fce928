from sqlalchemy import UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json
from labelplan.tables.reviews import OfReview


class ScoreSet(OfReview):
    """A review keeps only the latest from each source."""

    __tablename__ = "score_sets"
    __table_args__ = (UniqueConstraint("review_id", "source"),)
    noun = "scores"

    source: Mapped[str]
    """`model` or `platform`."""
    corpus_version: Mapped[int]
    ledger_position: Mapped[int]
    control_size: Mapped[int]
    """How many documents were held out when it was made."""
    scored: Mapped[int]
    file: Mapped[Json | None]
    packed: Mapped[bytes] = mapped_column(deferred=True)
    """A `.npy` array with a score, or NaN, for each row of that version."""

    @property
    def url(self) -> str:
        return f"/v1/reviews/{self.review_id}/scores/summary?source={self.source}"
