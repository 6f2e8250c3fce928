"""Uncertainty sampling (Lewis and Gale, 1994), with a batch's documents unlike each other."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Progress, Rows, Vectors
from labelplan_worker.ml.ranking.store import Store

Scores = NDArray[np.floating]
RANDOM_SHARE = 0.25
"""Borderline documents alone would not show a classifier, the platform's say, what the rest look like."""

_SHARD = 300
_REDUNDANCY = 2.0
# The classes are weighted, so the odds are even well above a margin of 0.
_EVEN_ODDS_MARGIN = 0.7


def pool_size(size: int) -> int:
    return max(250, 6 * size)


def diverse_batch(store: Store, pool: Rows, uncertainty: Scores, size: int, progress: Progress) -> Rows:
    """Pick `size` of the pool's rows. A large batch is split into shards, which keeps the work linear."""
    shards, picks = -(-size // _SHARD), np.empty(size, np.int64)
    for shard in range(shards):
        progress(shard, shards)
        rows = pool[shard::shards]
        picks[shard::shards] = rows[
            _mmr(store.take(rows), uncertainty[shard::shards], len(picks[shard::shards]))
        ]
    return picks


def _mmr(features: Features, uncertainty: Scores, size: int) -> Rows:
    """Pick `size` rows by maximal marginal relevance (Carbonell and Goldstein, 1998)."""
    assert features.terms is not None
    by_term = features.terms.T.tocsr()
    similarity = np.zeros(len(features))
    uncertainty = uncertainty.astype(np.float64)
    picks = np.empty(size, np.int64)
    for number in range(size):
        pick = picks[number] = np.argmax(uncertainty - _REDUNDANCY * similarity)
        uncertainty[pick] = -np.inf
        span = slice(*features.terms.indptr[pick : pick + 2])
        shared = features.terms.data[span] @ by_term[features.terms.indices[span]]
        similarity = np.maximum(similarity, shared + features.vectors @ features.vectors[pick])
    return picks


def margin_uncertainty(margins: Vectors) -> Vectors:
    return np.asarray(-np.abs(margins - _EVEN_ODDS_MARGIN))


def rank_uncertainty(scores: Scores, rows: Rows, relevant: NDArray[np.bool_]) -> NDArray[np.float64]:
    """For scores on an unknown scale: nearness, by rank, to the cutoff that misjudges the fewest labels.

    Until both kinds of label have a score, the cutoff is the middle of the scores' range.
    """
    ranked = np.sort(scores[~np.isnan(scores)])
    cutoff = ranked[0] / 2 + ranked[-1] / 2
    known = ~np.isnan(scores[rows])
    levels, level_of = np.unique(scores[rows[known]], return_inverse=True)
    if len(levels) > 1 and 0 < relevant[known].sum() < known.sum():
        best = np.argmin(np.cumsum(np.bincount(level_of, np.where(relevant[known], 1, -1)))[:-1])
        cutoff = levels[best] / 2 + levels[best + 1] / 2
    ranks = (np.searchsorted(ranked, scores) + np.searchsorted(ranked, scores, "right")) / 2
    distances = np.abs(ranks - np.searchsorted(ranked, cutoff)) / min(len(ranked), 1000)
    return np.where(np.isnan(scores), np.nan, -distances)
