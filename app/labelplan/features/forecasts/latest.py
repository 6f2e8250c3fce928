from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.features.scores.lookup import scores_from
from labelplan.tables.corpora import Corpus
from labelplan.tables.forecasts import Forecast
from labelplan.tables.reviews import Review


def platform_scores_id(db: Session, review: Review) -> str | None:
    scores = scores_from(db, review, "platform")
    return scores.id if scores else None


def forecast_recall(db: Session, review: Review) -> float | None:
    """The recall by which to size a validation: that of the latest forecast that is not stale."""
    current = select(Forecast.planning_recall).where(
        Forecast.review_id == review.id,
        Forecast.ledger_position == review.ledger_position,
        Forecast.corpus_version == db.get_one(Corpus, review.corpus_id).version,
        Forecast.platform_scores_id == platform_scores_id(db, review),
    )
    return db.scalar(current.order_by(Forecast.id.desc()).limit(1))
