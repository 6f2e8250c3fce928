"""Approximate limits on recall, for matching another party's figures. Neither holds its confidence."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import ndtri

from labelplan.errors import InvalidInput
from labelplan.stats.inputs import Count
from labelplan.stats.intervals import finite_correction

_DRAWS = 40_000
# Beyond these, the draws would be too few for the tail, or take seconds.
_LEAST_TAIL, _MAX_STRATA = 0.0005, 100


def wald(produced: Sequence[Count], discarded: Sequence[Count], a: float) -> tuple[float, float]:
    """Return the estimate ± z standard errors, by the delta method."""
    _check_sampled("wald", [*produced, *discarded])
    A, variance_A = _moments(produced)
    B, variance_B = _moments(discarded)
    if not A + B:
        return 0.0, 1.0
    margin = -float(ndtri(a)) * math.sqrt(B**2 * variance_A + A**2 * variance_B) / (A + B) ** 2
    return max(A / (A + B) - margin, 0.0), min(A / (A + B) + margin, 1.0)


def webber(produced: Sequence[Count], discarded: Sequence[Count], a: float) -> tuple[float, float]:
    """Return quantiles of recall under beta-binomial posteriors with a Beta(½, ½) prior (Webber 2013).

    They are simulated from a fixed seed, so the same counts give the same limits.
    """
    _check_sampled("webber", [*produced, *discarded])
    if a < _LEAST_TAIL or len(produced) + len(discarded) > _MAX_STRATA:
        raise InvalidInput(f"method webber takes up to {_MAX_STRATA} strata and a confidence up to 0.999.")
    rng = np.random.default_rng(0)
    relevant = np.zeros((2, _DRAWS))
    for side, strata in zip(relevant, (produced, discarded), strict=True):
        for each in strata:
            rates = rng.beta(each.hits + 0.5, each.sample - each.hits + 0.5, _DRAWS)
            side += each.hits + rng.binomial(each.population - each.sample, rates)
    low, high = np.quantile(relevant[0] / np.maximum(relevant.sum(axis=0), 1), [a, 1 - a]).tolist()
    any_found = any(each.hits for each in produced)
    any_missed = any(each.hits for each in discarded)
    return low if any_found else 0.0, high if any_missed else 1.0


def _moments(strata: Sequence[Count]) -> tuple[float, float]:
    """Return the estimated number of relevant documents, and its variance."""
    total = variance = 0.0
    for each in strata:
        N, n = each.population, max(each.sample, 1)
        rate = each.hits / n
        total += N * rate
        variance += N**2 * rate * (1 - rate) / n * finite_correction(n, N)
    return total, variance


def _check_sampled(method: str, strata: Sequence[Count]) -> None:
    if any(each.population and not each.sample for each in strata):
        raise InvalidInput(f"method {method} needs a sample from every stratum. Leave method out.")
