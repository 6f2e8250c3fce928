"""Topic weights from the multinomial topic model, at its posterior mode (Taddy 2012).

    xᵢ ~ MN(Σₖ wᵢₖ θₖ, mᵢ),  wᵢ ~ Dir(1/K),  θₖ ~ Dir(1/(Kp)),  for K topics and p terms.

As in Taddy, the mode is taken in the natural (softmax) parameters, where it exists although the priors are
below 1. There an EM step adds the prior to the expected counts and normalises.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from labelplan_worker.ml.features import Features, Fit, Progress, Vectors, ignore_progress
from labelplan_worker.ml.representations.bag_of_words import reduce_counts

TOPICS = 12
MAX_STEPS = 300
TOLERANCE = 2e-5
"""Fitting stops when a step adds less than this to the log posterior, per word."""

_BLOCK = 1 << 14


def represent(texts: Sequence[str], fit: Fit) -> Features:
    topics = fit.dimensions or TOPICS
    return reduce_counts(texts, fit, lambda counts: fit_topics(counts, topics, fit.progress)[0], topics)


def fit_topics(
    counts: csr_array, count: int, progress: Progress = ignore_progress, tolerance: float = TOLERANCE
) -> tuple[Vectors, Vectors]:
    """N × K weights whose rows sum to 1, and p × K topics whose columns do."""
    documents, terms = counts.shape
    weight_prior, topic_prior = 1 / count, 1 / (count * terms)
    weights = np.full((documents, count), 1 / count, np.float32)
    noise = np.random.default_rng(0).gamma(4, size=(terms, count))
    topics = _normalise(noise * counts.sum(axis=0)[:, None] + topic_prior, axis=0)
    rows = np.repeat(np.arange(documents, dtype=np.int32), np.diff(counts.indptr))
    ratios, words, posterior = counts.copy(), counts.data.sum(dtype=np.float64), -np.inf
    for step in range(MAX_STEPS):
        previous = posterior
        posterior = weight_prior * _log_sum(weights) + topic_prior * _log_sum(topics)
        for start in range(0, counts.nnz, _BLOCK):
            at = slice(start, start + _BLOCK)
            rates = np.einsum("ij,ij->i", weights.take(rows[at], 0), topics.take(counts.indices[at], 0))
            ratios.data[at] = counts.data[at] / rates
            posterior += float((counts.data[at] * np.log(rates)).sum(dtype=np.float64))
        # The first steps, from nearly equal topics, gain little however far there is to go.
        if step > 20 and posterior - previous < tolerance * words:
            break
        weights, topics = (
            _normalise(weights * (ratios @ topics) + weight_prior, axis=1),
            _normalise(topics * (ratios.T @ weights) + topic_prior, axis=0),
        )
        progress(step + 1, MAX_STEPS)
    return weights, topics


def _normalise(values: NDArray[np.floating], axis: int) -> Vectors:
    return np.asarray(values / values.sum(axis=axis, keepdims=True, dtype=np.float64), np.float32)


def _log_sum(values: Vectors) -> float:
    return float(np.log(values).sum(dtype=np.float64))
