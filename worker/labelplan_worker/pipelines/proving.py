"""The next batch of a running proof: ranked reading, a check, or a random round."""

from dataclasses import replace

import numpy as np

from labelplan.certification.proof import policy
from labelplan.certification.proof.limits import Mask
from labelplan.features.proofs.record import ProofRecord
from labelplan.features.proofs.serving import refuse_if_blocked, refuse_if_done, rest_of_round
from labelplan.features.scores.lookup import scores_by_row, scores_from
from labelplan.tables.proofs import Round
from labelplan_worker.ml.features import Rows
from labelplan_worker.pipelines.batch_strategies import Strategies, Values
from labelplan_worker.pipelines.checks import chances_of_error
from labelplan_worker.pipelines.next_batch import Chosen, next_batch, train_and_score
from labelplan_worker.pipelines.ranking_features import ranking_features
from labelplan_worker.pipelines.review_state import ReviewState
from labelplan_worker.pipelines.rounds import draw_round
from labelplan_worker.runtime.attempt import Attempt


def proof_batch(job: Attempt, state: ReviewState, size: int | None, seed: int) -> tuple[Chosen, Round | None]:
    """Returns the batch, and the round if one was drawn for it."""
    with job.read() as db:
        record = ProofRecord(db, job.runtime.blobs, state.review, state.snapshot, state.lines, state.labels)
        refuse_if_done(record)
        if record.open_round:
            kind, rows = rest_of_round(db, record.open_round, size)
            return Chosen(rows, "random", needs_final=True, step=kind), None

    step = policy.next_step(record.outlook, record.price, _free(state))
    if step.kind == "round":
        refuse_if_blocked(record)
        drawn, rows = draw_round(job, record, _scores(job, state))
        return Chosen(rows[:size], "random", needs_final=True, step="round"), drawn

    candidates = np.flatnonzero(step.candidates)
    size = min(size or step.size, len(candidates))
    if step.kind == "read":
        batch = _ranked(job, replace(state, open=candidates), size, seed)
        return replace(batch, needs_final=step.needs_final, step="read"), None
    if size == len(candidates):
        return Chosen(candidates, "labels", needs_final=True, step=step.kind), None
    chances, basis = chances_of_error(job, state)
    rows = _highest(job, state, candidates, chances, size, seed)
    return Chosen(rows, basis, needs_final=True, step=step.kind), None


def _free(state: ReviewState) -> Mask:
    free = np.zeros(len(state.snapshot), bool)
    free[state.open] = True
    free[state.checkable] = True
    return free


def _has_content(state: ReviewState) -> bool:
    return bool(state.corpus.has_text or state.corpus.dimensions)


def _ranked(job: Attempt, state: ReviewState, size: int, seed: int) -> Chosen:
    if state.platform or _has_content(state):
        return next_batch(job, state, "find", size, seed)
    return Chosen(_highest(job, state, state.open, np.zeros(len(state.snapshot)), size, seed), "random")


def _highest(job: Attempt, state: ReviewState, rows: Rows, values: Values, size: int, seed: int) -> Rows:
    return Strategies(job, state.snapshot, state.taken, rows, size, seed).relevance_sampling(values)


def _scores(job: Attempt, state: ReviewState) -> Values:
    """Returns what ranks the documents. A round needs only broad bands, so recent scores will do."""
    if state.platform_scores is not None:
        return state.platform_scores
    with job.read() as db:
        ours = scores_from(db, state.review, "model")
        is_recent = ours and 4 * ours.ledger_position > state.review.ledger_position
        if ours and is_recent and ours.corpus_version == state.snapshot.version:
            return scores_by_row(db, ours, state.snapshot)
    if state.relevant.any() and _has_content(state):
        store = ranking_features(job, state.snapshot, state.review.representation)
        if store.keys[state.trained[state.relevant]].any():
            return train_and_score(job, store, state)
    return np.full(len(state.snapshot), np.nan)
