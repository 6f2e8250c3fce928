"""Keeping a review's scores, and reading them back."""

from io import BytesIO
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from labelplan.errors import Conflict
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.reviews.controls import control_samples
from labelplan.features.scores.schemas import Source
from labelplan.tables.base import Json, lock
from labelplan.tables.reviews import Review
from labelplan.tables.scores import ScoreSet

Scores = NDArray[np.float64]


def scores_from(db: Session, review: Review, source: Source) -> ScoreSet | None:
    return db.scalar(select(ScoreSet).where(ScoreSet.review_id == review.id, ScoreSet.source == source))


def current_scores(db: Session, review: Review) -> ScoreSet | None:
    """The platform's if there are any, else ours."""
    return scores_from(db, review, "platform") or scores_from(db, review, "model")


def scores_by_row(db: Session, scores: ScoreSet, snapshot: Snapshot) -> Scores:
    """NaN where a document has none. A score follows its ID from one version of the corpus to another."""
    packed = db.scalar(select(ScoreSet.packed).where(ScoreSet.id == scores.id))
    if packed is None:
        raise Conflict("The review's scores were replaced a moment ago. Ask again.")
    values: Scores = np.load(BytesIO(packed)).astype(np.float64)
    if scores.corpus_version == snapshot.version:
        return values
    then = snapshot.at(db, scores.corpus_version)
    moved: Scores = np.append(values, np.nan)[pc.index_in(snapshot.ids, then.ids).fill_null(-1).to_numpy()]
    return moved


def control_size(db: Session, review: Review) -> int:
    """It grows whenever more documents are held out."""
    return sum(sample.size for sample in control_samples(db, review))


def new_scores(
    review: Review,
    source: Source,
    version: int,
    held_out: int,
    values: NDArray[Any],
    file: Json | None = None,
) -> ScoreSet:
    packed = BytesIO()
    np.save(packed, values)
    return ScoreSet(
        tenant=review.tenant,
        corpus_id=review.corpus_id,
        review_id=review.id,
        source=source,
        corpus_version=version,
        ledger_position=review.ledger_position,
        control_size=held_out,
        scored=int(np.isfinite(values).sum()),
        file=file,
        packed=packed.getvalue(),
    )


def replace_scores(db: Session, scores: ScoreSet) -> str:
    lock(db, db.get_one(Review, scores.review_id))
    db.execute(
        delete(ScoreSet).where(ScoreSet.review_id == scores.review_id, ScoreSet.source == scores.source)
    )
    db.add(scores)
    return scores.url
