"""Guesses at each stratum's prevalence, from what a review found in the corpus's earlier samples."""

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import Session

from labelplan.errors import InvalidInput
from labelplan.features.corpora.lookup import review_in
from labelplan.features.labels.codes import Code, Labels, is_among
from labelplan.features.labels.ledger import current_labels
from labelplan.features.samples.frames import Frame
from labelplan.tables.base import Json
from labelplan.tables.samples import Sample


def pilot_labels(db: Session, corpus_id: str, review_id: str) -> Labels:
    """Decided labels of sampled documents. Those from batches would overstate every rate."""
    review = review_in(db, corpus_id, review_id, "allocation.review")
    sampled = [
        each for ids in db.scalars(select(Sample.ids).where(Sample.corpus_id == corpus_id)) for each in ids
    ]
    labels = current_labels(db, review)
    labels = labels.keep(
        is_among(labels.ids, pa.array(sampled, pa.string())) & (labels.codes != Code.NEUTRAL)
    )
    if not len(labels):
        raise InvalidInput(
            "allocation.review: it has labelled no sampled document. Label a small sample first."
        )
    return labels


def guesses(labels: Labels, frame: Frame, strata: list[Json]) -> dict[str, float]:
    """Each is drawn towards the overall rate by two documents' worth, so a thin stratum gets about that."""
    codes = labels.codes_of(frame.ids)
    seen, hits = (
        np.bincount(frame.places[mask], minlength=len(strata))
        for mask in (codes != Code.UNCODED, codes == Code.POSITIVE)
    )
    rates = (hits + 2 * (hits.sum() + 0.5) / (seen.sum() + 1)) / (seen + 2)
    return {each["name"]: round(rate, 6) for each, rate in zip(strata, rates.tolist(), strict=True)}
