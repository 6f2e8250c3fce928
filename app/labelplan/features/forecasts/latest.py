from sqlalchemy.orm import Session

from labelplan.features.scores.lookup import scores_from
from labelplan.tables.reviews import Review


def platform_scores_id(db: Session, review: Review) -> str | None:
    scores = scores_from(db, review, "platform")
    return scores.id if scores else None
