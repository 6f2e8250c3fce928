"""A coding overlay, into a review's ledger."""

from labelplan.features.corpora.removed import removed_ids
from labelplan.features.labels import ledger
from labelplan.features.labels.pairs import Known
from labelplan.features.labels.params import OverlayParams
from labelplan.features.labels.reading import read_overlay
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(OverlayParams)
    with job.read() as db:
        review = db.get_one(Review, params.review_id)
        version = db.get_one(Corpus, job.corpus_id).version
        removed = removed_ids(db, job.corpus_id)
    snapshot = job.snapshot(version)
    received = read_overlay(
        job.inputs / "file",
        params.filename,
        params.options,
        job.settings,
        review,
        Known(snapshot.ids, removed=lambda: removed),
        job.stage("reading labels"),
    )
    with job.read() as db:
        comparison = ledger.compare(db, db.get_one(Review, review.id), received, snapshot)
    return lambda db: ledger.append(db, db.get_one(Review, review.id), comparison, job.record.key_id).url
