"""What a review's own labels tell a forecast, beside the sample."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.features.labels.codes import Code, Codes, Labels
from labelplan.features.labels.lines import Lines
from labelplan.stats.coding_errors import CodedDocuments
from labelplan.stats.totals import Floats
from labelplan.tables.batches import Batch
from labelplan.tables.reviews import Review
from labelplan.tables.selections import Selection

_LATEST_BATCHES = 5


def coded_documents(lines: Lines, ids: pa.Array, scores: Floats) -> CodedDocuments:
    """Pair the first-pass and final codes of `ids` with their scores. Those with no score are left out."""
    now = lines.outcome().of(ids)
    first_pass = _binary(lines.keep(~lines.final).outcome().codes_of(ids))
    final = np.where(now.final, _binary(now.codes), np.int8(-1))
    kept = (_binary(now.codes) >= 0) & ~np.isnan(scores)
    return CodedDocuments(scores[kept], first_pass[kept], final[kept])


def dry_spell(db: Session, review: Review, corpus_version: int, labels: Labels) -> int:
    """Count the documents read from the top of the whole ranking since the last that was coded relevant."""
    batches = select(Selection).join(Batch).where(Batch.review_id == review.id)
    batches = batches.where(Selection.corpus_version == corpus_version)
    ids: list[str] = []
    for batch in db.scalars(batches.order_by(Selection.created_at.desc()).limit(_LATEST_BATCHES)):
        asked = batch.provenance["parameters"]
        if asked["goal"] == "find" and asked["basis"] in ("model", "platform") and "population" not in asked:
            ids = batch.ids + ids
    codes = labels.codes_of(list(dict.fromkeys(reversed(ids))))
    return int((codes[np.cumsum(codes == Code.POSITIVE) == 0] == Code.NEGATIVE).sum())


def _binary(codes: Codes) -> NDArray[np.int8]:
    return np.select([codes == Code.POSITIVE, codes == Code.NEGATIVE], [1, 0], -1).astype(np.int8)
