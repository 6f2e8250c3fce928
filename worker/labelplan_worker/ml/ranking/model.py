"""The review's classifier: a linear support vector machine that leans on what sets the positives apart."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack
from sklearn.svm import LinearSVC

from labelplan_worker.ml.features import Features, Progress, Rows, Vectors, ignore_progress
from labelplan_worker.ml.ranking.shards import lowest_distinct
from labelplan_worker.ml.ranking.store import Store
from labelplan_worker.ml.text.weighting import document_frequencies

Reals = NDArray[np.float64]

MAX_LABELS = 25_000
"""Of each kind. Beyond it a sample stands for the rest, which bounds a fit's time and memory."""

# Unread documents, presumed not to be relevant, show what ordinary text is like (Cormack and Grossman, 2015).
_PRESUMED = 300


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
        return store.products(self.vector_weights, self.term_weights, progress) + np.float32(self.bias)


def fit(store: Store, rows: Rows, relevant: NDArray[np.bool_], weights: Reals | None = None) -> Model:
    """Train on labelled rows in any order, at least one of them relevant. An ordinary label weighs 1."""
    config = store.config
    weights = np.ones(len(rows)) if weights is None else weights
    order = np.lexsort((weights, store.keys[rows]))
    positives = order[relevant[order]][:MAX_LABELS]
    labels = np.append(positives, order[~relevant[order]][:MAX_LABELS])
    presumed = lowest_distinct(store.keys, _PRESUMED + len(rows))
    presumed = presumed[~np.isin(store.keys[presumed], store.keys[rows])][:_PRESUMED]
    features = store.take(np.append(rows[labels], presumed))
    assert features.terms is not None
    found = len(positives)
    if found == len(features):
        return Model(features.vectors.mean(0), features.terms.mean(0), 0)

    weights = np.append(weights[labels], np.full(len(presumed), config.presumed_weight))
    total = weights.sum()
    weights[:found] *= config.positive_weight * weights[found:].sum() / weights[:found].sum()
    weights *= total / weights.sum()

    vocabulary = store.featurizer.vocabulary
    seen, terms = _shared_terms(features.terms, vocabulary.frequencies)
    expected = found * vocabulary.frequencies[seen] / vocabulary.documents
    # Each feature's prior variance grows with how far it sets the positives apart.
    lifts = np.log((document_frequencies(terms[:found]) + 1) / (expected + 1)).clip(0)
    distances = _distances(features.vectors[:found], features.vectors[-_PRESUMED:])
    scales = np.sqrt(1 + np.append(config.axis_emphasis * distances, config.term_emphasis * lifts))
    matrix = hstack([csr_array(features.vectors), terms], format="csr")
    # This is the solver's type. SciPy's own conversion would sort each row first.
    matrix.data = matrix.data * scales[matrix.indices]
    machine = LinearSVC(C=config.cost, dual=True, tol=0.05, random_state=0)
    machine.fit(matrix, np.arange(len(features)) < found, weights)

    of_vectors, of_terms = np.split((machine.coef_[0] * scales).astype(np.float32), [len(distances)])
    term_weights = np.zeros(len(vocabulary.frequencies), np.float32)
    term_weights[seen] = of_terms
    return Model(of_vectors, term_weights, float(machine.intercept_[0]))


def _shared_terms(terms: csr_array, frequencies: Vectors) -> tuple[Rows, csr_array]:
    """Keep the columns that these rows have. A term of one document teaches nothing about the others."""
    is_seen = np.zeros(len(frequencies), bool)
    is_seen[terms.indices] = True
    seen = np.flatnonzero(is_seen)
    seen = seen[frequencies[seen] != 1]
    return seen, terms[:, seen]


def _distances(positives: Vectors, ordinary: Vectors) -> Reals:
    """Return how many standard deviations out the positives lie on each axis, shrunk while they are few."""
    spread = ordinary.std(0, dtype=np.float64).clip(1e-6)
    return np.asarray((np.abs(positives.sum(0)) / (len(positives) + 5) / spread).clip(max=10))
