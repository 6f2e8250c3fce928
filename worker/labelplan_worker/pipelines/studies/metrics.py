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


def auc(scores: Numbers, truth: Truth) -> float:
    """The chance that a positive outranks a negative. A tie counts half."""
    positives, negatives = scores[truth], np.sort(scores[~truth])
    beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(beaten.sum() / (2 * len(positives) * len(negatives)))


def average_precision(scores: Numbers, truth: Truth) -> float:
    """The mean, over positives, of the precision among the documents that score at least as high."""
    positives = np.sort(scores[truth])
    found = len(positives) - positives.searchsorted(positives)
    return float(np.mean(found / (len(scores) - np.sort(scores).searchsorted(positives))))


def score(log_odds: Numbers, truth: Truth) -> Scores:
    """Ranks come from the log odds, since naive Bayes rounds many probabilities to exactly 0 or 1."""
    chances = expit(log_odds)
    places = np.minimum((chances * BINS).astype(int), BINS - 1)
    bins = np.array([np.bincount(places, weights, BINS) for weights in (None, chances, truth)], float)
    return Scores(
        auc=auc(log_odds, truth),
        average_precision=average_precision(log_odds, truth),
        brier=float(np.mean((chances - truth) ** 2)),
        calibration_error=float(np.abs(bins[1] - bins[2]).sum() / len(truth)),
        bins=bins,
    )
