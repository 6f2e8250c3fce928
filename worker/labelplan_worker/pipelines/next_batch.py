"""What orders a review's next batch: the platform's scores, our model, the query, or coverage."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from labelplan.features.batches.schemas import Basis, Goal
from labelplan.features.batches.serving import refuse_unless_any_open
from labelplan.features.scores.service import check_rankable
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.query import query_likeness
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.ranking.uncertainty import RANDOM_SHARE, margin_uncertainty, rank_uncertainty
from labelplan_worker.pipelines.batch_strategies import Strategies
from labelplan_worker.pipelines.ranking_features import ranking_features
from labelplan_worker.pipelines.review_state import ReviewState
from labelplan_worker.runtime.attempt import Attempt


@dataclass(frozen=True)
class Chosen:
    rows: Rows
    basis: Basis
    scores: Vectors | None = None
    """Our model's, if it was trained."""
    needs_final: bool = False
    step: str | None = None
    """What a running proof served it for."""


def train_and_score(job: Attempt, store: Store, state: ReviewState) -> Vectors:
    """Returns the margins, with NaN for a document with nothing to rank by."""
    job.stage("training")
    margins = fit(store, state.trained, state.relevant, state.weights).score_all(store, job.stage("scoring"))
    margins[store.keys == 0] = np.nan
    return margins


def as_scores(margins: Vectors) -> Vectors:
    scores: Vectors = expit(2 * margins)
    return scores


def next_batch(job: Attempt, state: ReviewState, goal: Goal, size: int, seed: int) -> Chosen:
    snapshot = state.snapshot
    corpus = state.corpus
    query = state.review.query
    refuse_unless_any_open(state.population, state.open)
    strategies = Strategies(job, snapshot, state.taken, state.open, min(size, len(state.open)), seed)
    if state.platform_scores is not None:
        if goal == "find":
            return Chosen(strategies.relevance_sampling(state.platform_scores), "platform")
        uncertainty = rank_uncertainty(state.platform_scores, state.trained, state.relevant)
        if not corpus.has_text and not corpus.dimensions:
            return Chosen(strategies.relevance_sampling(uncertainty), "platform")
        store = ranking_features(job, snapshot, state.review.representation)
        return Chosen(strategies.uncertainty_sampling(store, uncertainty), "platform")

    check_rankable(corpus)
    if state.relevant.any() or query:
        store = ranking_features(job, snapshot, state.review.representation)
        if store.keys[state.trained[state.relevant]].any():
            margins = train_and_score(job, store, state)
            if goal == "find":
                return Chosen(strategies.relevance_sampling(margins), "model", as_scores(margins))
            rows = strategies.uncertainty_sampling(store, margin_uncertainty(margins), RANDOM_SHARE)
            return Chosen(rows, "model", as_scores(margins))
        if query and (likeness := query_likeness(store, query, job.stage("matching")))[state.open].any():
            return Chosen(strategies.query_matches(store, likeness), "query")
    return Chosen(strategies.coverage(state.representation), "coverage")
