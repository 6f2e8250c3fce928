"""Takes removed documents out of earlier results."""

from collections.abc import Set
from io import BytesIO

import numpy as np
from sqlalchemy import select, update
from sqlalchemy.orm import Session, undefer

from labelplan.features.corpora.snapshot import Snapshot
from labelplan.tables.batches import Batch
from labelplan.tables.scores import ScoreSet
from labelplan.tables.selections import Selection


def leave_batches(db: Session, corpus_id: str, ids: Set[str]) -> None:
    batches = select(Selection).join(Batch).where(Batch.corpus_id == corpus_id)
    for batch in db.scalars(batches.options(undefer(Selection.ids))).all():
        if not ids.isdisjoint(batch.ids):
            batch.ids = [each for each in batch.ids if each not in ids]
            batch.size = len(batch.ids)


def leave_maps(db: Session, corpus_id: str, ids: Set[str]) -> None:
    """A point on a map is a projection of the document's vector."""
    mapped = select(Selection.id).where(Selection.corpus_id == corpus_id, Selection.map.is_not(None))
    for selection_id in db.scalars(mapped).all():
        layout = db.scalar(select(Selection.map).where(Selection.id == selection_id)) or {}
        kept = {
            kind: [each for each in layout[kind] if each["id"] not in ids] for kind in ("picks", "documents")
        }
        if layout | kept != layout:
            db.execute(update(Selection).where(Selection.id == selection_id).values(map=layout | kept))


def leave_scores(db: Session, snapshot: Snapshot, ids: list[str]) -> None:
    for scores in db.scalars(select(ScoreSet).where(ScoreSet.corpus_id == snapshot.corpus_id)).all():
        rows = snapshot.at(db, scores.corpus_version).find(ids)
        values = np.load(BytesIO(scores.packed))
        values[rows[rows >= 0]] = np.nan
        np.save(packed := BytesIO(), values)
        scores.packed = packed.getvalue()
        scores.scored = int(np.isfinite(values).sum())
