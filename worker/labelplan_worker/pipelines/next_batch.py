"""What orders a review's next batch: the platform's scores, our model, the query, or coverage."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from labelplan.features.batches.schemas import Basis, Goal
from labelplan.features.corpora.snapshot import Snapshot
from labelplan.tables.corpora import Corpus
from labelplan_worker.ml.features import Rows, Vectors
from labelplan_worker.ml.ranking import teaching
from labelplan_worker.ml.ranking.model import fit
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.pipelines.batch_strategies import Order, Values
from labelplan_worker.pipelines.training_data import query_likeness, ranking_features
from labelplan_worker.runtime.attempt import Attempt


@dataclass(frozen=True)
class Standing:
    """A review at one moment."""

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
class Ordered:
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


def next_batch(job: Attempt, standing: Standing, goal: Goal, size: int, seed: int) -> Ordered:
    snapshot, corpus = standing.snapshot, standing.corpus
    order = Order(job, snapshot, standing.taken, standing.open, min(size, len(standing.open)), seed)
    if standing.platform_scores is not None:
        if goal == "find":
            return Ordered(order.highest(standing.platform_scores), "platform")
        doubt = teaching.doubt_of_ranks(standing.platform_scores, standing.trained, standing.relevant)
        if not corpus.has_text and not corpus.dimensions:
            return Ordered(order.highest(doubt), "platform")
        return Ordered(order.varied(ranking_features(job, snapshot), doubt), "platform")

    if standing.relevant.any() or standing.query:
        store = ranking_features(job, snapshot)
        if store.keys[standing.trained[standing.relevant]].any():
            margins = train_and_score(job, store, standing.trained, standing.relevant)
            if goal == "find":
                return Ordered(order.highest(margins), "model", as_scores(margins))
            rows = order.varied(store, teaching.doubt(margins), teaching.RANDOM_SHARE)
            return Ordered(rows, "model", as_scores(margins))
        if standing.query and (likeness := query_likeness(store, standing.query))[standing.open].any():
            return Ordered(order.matching(store, likeness), "query")
    return Ordered(order.covering("lsa" if corpus.has_text else "supplied"), "coverage")
