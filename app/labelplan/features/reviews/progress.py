"""How far a review has come."""

import numpy as np
import pyarrow as pa
from sqlalchemy import select
from sqlalchemy.orm import undefer

from labelplan.core.call import Call
from labelplan.features.labels.codes import Code, is_among, tally
from labelplan.features.labels.ledger import current_labels
from labelplan.features.reviews.controls import control_samples
from labelplan.features.reviews.schemas import Gain, ProgressResponse, SampleProgress
from labelplan.features.reviews.service import counts_of, ids_in_scope
from labelplan.tables.reviews import Review
from labelplan.tables.samples import Sample

_POINTS = 200
_RECENT = 200


def progress(call: Call, review: Review) -> ProgressResponse:
    labels = current_labels(call.db, review)
    if review.scope_count:
        in_scope = ids_in_scope(call, review)
        labels = labels.keep(is_among(labels.ids, in_scope))
    found = np.append(0, np.cumsum(labels.codes == Code.POSITIVE))
    reads = np.unique(np.linspace(0, len(labels), _POINTS).round().astype(int))
    recent = min(_RECENT, len(labels))
    controls = control_samples(call.db, review)
    of_corpus = select(Sample).where(Sample.corpus_id == review.corpus_id).options(undefer(Sample.ids))
    samples = []
    for sample in call.db.scalars(of_corpus.order_by(Sample.id.desc())):
        ids = pa.array(sample.ids, pa.string())
        ids = ids.filter(is_among(ids, in_scope)) if review.scope_count else ids
        counts = tally(labels.codes_of(ids))
        samples.append(
            SampleProgress(
                sample_id=sample.id,
                name=sample.provenance["name"],
                size=len(ids),
                labeled=len(ids) - counts[Code.UNCODED],
                positive=counts[Code.POSITIVE],
                control=sample in controls,
            )
        )
    return ProgressResponse(
        review_id=review.id,
        ledger_position=review.ledger_position,
        counts=counts_of(call, review),
        gain=[Gain(read=read, found=found[read]) for read in reads.tolist()],
        recent=Gain(read=recent, found=found[-1] - found[-1 - recent]),
        samples=samples,
    )
