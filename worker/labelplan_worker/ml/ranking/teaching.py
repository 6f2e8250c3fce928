"""A batch that teaches the model most: uncertain documents that are unlike each other."""

import numpy as np
from numpy.typing import NDArray

from labelplan_worker.ml.features import Features, Progress, Rows, Vectors
from labelplan_worker.ml.ranking.store import Store

RANDOM_SHARE = 0.25
"""Borderline documents alone would not show a classifier, the platform's say, what the rest look like."""

_HAND = 300
_REDUNDANCY = 2.0
# The classes are weighted, so the odds are even well above a margin of 0.
_MOST_DOUBTFUL_MARGIN = 0.7


def pool_size(size: int) -> int:
    return max(250, 6 * size)


def choose(store: Store, pool: Rows, doubt: NDArray[np.floating], size: int, progress: Progress) -> Rows:
    """`size` of the pool's rows. A large batch is dealt into hands, which keeps the work linear."""
    hands, picks = -(-size // _HAND), np.empty(size, np.int64)
    for hand in range(hands):
        progress(hand, hands)
        rows = pool[hand::hands]
        picks[hand::hands] = rows[spread(store.take(rows), doubt[hand::hands], len(picks[hand::hands]))]
    return picks


def spread(features: Features, doubt: NDArray[np.floating], size: int) -> Rows:
    """Greedily, the most doubt less the likeness to the nearest earlier pick."""
    assert features.terms is not None
    by_term = features.terms.T.tocsr()
    likeness, doubt = np.zeros(len(features)), doubt.astype(np.float64)
    picks = np.empty(size, np.int64)
    for number in range(size):
        pick = picks[number] = np.argmax(doubt - _REDUNDANCY * likeness)
        doubt[pick] = -np.inf
        span = slice(*features.terms.indptr[pick : pick + 2])
        shared = features.terms.data[span] @ by_term[features.terms.indices[span]]
        likeness = np.maximum(likeness, shared + features.vectors @ features.vectors[pick])
    return picks


def doubt(margins: Vectors) -> Vectors:
    return np.asarray(-np.abs(margins - _MOST_DOUBTFUL_MARGIN))


def doubt_of_ranks(
    scores: NDArray[np.floating], rows: Rows, relevant: NDArray[np.bool_]
) -> NDArray[np.float64]:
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
