"""What the review has yielded so far, and the customary signs that it is running dry."""

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.features.forecasts.schemas import Heuristics, HistoryPoint
from labelplan.features.labels.codes import Code, is_among
from labelplan.features.labels.ledger import read_lines
from labelplan.tables.labels import LedgerEntry
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample

_MOST_POINTS = 500
_RECENT = 100
_KNEE_AFTER = 1_000


def history_of(db: Session, review: Review) -> list[HistoryPoint]:
    """By upload, since a file is seldom in reading order. Without samples, which look like dry spells."""
    sampled = db.scalars(select(Sample.ids).where(Sample.corpus_id == review.corpus_id))
    lines = read_lines(db, review)
    if not len(lines.ids):
        return []
    (first, _), labels = lines.first_and_last(), lines.outcome()
    kept = ~is_among(labels.ids, pa.array([each for ids in sampled for each in ids], pa.string()))
    kept &= labels.codes != Code.UNCODED
    positions = db.scalars(select(LedgerEntry.position).where(LedgerEntry.review_id == review.id)).all()
    labeled = np.setdiff1d(np.searchsorted(first[kept], positions), [0])
    labeled = labeled[:: -(1 + len(labeled) // _MOST_POINTS)][::-1]
    found = np.cumsum(labels.codes[kept] == Code.POSITIVE)
    return [HistoryPoint(labeled=count, found=found[count - 1]) for count in labeled.tolist()]


def heuristics_of(history: list[HistoryPoint]) -> Heuristics:
    """The knee is the point farthest above the gain curve's chord (Cormack and Grossman 2016)."""
    labeled, found = np.array([(0, 0), *((point.labeled, point.found) for point in history)], float).T
    recent = ratio = None
    if labeled[-1] >= _RECENT:
        since = np.flatnonzero(labeled <= labeled[-1] - _RECENT)[-1]
        recent = (found[-1] - found[since]) / (labeled[-1] - labeled[since])
    if knee := int((found * labeled[-1] - labeled * found[-1]).argmax()):
        ratio = found[knee] / labeled[knee] * (labeled[-1] - labeled[knee]) / (found[-1] - found[knee] + 1)
    reached = ratio is not None and labeled[-1] >= _KNEE_AFTER and ratio >= 156 - min(found[-1], 150)
    return Heuristics(recent_yield=recent, knee_ratio=ratio, knee_reached=bool(reached))
