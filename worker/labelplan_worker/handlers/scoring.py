"""Our model's scores for a review, without a batch."""

from labelplan.errors import Conflict
from labelplan.features.scores import lookup
from labelplan.features.scores.params import ScoringParams
from labelplan.features.scores.service import NO_POSITIVE
from labelplan_worker.pipelines.next_batch import as_scores, train_and_score
from labelplan_worker.pipelines.ranking_features import ranking_features
from labelplan_worker.pipelines.review_state import read_state
from labelplan_worker.runtime.attempt import Attempt, Finish


def run(job: Attempt) -> Finish:
    state = read_state(job, job.params(ScoringParams).review_id)
    store = ranking_features(job, state.snapshot, state.review.representation)
    if not store.keys[state.trained[state.relevant]].any():
        raise Conflict(NO_POSITIVE)
    values = as_scores(train_and_score(job, store, state))
    scores = lookup.new_scores(state.review, "model", state.snapshot.version, state.control_size, values)
    return lambda db: lookup.replace_scores(db, scores)
