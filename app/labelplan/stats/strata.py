"""Prevalence from a stratified sample, overall and by stratum."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from labelplan.errors import InvalidInput
from labelplan.stats import totals
from labelplan.stats.inputs import MAX_CONFIDENCE, Count, Guarantee, Sides, check_count, tail_level
from labelplan.stats.intervals import Interval, interval, whole_limits
from labelplan.stats.totals import Floats

StratifiedMethod = Literal["auto", "pooled", "betting", "product", "summed", "gamma", "wald"]

_LIMITS = {
    "exact": totals.summed,
    "pooled": totals.pooled,
    "betting": totals.betting,
    "product": totals.product,
    "summed": totals.summed,
    "gamma": totals.gamma,
    "wald": totals.wald,
}


@dataclass(frozen=True, slots=True)
class Total:
    """The relevant documents among `population`."""

    population: int
    estimate: float
    low: int
    high: int
    method: str

    @property
    def guarantee(self) -> Guarantee:
        if self.method in ("gamma", "wald", "wilson"):
            return "approximate"
        return "exact" if self.method == "exact" else "conservative"

    def as_interval(self) -> Interval:
        estimate, low, high = (
            count / max(self.population, 1) for count in (self.estimate, self.low, self.high)
        )
        return Interval(estimate, low, high, self.estimate, self.low, self.high, self.method, self.guarantee)


def stratified(
    strata: Sequence[Count],
    *,
    confidence: float = 0.95,
    sides: Sides = "two",
    method: StratifiedMethod = "auto",
) -> Interval:
    """Overall prevalence. `auto` picks a proved bound from the design alone, never from the hits.

    A stratum read in full is counted exactly. An unsampled one adds its whole size to the upper limit.
    """
    check_count("The strata's total population", sum(stratum.population for stratum in strata), least=1)
    if method != "auto" and method not in _LIMITS:
        raise InvalidInput("method must be auto, pooled, betting, product, summed, gamma or wald.")
    return total(strata, tail_level(confidence, sides), sides, method).as_interval()


def stratum_intervals(
    strata: Sequence[Count],
    *,
    confidence: float = 0.95,
    sides: Sides = "two",
    simultaneous: bool = False,
    method: Literal["exact", "wald"] = "exact",
) -> list[Interval]:
    """Each stratum's own interval. With `simultaneous`, all hold together at `confidence`.

    An unsampled stratum gets 0 to 1, and the midpoint as its estimate.
    """
    if simultaneous:
        uncertain = sum(stratum.is_partial for stratum in strata)
        confidence = max(confidence, 1 - tail_level(confidence) / max(uncertain, 1))
        if confidence > MAX_CONFIDENCE:
            raise InvalidInput("So many simultaneous intervals need too high a level each. Lower confidence.")
    return [
        interval(s.hits, s.sample, s.population, confidence=confidence, sides=sides, method=method)
        if s.sample
        else Interval(0.5, 0.0, 1.0, s.population / 2, 0, s.population, "exact", "exact")
        for s in strata
    ]


def total(strata: Sequence[Count], a: float, sides: Sides, method: StratifiedMethod = "auto") -> Total:
    """Limits on the number of relevant documents, each at tail level `a`."""
    N, n, x = np.array([(s.population, s.sample, s.hits) for s in strata], dtype=float).reshape(-1, 3).T
    return total_of_arrays(N, n, x, a, sides, method)


def total_of_arrays(N: Floats, n: Floats, x: Floats, a: float, sides: Sides, method: str = "auto") -> Total:
    """As `total`. Hits may be fractions, which lets a plan use expected hits."""
    partial, sampled = (n > 0) & (n < N), n > 0
    counted, unsampled = float(x[n == N].sum()), float(N[~sampled].sum())
    fewest, most = int(x.sum()), int(np.ceil((N - n + x).sum()))
    low, high = float(fewest), float(most)
    if not partial.any():
        method = "exact"
    else:
        design = N[partial], n[partial]
        method = _narrowest(*design, a) if method == "auto" else method
        if sides != "upper":
            low = counted + _LIMITS[method](*design, x[partial], a, False)
        if sides != "lower":
            high = counted + unsampled + _LIMITS[method](*design, x[partial], a, True)
    low, high = whole_limits(low, high, fewest, most)
    # For the estimate alone, unsampled strata are taken to be like the rest.
    rate = float((N[sampled] / n[sampled]) @ x[sampled] / N[sampled].sum()) if sampled.any() else 0.5
    population = int(N.sum())
    return Total(population, min(max(rate * population, low), high), min(low, high), high, method)


def _narrowest(N: Floats, n: Floats, a: float) -> str:
    """Return the proved bound whose upper limit is closest in two typical samples. No hit plays a part."""
    if len(N) == 1:
        return "exact"
    # Designs sample most heavily where they expect the relevant documents.
    rare = np.where(np.arange(len(N)) == (n / N).argmax(), 0.08, 0.02) * n

    def width(method: str) -> float:
        return math.prod(max(_LIMITS[method](N, n, x, a, True) - float(N / n @ x), 1) for x in (rare, n / 2))

    # Adding exact limits pays for each stratum's error in full, which seldom wins with more than two.
    return min(("pooled", "betting", "summed") if len(N) == 2 else ("pooled", "betting"), key=width)
