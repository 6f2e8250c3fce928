"""What a review will cost before it starts, and what a fixed budget buys."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from labelplan.errors import InvalidInput
from labelplan.stats.certification import check_power
from labelplan.stats.coding_errors import CodingErrors, check_error_rates
from labelplan.stats.effort import Effort, Range, Rates
from labelplan.stats.finishing import StoppingPoints, check_target, validation_sizes
from labelplan.stats.gain_curves import Queue, gain_curves
from labelplan.stats.inputs import check_count, check_rate, tail_level
from labelplan.stats.sizes import sample_size
from labelplan.stats.totals import Floats

USUAL_AUC = Range(0.9, 0.97, 0.995)

# A review might stop at these shares of the relevant documents that the samples and training leave.
_STOPS = np.concatenate([[0], ndtr(np.linspace(-2, 3.6, 57)), [1]])


@dataclass(frozen=True, slots=True)
class Plan:
    """The documents of each stage, for one richness and one AUC."""

    richness_sample: int
    training: int
    review: int
    checks: int
    validation: int
    review_to_recall: float
    cost: float
    reads_everything: bool = False

    @property
    def documents(self) -> int:
        return self.richness_sample + self.training + self.review + self.checks + self.validation


@dataclass(frozen=True, slots=True)
class Budget:
    """`review_to_recall` is past the target, as far as makes review and validation cheapest together."""

    richness_sample: Effort
    training: Effort
    review: Effort
    checks: Effort
    validation: Effort
    total: Effort
    read_everything: Effort
    review_to_recall: float
    reads_everything: bool


class Matter:
    """A corpus before review. `richness` is the share of it that is relevant; `auc` how well it will rank.

    Relevant and other documents are taken to have normal scores of equal spread (the binormal model).
    The ranked review errs at `miss_rate` and `false_hit_rate`; experts read all else, and do not err.
    `proof_sizes` prices another proof than the default validation, from stopping points and a target.
    """

    def __init__(
        self,
        documents: int,
        richness: Range,
        rates: Rates,
        *,
        auc: Range = USUAL_AUC,
        richness_margin: float | None = 0.02,
        training_size: int = 400,
        confidence: float = 0.95,
        power: float = 0.8,
        miss_rate: float = 0,
        false_hit_rate: float = 0,
        proof_sizes: Callable[[StoppingPoints, float], Floats] | None = None,
    ) -> None:
        check_count("documents", documents, least=1)
        check_count("training_size", training_size)
        check_power(power)
        check_error_rates(miss_rate, false_hit_rate)
        _check_ranges(documents, richness, auc)
        a = tail_level(confidence)
        self._documents, self._rates = documents, rates
        self._errors = CodingErrors.to_come(miss_rate, false_hit_rate, draws=1)
        self._errs = bool(miss_rate or false_hit_rate)
        self._sizes = proof_sizes or (lambda points, target: validation_sizes(points, target, a, power))
        self._sample = 0
        if richness_margin is not None:
            nearest_half = min(max(0.5, richness.low), richness.high)
            self._sample = sample_size(
                richness_margin, documents, confidence=confidence, prevalence=nearest_half
            )
        self._training = min(training_size, documents - self._sample)
        self._setup_cost = (self._sample + self._training) * rates.price(expert=True)
        corners = product({richness.low, richness.high}, {auc.low, auc.high})
        self._scenarios = [
            self._stopping_points(*each) for each in [(richness.expected, auc.expected), *corners]
        ]

    def budget(self, target: float) -> Budget:
        """Return every stage of a review that proves `target`, beside reading everything."""
        check_target(target)
        plans = [self._cheapest(points, target) for points in self._scenarios]
        rates = self._rates

        def spread(value: Callable[[Plan], float]) -> Range:
            return Range.around(value(plans[0]), map(value, plans))

        review_cost = spread(lambda plan: plan.cost if plan.reads_everything else plan.review * rates.price())
        return Budget(
            richness_sample=rates.effort(spread(lambda plan: plan.richness_sample), expert=True),
            training=rates.effort(spread(lambda plan: plan.training), expert=True),
            review=rates.effort_costing(spread(lambda plan: plan.review), review_cost),
            checks=rates.effort(spread(lambda plan: plan.checks), expert=True),
            validation=rates.effort(spread(lambda plan: plan.validation), expert=True),
            total=rates.effort_costing(spread(lambda plan: plan.documents), spread(lambda plan: plan.cost)),
            read_everything=rates.effort(Range.around(self._documents)),
            review_to_recall=plans[0].review_to_recall,
            reads_everything=plans[0].reads_everything,
        )

    def expected_plan(self, target: float) -> Plan:
        """Return the cheapest plan at the expected richness and AUC."""
        return self._cheapest(self._scenarios[0], check_target(target))

    def provable_recall(self, money: float) -> float | None:
        """Return the highest whole percentage that `money` is expected to reach and prove, if any."""
        if money >= self._reading_everything().cost:
            return 1.0
        percent = bisect_right(range(1, 100), money, key=lambda each: self.expected_plan(each / 100).cost)
        return percent / 100 or None

    def reachable_recall(self, money: float) -> float:
        """Return the recall expected if all of `money` goes to finding documents and none to proving it."""
        points = self._scenarios[0]
        costs = self._setup_cost + points.costs(np.zeros(1), self._rates)
        ranked = float(np.interp(money, costs, points.recall, left=0))
        unranked = min(money / self._rates.price() / self._documents, 1) * (1 - self._errors.miss_rate[0])
        return min(max(ranked, float(unranked), money / max(self._reading_everything().cost, 0.01)), 1)

    def _cheapest(self, points: StoppingPoints, target: float) -> Plan:
        """No point's cost falls as the target rises, so neither does the least of them."""
        sizes = self._sizes(points, target)
        costs = self._setup_cost + points.costs(sizes, self._rates)
        if not self._errs:
            # Where reviewers do not err, nothing is gained by reading more documents than there are.
            costs[self._sample + self._training + points.review + sizes > self._documents] = np.inf
        best = int(costs.argmin())
        if costs[best] >= (everything := self._reading_everything()).cost:
            return everything
        stages = (
            self._sample,
            self._training,
            int(points.review[best]),
            int(points.checks[best]),
            int(sizes[best]),
        )
        return Plan(*stages, float(points.recall[best]), round(float(costs[best]), 2))

    def _reading_everything(self) -> Plan:
        """It needs no sample, provided that those who read do not err."""
        cost = round(self._documents * self._rates.price(expert=self._errs), 2)
        return Plan(0, 0, self._documents, 0, 0, 1.0, cost, reads_everything=True)

    def _stopping_points(self, richness: float, auc: float) -> StoppingPoints:
        # Documents read beforehand are as rich as the corpus. Of the rest, a cut that takes a share s of the
        # relevant also takes a share Phi(Phi^-1(s) - d) of the others, where d = sqrt(2) Phi^-1(auc).
        setup = self._sample + self._training
        rest = self._documents - setup
        relevant = rest * richness * np.diff([_STOPS])
        others = rest * (1 - richness) * np.diff([ndtr(ndtri(_STOPS) - math.sqrt(2) * ndtri(auc))])
        queue = Queue(relevant + others, relevant, relevant * self._errors.miss_rate)
        curves = gain_curves(queue, setup * richness, self._errors, self._rates.expert_premium)
        found = curves.found[0]
        produced = found + curves.false_hits[0]
        return StoppingPoints(
            documents=self._documents,
            review=np.ceil(curves.reads[0] - curves.checks[0] - 1e-3).clip(0, rest),
            checks=curves.checks[0].round(),
            produced=produced,
            recall=found / found[-1],
            precision=found / produced.clip(1e-300),
        )


def _check_ranges(documents: int, richness: Range, auc: Range) -> None:
    for name, values in (("richness", richness), ("auc", auc)):
        for value in (values.expected, values.low, values.high):
            check_rate(name, value)
        if not values.low <= values.expected <= values.high:
            raise InvalidInput(f"{name} must lie between {name}_low and {name}_high.")
    if auc.low < 0.5:
        raise InvalidInput("auc must be at least 0.5, which is a ranking no better than chance.")
    if richness.expected * documents < 1:
        raise InvalidInput("richness: less than one document is relevant at this rate. Raise it.")
