"""What is known of a review's recall and precision before a draw. Stale evidence beats none."""

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from labelplan.certification.validation.verdicts import Verdict
from labelplan.core.blobs import Blobs
from labelplan.features.corpora.snapshot import Snapshot, open_snapshot
from labelplan.features.labels.codes import Code
from labelplan.features.labels.ledger import current_labels
from labelplan.features.proofs import service as proofs
from labelplan.features.reviews.scopes import changed_since
from labelplan.features.validations.schemas import Evidence
from labelplan.tables.forecasts import Forecast
from labelplan.tables.proofs import Round
from labelplan.tables.reviews import Review
from labelplan.tables.validations import Validation


def latest_recall(
    db: Session, blobs: Blobs, review: Review, snapshot: Snapshot, position: int
) -> Evidence | None:
    """Return what saw the review last, carried forward to `position`."""
    known = (_of_records(db, blobs, review, snapshot, position), _of_proof(db, blobs, review))
    return max(filter(None, known), key=lambda each: each.created_at, default=None)


def _of_proof(db: Session, blobs: Blobs, review: Review) -> Evidence | None:
    """A running proof's estimate follows the labels, so it is never stale."""
    drawn_at = db.scalar(select(func.max(Round.created_at)).where(Round.review_id == review.id))
    proof = proofs.current(db, blobs, review) if drawn_at else None
    if not (drawn_at and proof and proof.rounds_counted) or proof.recall.estimate is None:
        return None
    recall = proof.recall.estimate
    return Evidence(
        source="proof", id=proof.id, created_at=drawn_at, recall=recall, stale=False, recall_now=recall
    )


def _of_records(
    db: Session, blobs: Blobs, review: Review, snapshot: Snapshot, position: int
) -> Evidence | None:
    forecasts = select(Forecast).where(Forecast.review_id == review.id).order_by(Forecast.id.desc())
    known: list[tuple[Forecast | Validation, float]] = [
        *((each, each.planning_recall) for each in db.scalars(forecasts.limit(1))),
        *((each, verdict.recall.estimate) for each, verdict in _verdicts(db, review)[-1:]),
    ]
    if not known:
        return None
    record, recall = max(known, key=lambda each: each[0].created_at)
    then = set(current_labels(db, review, record.ledger_position).ids_with(Code.POSITIVE))
    gained = set(current_labels(db, review, position).ids_with(Code.POSITIVE)) - then
    # New documents are taken to be as rich as the old.
    documents = len(open_snapshot(db, blobs, review.corpus_id, record.corpus_version))
    growth = max(len(snapshot) / max(documents, 1), 1)
    return Evidence(
        source="forecast" if isinstance(record, Forecast) else "validation",
        id=record.id,
        created_at=record.created_at,
        recall=recall,
        stale=(record.ledger_position, record.corpus_version) != (position, snapshot.version)
        or changed_since(db, review, record.created_at),
        recall_now=min(recall * (1 + len(gained) / max(len(then), 1)) / growth, 1),
    )


def latest_precision(db: Session, review: Review) -> float | None:
    """Return the latest verdict's estimate, or else the cautious end of the latest forecast's."""
    measured = [verdict.precision.estimate for _, verdict in _verdicts(db, review) if verdict.precision]
    if measured:
        return measured[-1]
    results = select(Forecast.result).where(Forecast.review_id == review.id).order_by(Forecast.id.desc())
    forecast = (db.scalar(results.limit(1)) or {}).get("precision")
    return float(forecast["low"]) if forecast else None


def _verdicts(db: Session, review: Review) -> list[tuple[Validation, Verdict]]:
    """Return those that rest on a whole sample, oldest first."""
    draws = db.scalars(
        select(Validation).where(Validation.review_id == review.id).order_by(Validation.attempt)
    )
    verdicts = [(each, Verdict.model_validate(each.verdict)) for each in draws if each.verdict]
    return [
        (each, verdict) for each, verdict in verdicts if verdict.sample and verdict.outcome != "abandoned"
    ]
