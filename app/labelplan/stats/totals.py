"""Limits on the relevant documents in several strata together. Arguments are trusted.

Stratum h has N[h] documents, n[h] sampled (0 < n < N) and x[h] hits; f = n / N. Each function gives one
limit, upper or lower, at tail level `a`. docs/formulas.md derives them.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv, ndtri

from labelplan.stats import hypergeometric
from labelplan.stats.search import last_holding

Floats = NDArray[np.float64]

# No single hit may cost a bet more than this share of its worth.
_MAX_STAKE = 0.8


def pooled(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> float:
    """Bound m = sum(f K) as if all hits were one binomial count, then find the extreme total with that m."""
    f = n / N
    S = float(x.sum())
    m = pooled_mean(S, float(n.sum()), a, upper)
    order = np.argsort(f if upper else -f)
    room, f_sorted = (N - n)[order], f[order]
    filled_before = np.cumsum(room * f_sorted) - room * f_sorted
    added = float(np.clip((m - float(f @ x) - filled_before) / f_sorted, 0, room).sum())
    return math.floor(S + added + 1e-4) if upper else math.ceil(S + added - 1e-4)


def pooled_mean(S: float, size: float, a: float, upper: bool) -> float:
    """Return a limit on m, the expected hits of all strata together, from S hits in `size` documents."""
    if upper:
        return max(size * hypergeometric.binomial_upper(S, size, a), S + 1)
    return a if S == 1 else max(0, min(size * hypergeometric.binomial_lower(S, size, a), S - 1))


def product(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> float:
    """Reject a total T when a product whose mean is at most 1 under T reaches 1 / a."""
    f, needed = n / N, math.log(1 / a)
    evidence = _product_evidence(N, n, x, a, upper)
    fewest, most = math.floor(x.sum()), math.ceil((N - n + x).sum())
    estimate = float((x / f).sum())
    reach = math.sqrt(2 * needed * float((x / f**2).sum())) + needed / float(f.min())
    if upper:
        return last_holding(lambda T: -evidence(T), fewest, most, estimate + reach, reach / 10)
    return last_holding(evidence, fewest - 1, most - 1, max(estimate - reach, estimate / 4), reach / 10) + 1


def _product_evidence(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> Callable[[int], float]:
    """Return the function of T that is positive where the product reaches 1 / a."""
    f, needed = n / N, math.log(1 / a)
    odds = float((N - n).sum() / n.sum())
    # Past 300, exp(lam) / f could overflow.
    cap = -math.log1p(-_MAX_STAKE * float(f.min())) if upper else 300.0
    sign = 1 if upper else -1

    def evidence(T: int) -> float:
        lam = sign * min(math.sqrt(2 * needed / (max(T, 1) * odds)), cap)
        return lam * T + float(x @ np.log1p(math.expm1(-lam) / f)) - needed - 1e-9

    return evidence


def betting(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> float:
    """Test each total T with the bet that suits it, so that the limits are narrow at any prevalence.

    Near 0 that is the product bound, and near N the product bound on the documents that are not relevant.
    Between them, each sampled document is a bet against the prevalence T / N.
    """
    total = int(N.sum())
    if not upper:
        return total - betting(N, n, n - x, a, True)
    w, needed = N / n, math.log(1 / a)
    # The product bound gains by the sampling fraction, and the bets by the prevalence.
    edge = math.floor(total * min(max(total / float(N @ w), 0.1), 0.5))
    scale = math.sqrt(2 * needed * float(n.sum())) / total
    cap = _MAX_STAKE / float(w.max())

    def doubt(T: int) -> float:
        odds = T / (total - T)
        stakes = min(scale / math.sqrt(odds), cap) * w
        return needed + 1e-9 - float(x @ np.log1p(-stakes) + (n - x) @ np.log1p(stakes * odds))

    if _product_evidence(N, n, n - x, a, False)(edge) < 0:
        return total - product(N, n, n - x, a, False)
    if edge + 1 < total - edge and doubt(edge + 1) >= 0:
        spread = math.sqrt(needed * float(N @ w) / 2)
        return last_holding(doubt, edge + 1, total - edge - 1, float(x @ w) + spread, spread / 10)
    return min(product(N, n, x, a, True), edge)


def summed(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> float:
    """Add the strata's exact limits, each at the level at which all hold together (Šidák)."""
    each = a if len(N) == 1 else -math.expm1(math.log1p(-a) / len(N))
    limit = hypergeometric.upper_limit if upper else hypergeometric.lower_limit
    return sum(
        limit(math.ceil(hits), int(size), int(read), each) for size, read, hits in zip(N, n, x, strict=True)
    )


def wald(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> float:
    """The normal approximation. It can miss nearly always when relevant documents are rare."""
    p = x / n
    margin = -float(ndtri(a)) * math.sqrt(float((N**2 * p * (1 - p) / n * (N - n) / (N - 1)).sum()))
    return float(N @ p) + (margin if upper else -margin)


def gamma(N: Floats, n: Floats, x: Floats, a: float, upper: bool) -> float:
    """Fay and Feuer's approximation: a gamma law for the relevant documents outside the sample."""
    weight = N / n
    hits = x + (np.arange(len(x)) == weight.argmax()) if upper else x
    mean, variance = float((weight - 1) @ hits), float((weight * (weight - 1)) @ hits)
    unseen = float(gammaincinv(mean**2 / variance, 1 - a if upper else a)) * variance / mean if mean else 0
    return float(x.sum()) + unseen
