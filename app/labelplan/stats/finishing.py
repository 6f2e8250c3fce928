"""The cheapest way to finish: every document found past the target shrinks the sample that proves it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from labelplan.errors import InvalidInput
from labelplan.stats.certification import RecallPlan, failing_missed, smallest_plan
from labelplan.stats.effort import Rates
from labelplan.stats.inputs import check_rate
from labelplan.stats.totals import Floats


def check_target(target: float) -> float:
    check_rate("target_recall", target)
    if target < 0.01:
        raise InvalidInput("A recall target must be at least 0.01; 80% is 0.8.")
    return target


@dataclass(frozen=True, slots=True)
class Finish:
    """Read `review` more documents, to reach `expected_recall`, then validate by `plan`."""

    review: int
    found: int
    expected_recall: float
    plan: RecallPlan
    cost: float


@dataclass(frozen=True, slots=True)
class StoppingPoints:
    """Places to stop a review of `documents`. Arguments are trusted.

    After `review[i]` more, `found[i]` relevant ones are in hand and `missed[i]` are not, in the end none.
    """

    documents: int
    review: Floats
    found: Floats
    missed: Floats
    rates: Rates
    a: float
    power: float

    def finish_at(self, index: int, target: float) -> Finish | None:
        """None where recall is not expected to exceed the target, or no sample within the limit proves it."""
        found = min(max(round(float(self.found[index])), 1), self.documents)
        missed, pile = round(float(self.missed[index])), self.documents - found
        K0 = failing_missed(found, target)
        if pile < K0:
            plan: RecallPlan | None = RecallPlan(0, 0, 1.0, 0.0, min(missed, pile), pile + 1)
        else:
            plan = smallest_plan(pile, K0, missed, self.a, self.power) if missed < K0 else None
        if plan is None:
            return None
        review = math.ceil(float(self.review[index]) - 1e-6)
        cost = review * self.rates.price() + plan.size * self.rates.price(expert=True)
        recall = float(self.found[index] / (self.found[index] + self.missed[index]))
        return Finish(review, found, recall, plan, cost)

    def cheapest(self, target: float) -> Finish | None:
        """Exact plans at the best place by approximate sizes, and at its neighbours."""
        index = int(self.approximate_costs(target).argmin())
        near = range(max(index - 1, 0), min(index + 2, len(self.review)))
        finishes = [finish for each in near if (finish := self.finish_at(each, target))]
        return min(finishes, key=lambda finish: finish.cost, default=None)

    def approximate_costs(self, target: float) -> Floats:
        """Hits are nearly Poisson, so their square root has a standard deviation of one half."""
        found = np.maximum(self.found, 1)
        failing = np.floor(found * (1 - target) / target) + 1
        gap = np.sqrt(failing) - np.sqrt(self.missed)
        z = float(ndtri(self.power) - ndtri(self.a))
        share = np.maximum((z / 2 / np.maximum(gap, 1e-9)) ** 2, -math.log(self.a) / failing)
        pile = np.maximum(self.documents - found, 0)
        size = np.where(pile < failing, 0, np.where(gap > 0, pile * share / (1 + share), np.inf))
        return self.review * self.rates.price() + size * self.rates.price(expert=True)
