from sqlalchemy.orm import Mapped, mapped_column

from labelplan.tables.base import Json
from labelplan.tables.reviews import OfReview


class Forecast(OfReview):
    __tablename__ = "forecasts"
    noun = "forecast"

    corpus_version: Mapped[int]
    ledger_position: Mapped[int]
    platform_scores_id: Mapped[str | None]
    """The review's at the time, used or not. No foreign key, since they may be replaced."""
    statement: Mapped[str]
    planning_recall: Mapped[float]
    result: Mapped[Json] = mapped_column(deferred=True)
    """The other fields of `schemas.ForecastResponse`, staleness apart."""

    @property
    def url(self) -> str:
        return f"/v1/forecasts/{self.id}"
