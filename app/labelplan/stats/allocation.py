"""Splitting a sample over strata."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import ndtri

from labelplan.errors import InvalidInput
from labelplan.stats.inputs import MAX_STRATIFIED_SAMPLE, check_count, check_rate, tail_level
from labelplan.stats.intervals import interval
from labelplan.stats.search import last_holding
from labelplan.stats.strata import total_of_arrays
from labelplan.stats.totals import Floats

AllocationMethod = Literal["proportional", "neyman", "equal"]

_TOP_UP_ROUNDS = 8


@dataclass(frozen=True, slots=True)
class Stratum:
    """`prevalence` is a guess; `deviation`, if given, replaces sqrt(p (1 - p)) in Neyman's rule."""

    population: int
    prevalence: float = 0.5
    cost: float = 1.0
    minimum: int = 2
    maximum: int | None = None
    deviation: float | None = None

    def __post_init__(self) -> None:
        check_count("population", self.population)
        check_rate("prevalence", self.prevalence, zero=True, one=True)
        check_count("minimum", self.minimum, least=1)
        if not 1e-6 <= self.cost <= 1e6:
            raise InvalidInput("cost must be from 0.000001 to 1,000,000 a document.")
        if self.maximum is not None and self.maximum < min(self.minimum, self.population):
            raise InvalidInput(f"maximum ({self.maximum:,}) is under minimum ({self.minimum:,}). Raise it.")
        if self.deviation is not None and not 0 <= self.deviation <= 1e9:
            raise InvalidInput("deviation must be from 0 to 1e9.")


@dataclass(frozen=True, slots=True)
class Allocation:
    """Margins are half-widths at the guessed prevalences.

    `expected_margin` is that of the proved bound, `simple_random_margin` that of the exact interval from
    an unstratified sample of the same size, and `normal_margin` the textbook approximation.
    """

    sizes: list[int]
    size: int
    cost: float
    expected_margin: float
    simple_random_margin: float
    normal_margin: float


def allocate(
    strata: Sequence[Stratum],
    *,
    size: int | None = None,
    budget: float | None = None,
    margin: float | None = None,
    method: AllocationMethod = "proportional",
    confidence: float = 0.95,
    floor: float = 0.5,
) -> Allocation:
    """Whole sizes for one of: a total `size`, a `budget` in the unit of `cost`, or an overall `margin`.

    Under `neyman`, no stratum's deviation counts as less than `floor` times the mean, because the most
    thinly sampled stratum drives every valid upper limit. `floor=0` is the textbook rule.
    """
    if [size, budget, margin].count(None) != 2:
        raise InvalidInput("Give exactly one of size, budget and margin.")
    check_count("The strata's total population", sum(s.population for s in strata), least=1)
    check_rate("floor", floor, zero=True, one=True)
    design = _Design(strata, method, floor, tail_level(confidence, "two"))
    if size is not None:
        sizes = design.for_size(size)
    elif budget is not None:
        sizes = design.for_budget(budget)
    elif margin is not None:
        sizes = design.for_margin(margin)
    N, p, drawn = design.N, design.p, int(sizes.sum())
    population = int(N.sum())
    simple = interval(round(drawn * float(N @ p) / population), drawn, population, confidence=confidence)
    variance = float((N**2 * p * (1 - p) * (N - sizes) / np.maximum(sizes * (N - 1), 1)).sum())
    return Allocation(
        sizes=[int(each) for each in sizes],
        size=drawn,
        cost=float(design.cost @ sizes),
        expected_margin=design.margin(sizes),
        simple_random_margin=(simple.high - simple.low) / 2,
        normal_margin=-float(ndtri(design.a)) * math.sqrt(variance) / population,
    )


