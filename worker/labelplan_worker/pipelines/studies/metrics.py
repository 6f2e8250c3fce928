"""How good a classifier's scores are on test documents of both classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Numbers = NDArray[np.float64]
Truth = NDArray[np.bool_]

BINS = 10


@dataclass(frozen=True)
class Scores:
    auc: float
    average_precision: float
    brier: float
    calibration_error: float
    bins: Numbers
    """3 × BINS, by predicted probability: documents, their summed probabilities, and positives."""


def score(log_odds: Numbers, truth: Truth) -> Scores:
    """Ranks come from the log odds, since naive Bayes rounds many probabilities to exactly 0 or 1."""
    chances = expit(log_odds)
    auc, average_precision = _ranking_quality(log_odds, truth)
    indices = np.minimum((chances * BINS).astype(int), BINS - 1)
    bins = np.array([np.bincount(indices, weights, BINS) for weights in (None, chances, truth)], float)
    return Scores(
        auc=auc,
        average_precision=average_precision,
        brier=float(np.mean((chances - truth) ** 2)),
        calibration_error=float(np.abs(bins[1] - bins[2]).sum() / len(truth)),
        bins=bins,
    )


def _ranking_quality(scores: Numbers, truth: Truth) -> tuple[float, float]:
    """AUC and average precision. scikit-learn's checks of its input take longer than training does."""
    _, levels = np.unique(-scores, return_inverse=True)
    documents, hits = np.bincount(levels), np.bincount(levels, truth)
    found, misses = hits.cumsum(), documents - hits
    auc = misses @ (found - hits / 2) / (found[-1] * misses.sum())
    return float(auc), float(hits @ (found / documents.cumsum()) / found[-1])
