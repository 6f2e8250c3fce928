"""A reviewer's error rate from draws with unequal chances, and whether one reviewer stands out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from labelplan.stats.hypergeometric import binomial_lower, binomial_upper, cdf


class WeightedShare(NamedTuple):
    estimate: float
    low: float
    high: float


def weighted_share(hits: NDArray[np.bool_], weights: NDArray[np.float64], confidence: float) -> WeightedShare:
    """Returns Hájek's estimate with two-sided limits, which are approximate unless the weights are equal.

    They are Clopper and Pearson's at Kish's effective sample size (after Korn and Graubard, 1998).
    """
    share = float(weights[hits].sum() / weights.sum())
    size = weights.sum() ** 2 / (weights**2).sum()
    tail = (1 - confidence) / 2
    return WeightedShare(
        share, binomial_lower(share * size, size, tail), binomial_upper(share * size, size, tail)
    )


def stand_out(
    checked: NDArray[np.int64], overturned: NDArray[np.int64], confidence: float
) -> NDArray[np.bool_]:
    """Marks who is overturned more often than the rest, by Fisher's one-sided test and Bonferroni's rule."""
    total = int(checked.sum())
    upheld = (checked - overturned).tolist()
    all_upheld = sum(upheld)
    pairs = zip(upheld, checked.tolist(), strict=True)
    p_values = np.array([cdf(count, total, all_upheld, size) if size else 1 for count, size in pairs])
    return np.asarray(p_values * max(np.count_nonzero(checked), 1) < 1 - confidence)