class _Design:
    def __init__(self, strata: Sequence[Stratum], method: AllocationMethod, floor: float, a: float) -> None:
        self.a, self.method = a, method
        self.N = np.array([s.population for s in strata], dtype=float)
        self.p = np.array([s.prevalence for s in strata], dtype=float)
        self.cost = np.array([s.cost for s in strata], dtype=float)
        self.least = np.minimum([s.minimum for s in strata], self.N)
        self.most = np.minimum([s.population if s.maximum is None else s.maximum for s in strata], self.N)
        if method == "neyman":
            given = np.array([np.nan if s.deviation is None else s.deviation for s in strata])
            deviation = np.where(np.isnan(given), np.sqrt(self.p * (1 - self.p)), given)
            lowest = max(floor * float(self.N @ deviation / self.N.sum()), 1e-9)
            self.weight = np.maximum(self.N, 1) * np.maximum(deviation, lowest) / np.sqrt(self.cost)
        elif method in ("proportional", "equal"):
            self.weight = np.maximum(self.N, 1) if method == "proportional" else np.ones_like(self.N)
        else:
            raise InvalidInput("method must be proportional, neyman or equal.")

    def for_size(self, size: int) -> Floats:
        least, most = int(self.least.sum()), int(self.most.sum())
        if not least <= size <= most or size != int(size):
            raise InvalidInput(
                f"size: this must be a whole number from {least:,} (every stratum's minimum) to {most:,} "
                "(all that the strata can give). Change it, or merge strata."
            )
        return _by_priority(self.weight, self.least, self.most, np.ones_like(self.N), size)

    def for_budget(self, budget: float) -> Floats:
        needed, limit = float(self.cost @ self.least), budget * (1 + 1e-12)
        if not needed <= limit:
            raise InvalidInput(
                f"budget: this must be at least {needed:,.2f}, the cost of every stratum's minimum."
            )
        sizes = _by_priority(self.weight, self.least, self.most, self.cost, limit)
        # What is too little for the next document in line may still buy cheaper ones.
        for _ in range(_TOP_UP_ROUNDS if self.method == "neyman" else 0):
            most = np.where(self.cost <= limit - self.cost @ sizes, self.most, sizes)
            sizes = _by_priority(self.weight, sizes, most, self.cost, limit)
        return sizes

    def for_margin(self, margin: float) -> Floats:
        check_rate("margin", margin)
        least, room = int(self.least.sum()), int(self.most.sum())
        most = min(room, max(least, MAX_STRATIFIED_SAMPLE))
        if (narrowest := self.margin(self.for_size(most))) > margin:
            limit = "each stratum's maximum" if most == room else f"the limit of {most:,} documents"
            raise InvalidInput(
                f"Within {limit}, the margin is {narrowest:.4g} at best. Raise margin.",
                code="margin-out-of-reach",
                values={"margin": float(narrowest)},
            )

        def too_wide(size: int) -> float:
            return 1 - 1e-12 - min(margin / max(self.margin(self.for_size(size)), 1e-100), 1e100) ** 2

        rate = float(self.N @ self.p / self.N.sum())
        guess = (float(ndtri(self.a)) ** 2 * rate * (1 - rate) / max(margin, 1e-9) + 1) / max(margin, 1e-9)
        return self.for_size(last_holding(too_wide, least - 1, most - 1, guess, guess / 5) + 1)

    def margin(self, sizes: Floats) -> float:
        if (sizes == self.N).all():
            return 0.0
        bounds = total_of_arrays(self.N, sizes, self.p * sizes, self.a, "two")
        return (bounds.high - bounds.low) / (2 * bounds.population)


def _by_priority(weight: Floats, least: Floats, most: Floats, price: Floats, limit: float) -> Floats:
    """Give out documents in order of weight² / (n (n + 1)) until the next would pass `limit` (Wright)."""
    if price @ most <= limit:
        return most

    def sizes_at(scale: float) -> Floats:
        # Every document whose priority is at least 1 / scale².
        return np.minimum(np.maximum(np.floor(np.sqrt(0.25 + (weight * scale) ** 2) + 0.5), least), most)

    low, high = 0.5 / float(weight.max()), 2 * float(((most + 1) / weight).max())
    under, over = least, most
    while (over - under).sum() > 4 * len(weight):
        middle = math.sqrt(low * high)
        sizes = sizes_at(middle)
        if price @ sizes <= limit:
            low, under = middle, sizes
        else:
            high, over = middle, sizes
    gaps = (over - under).astype(int)
    stratum = np.repeat(np.arange(len(weight)), gaps)
    held = under[stratum] + np.arange(len(stratum)) - (np.cumsum(gaps) - gaps)[stratum]
    queue = stratum[np.argsort(held * (held + 1) / weight[stratum] ** 2, kind="stable")]
    affordable = np.cumsum(price[queue]) <= limit - price @ under
    return under + np.bincount(queue[affordable], minlength=len(weight))
