"""The review's classifier: a linear support vector machine that leans on what sets the positives apart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.svm import LinearSVC

from labelplan_worker.ml.features import Features, Progress, Rows, Vectors, ignore_progress
from labelplan_worker.ml.ranking.config import CONFIG
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.ranking.threads import map_ahead
from labelplan_worker.ml.text.weighting import document_frequencies

Reals = NDArray[np.float64]

MAX_LABELS = 25_000
"""Of each kind. Beyond it a sample stands for the rest, which bounds a fit's time and memory."""
_SPREAD_SAMPLE = 1000


@dataclass(frozen=True)
class Model:
    vector_weights: Vectors
    term_weights: Vectors
    bias: float

    def score(self, features: Features) -> Vectors:
        """Return a margin for each row: higher is likelier to be relevant."""
        assert features.terms is not None
        # Unlike BLAS, einsum rounds a row the same way wherever it stands.
        dense = np.einsum("ij,j->i", features.vectors, self.vector_weights)
        margins: Vectors = dense + features.terms @ self.term_weights + np.float32(self.bias)
        return margins

    def score_all(self, store: Store, progress: Progress = ignore_progress) -> Vectors:
        margins, done = np.empty(len(store), np.float32), 0
        for block in map_ahead(self.score, store.blocks()):
            progress(done, len(store))
            margins[done : done + len(block)] = block
            done += len(block)
        return margins


def fit(store: Store, rows: Rows, relevant: NDArray[np.bool_], weights: Reals | None = None) -> Model:
    """Train on labelled rows in any order, at least one of them relevant. An ordinary label weighs 1."""
    order = np.argsort(store.keys[rows])
    positives = order[relevant[order]][:MAX_LABELS]
    labels = np.append(positives, order[~relevant[order]][:MAX_LABELS])
    presumed = store.shuffled[: CONFIG.presumed_negatives + len(rows)]
    presumed = presumed[~np.isin(store.keys[presumed], store.keys[rows])][: CONFIG.presumed_negatives]
    features = store.take(np.append(rows[labels], presumed))
    assert features.terms is not None
    found, axes = len(positives), store.dimensions
    if found == len(features):
        return Model(features.vectors.mean(0), features.terms.mean(0), 0)

    weights = np.ones(len(labels)) if weights is None else weights[labels]
    weights = np.append(weights, np.full(len(presumed), CONFIG.presumed_weight))
    total = weights.sum()
    weights[:found] *= CONFIG.positive_weight * weights[found:].sum() / weights[:found].sum()
    weights *= total / weights.sum()

    seen = np.flatnonzero(document_frequencies(features.terms))
    shares = store.frequencies[seen] / len(store)
    observed = document_frequencies(features.terms[:found])[seen]
    scales = np.sqrt(
        np.append(_axis_emphasis(store, features.vectors[:found]), _emphasis(observed, found * shares))
    )
    matrix = hstack([csr_array(features.vectors), features.terms[:, seen]], format="csr", dtype=np.float64)
    matrix.data *= scales[matrix.indices]
    machine = LinearSVC(C=CONFIG.cost, dual=True, tol=0.05, random_state=0)
    machine.fit(matrix, np.arange(len(features)) < found, weights)

    learnt = machine.coef_[0] * scales
    term_weights = np.zeros(len(store.frequencies), np.float32)
    term_weights[seen] = _sharpened(learnt[axes:], shares, found)
    return Model(learnt[:axes].astype(np.float32), term_weights, float(machine.intercept_[0]))


def _emphasis(observed: NDArray[np.int32], expected: Reals) -> Reals:
    """A term's prior variance grows with its document frequency among positives, over that expected."""
    return np.asarray(1 + np.log((observed + 1) / (expected + 1)).clip(0))


def _axis_emphasis(store: Store, positives: Vectors) -> Reals:
    """A topic's or a layout's prior variance grows with how far out on it the positives lie."""
    spread = store.vectors[store.shuffled[:_SPREAD_SAMPLE]].std(0, dtype=np.float64).clip(1e-6)
    distance = (np.abs(positives.sum(0)) / (len(positives) + 5) / spread).clip(max=10)
    emphasis: Reals = 1 + CONFIG.axis_emphasis * distance
    return emphasis


def _sharpened(weights: Reals, shares: Reals, found: int) -> Reals:
    """Small weights are mostly noise, and a relevant document may also hold words that speak against it.

    So the small and the negative ones shrink, at about the same spread of scores over the corpus.
    """
    sharp = np.sign(weights) * np.abs(weights) ** (1 + CONFIG.sharpening * found / (found + 15))
    sharp *= np.sqrt((weights**2 @ shares) / max(float(sharp**2 @ shares), 1e-30))
    return np.maximum(sharp, CONFIG.negative_evidence * sharp)
