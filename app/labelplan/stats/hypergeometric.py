"""The hypergeometric distribution and the exact limits that invert it. Arguments are trusted.

N documents, K of them relevant, n sampled, x hits; `a` is a one-sided tail level.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri

from labelplan.stats.search import last_holding

# A tail probability that equals `a` is kept. Rounding may only ever widen a limit.
KEEP_TIES = 1 - 2e-12


def likely_hits(N: int, K: int, n: int) -> tuple[int, int]:
    """The range of x outside which less than 1e-24 of the probability lies (Bernstein's inequality)."""
    mean = n * K / N
    reach = 11 * math.sqrt(mean * (1 - K / N) * (N - n) / max(N - 1, 1)) + 38
    return max(0, n + K - N, math.floor(mean - reach)), min(n, K, math.ceil(mean + reach))


def neighbour_ratios(N: int, K: int, n: int, first: int, last: int) -> NDArray[np.float64]:
    """pmf(x) / pmf(x - 1) for x from `first` to `last`, but 1 for `first` itself."""
    x = np.arange(first, last + 1, dtype=np.float64)
    above, below = (K + 1.0 - x) * (n + 1.0 - x), x * (x + float(N - K - n))
    above[0] = below[0] = 1
    return above / below


def weights(N: int, K: int, n: int) -> tuple[int, NDArray[np.float64]]:
    """The first likely x, and numbers proportional to the pmf from there on.

    Products of neighbour ratios keep 13 digits at N = 1e9, where differences of log-factorials keep 5.
    The two reflections leave a short left tail, so that the products cannot overflow.
    """
    if 2 * K > N:
        first, mirrored = weights(N, N - K, n)
        return n - first - len(mirrored) + 1, mirrored[::-1]
    if 2 * n > N:
        first, mirrored = weights(N, K, N - n)
        return K - first - len(mirrored) + 1, mirrored[::-1]
    first, last = likely_hits(N, K, n)
    return first, np.multiply.accumulate(neighbour_ratios(N, K, n, first, last))


def cdf(x: int, N: int, K: int, n: int) -> float:
    """H(x; N, K, n): the chance of at most x hits."""
    first, weight = weights(N, K, n)
    split = max(x - first + 1, 0)
    head = float(np.add.reduce(weight[:split]))
    return head / (head + float(np.add.reduce(weight[split:])))


def cdf_table(hits: NDArray[np.int64], N: int, Ks: NDArray[np.int64], n: int) -> NDArray[np.float64]:
    """Return H(x; N, K, n) for each of the rising `Ks` (rows) and each x in `hits` (columns)."""
    first = likely_hits(N, int(Ks[0]), n)[0]
    last = likely_hits(N, int(Ks[-1]), n)[1]
    x = np.arange(first, last + 1, dtype=np.float64)
    K = Ks[:, None].astype(np.float64)
    # Outside a row's support the factors are held at 1, and the pmf is then set to 0.
    above = np.maximum(K + 1 - x, 1) * (n + 1 - x)
    below = np.maximum(x, 1) * np.maximum(x + (N - n) - K, 1)
    logs = np.where((x <= K) & (x >= K - (N - n)), np.log(above / below).cumsum(axis=1), -np.inf)
    sums = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    return np.where(hits < first, 0.0, sums[:, hits.clip(first, last) - first] / sums[:, -1:])


def plausibility(x: int, N: int, K: int, n: int, a: float) -> float:
    """Not negative exactly when H(x; N, K, n) >= a. On the normal scale, where it is nearly a line."""
    return float(ndtri(cdf(x, N, K, n))) - float(ndtri(a * KEEP_TIES))


def binomial_upper(x: float, n: float, a: float) -> float:
    """The Clopper-Pearson upper limit on a rate."""
    return 1.0 if x >= n else float(betaincinv(x + 1, n - x, 1 - a))


def binomial_lower(x: float, n: float, a: float) -> float:
    """The Clopper-Pearson lower limit on a rate."""
    return 0.0 if x <= 0 else float(betaincinv(x, n - x + 1, a))


def upper_limit(x: int, N: int, n: int, a: float) -> int:
    """K_U: the largest K in [x, N - n + x] with H(x; N, K, n) >= a."""
    if x == n or n == N:
        return N - n + x
    reach = N * (binomial_upper(x, n, a) - x / n) * math.sqrt(1 - n / N)
    return last_holding(lambda K: plausibility(x, N, K, n, a), x, N - n + x, N * x / n + reach, reach / 200)


def lower_limit(x: int, N: int, n: int, a: float) -> int:
    """K_L: N less the upper limit on the documents that are not relevant."""
    return N - upper_limit(n - x, N, n, a)
