"""What orders a review's next batch: the platform's scores, our model, the query, or coverage."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from labelplan.features.batches.schemas import Basis, Goal
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.tables.corpora import Corpus
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.ranking.uncertainty import RANDOM_SHARE, margin_uncertainty, rank_uncertainty
from labelplan_worker.pipelines.batch_strategies import Strategies, Values
from labelplan_worker.pipelines.training_data import query_likeness, ranking_features
from labelplan_worker.runtime.attempt import Attempt


@dataclass(frozen=True)
class ReviewState:
    """This is what a batch needs to know of a review at one moment."""

    corpus: Corpus
    snapshot: Snapshot
    query: str | None
    platform_scores: Values | None
    trained: Rows
    relevant: NDArray[np.bool_]
    """For each of `trained`."""
    taken: Rows
    open: Rows


@dataclass(frozen=True)
class Chosen:
    rows: Rows
    basis: Basis
    scores: Vectors | None = None
    """Our model's, if it was trained."""


def train_and_score(job: Attempt, store: Store, rows: Rows, relevant: NDArray[np.bool_]) -> Vectors:
    """Margins; NaN for a document with nothing to rank by."""
    job.stage("training")
    margins = fit(store, rows, relevant).score_all(store, job.stage("scoring"))
    margins[store.keys == 0] = np.nan
    return margins


def as_scores(margins: Vectors) -> Vectors:
    scores: Vectors = expit(2 * margins)
    return scores


def next_batch(job: Attempt, state: ReviewState, goal: Goal, size: int, seed: int) -> Chosen:
    snapshot = state.snapshot
    corpus = state.corpus
    strategies = Strategies(job, snapshot, state.taken, state.open, min(size, len(state.open)), seed)
    if state.platform_scores is not None:
        if goal == "find":
            return Chosen(strategies.relevance_sampling(state.platform_scores), "platform")
        uncertainty = rank_uncertainty(state.platform_scores, state.trained, state.relevant)
        if not corpus.has_text and not corpus.dimensions:
            return Chosen(strategies.relevance_sampling(uncertainty), "platform")
        return Chosen(
            strategies.uncertainty_sampling(ranking_features(job, snapshot), uncertainty), "platform"
        )

    if state.relevant.any() or state.query:
        store = ranking_features(job, snapshot)
        if store.keys[state.trained[state.relevant]].any():
            margins = train_and_score(job, store, state.trained, state.relevant)
            if goal == "find":
                return Chosen(strategies.relevance_sampling(margins), "model", as_scores(margins))
            rows = strategies.uncertainty_sampling(store, margin_uncertainty(margins), RANDOM_SHARE)
            return Chosen(rows, "model", as_scores(margins))
        if state.query and (likeness := query_likeness(store, state.query))[state.open].any():
            return Chosen(strategies.query_matches(store, likeness), "query")
    return Chosen(strategies.coverage("lsa" if corpus.has_text else "supplied"), "coverage")
