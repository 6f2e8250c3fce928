"""A file of a platform's scores, into a review."""

from labelplan.features.corpora.removed import removed_ids
from labelplan.features.labels.pairs import Known
from labelplan.features.scores import lookup
from labelplan.features.scores.params import ScoreFileParams
from labelplan.features.scores.reading import read_file
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(ScoreFileParams)
    with job.read() as db:
        review = db.get_one(Review, params.review_id)
        version = db.get_one(Corpus, job.corpus_id).version
        removed = removed_ids(db, job.corpus_id)
    values, file = read_file(
        job.inputs / "file",
        params.filename,
        params.options,
        job.settings,
        Known(job.snapshot(version).ids, removed=lambda: removed),
        job.stage("reading scores"),
    )
    scores = lookup.new_scores(review, "platform", version, 0, values, file)
    return lambda db: lookup.replace_scores(db, scores)
