"""How good a classifier's scores are on test documents of both classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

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
    finite = log_odds.clip(-1e30, 1e30)
    indices = np.minimum((chances * BINS).astype(int), BINS - 1)
    bins = np.array([np.bincount(indices, weights, BINS) for weights in (None, chances, truth)], float)
    return Scores(
        auc=float(roc_auc_score(truth, finite)),
        average_precision=float(average_precision_score(truth, finite)),
        brier=float(np.mean((chances - truth) ** 2)),
        calibration_error=float(np.abs(bins[1] - bins[2]).sum() / len(truth)),
        bins=bins,
    )
