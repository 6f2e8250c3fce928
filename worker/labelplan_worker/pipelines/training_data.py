"""The labels that a review's model may learn from."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlalchemy.orm import Session

from labelplan.features.corpora.snapshot import Snapshot
from labelplan.features.labels.codes import Code, is_among
from labelplan.features.labels.ledger import current_labels
from labelplan.features.reviews.controls import control_ids
from labelplan.tables.reviews import Review
from labelplan_worker.ml.features import Rows


def training_set(db: Session, review: Review, snapshot: Snapshot) -> tuple[Rows, NDArray[np.bool_]]:
    """Rows in the order of their first labels, and which are relevant. No neutral, and no control set."""
    labels = current_labels(db, review)
    held_out = is_among(labels.ids, pa.array(control_ids(db, review), pa.string()))
    labels = labels.keep((labels.codes != Code.NEUTRAL) & ~held_out)
    rows = snapshot.find(labels.ids.to_pylist())
    return rows[rows >= 0], labels.codes[rows >= 0] == Code.POSITIVE
