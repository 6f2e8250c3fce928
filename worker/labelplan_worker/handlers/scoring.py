"""Our model's scores for a review, without a batch."""

from labelplan.errors import Conflict
from labelplan.features.scores import lookup
from labelplan.features.scores.params import ScoringParams
from labelplan.features.scores.service import NO_POSITIVE
from labelplan.tables.corpora import Corpus
from labelplan.tables.reviews import Review
from labelplan_worker.pipelines.next_batch import as_scores, train_and_score
from labelplan_worker.pipelines.training_data import ranking_features, training_set
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    params = job.params(ScoringParams)
    with job.read() as db:
        review = db.get_one(Review, params.review_id)
        version = db.get_one(Corpus, job.corpus_id).version
        held_out = lookup.control_size(db, review)
    snapshot = job.snapshot(version)
    with job.read() as db:
        rows, relevant = training_set(db, review, snapshot)
    store = ranking_features(job, snapshot)
    if not store.keys[rows[relevant]].any():
        raise Conflict(NO_POSITIVE)
    values = as_scores(train_and_score(job, store, rows, relevant))
    scores = lookup.new_scores(review, "model", version, held_out, values)
    return lambda db: lookup.replace_scores(db, scores)
