"""What a review will cost before it starts, and what a fixed budget buys."""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import ndtr, ndtri

from labelplan.errors import InvalidInput
from labelplan.stats.certification import MAX_PLAN_SIZE, check_power
from labelplan.stats.effort import Effort, Range, Rates
from labelplan.stats.finishing import Finish, StoppingPoints, check_target
from labelplan.stats.inputs import check_count, check_rate, tail_level
from labelplan.stats.search import last_holding
from labelplan.stats.sizes import sample_size

USUAL_AUC = Range(0.9, 0.97, 0.995)

# The shares of the remaining relevant documents at which a review might stop.
_STOPS = np.concatenate([[0], ndtr(np.linspace(-2, 3.6, 71)), [1]])


@dataclass(frozen=True, slots=True)
class Budget:
    """`review_to_recall` is past the target, as far as makes review and validation cheapest together."""

    richness_sample: Effort
    training: Effort
    review: Effort
    validation: Effort
    total: Effort
    read_everything: Effort
    review_to_recall: float
    max_hits: int
    power: float


class Matter:
    """A corpus before review. `richness` is the share of it that is relevant; `auc` how well it will rank.

    Relevant and other documents are taken to have normal scores of equal spread (the binormal model).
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
    ) -> None:
        check_count("documents", documents, least=1)
        check_count("training_size", training_size)
        check_power(power)
        for name, values in (("richness", richness), ("auc", auc)):
            for value in (values.expected, values.low, values.high):
                check_rate(name, value)
            if not values.low <= values.expected <= values.high:
                raise InvalidInput(f"{name} must lie between {name}_low and {name}_high.")
        if auc.low < 0.5:
            raise InvalidInput("auc must be at least 0.5, which is a ranking no better than chance.")
        if richness.expected * documents < 1:
            raise InvalidInput("At this richness, less than one document is relevant. Raise richness.")
        self.documents, self.rates = documents, rates
        self.richness_sample = 0
        if richness_margin is not None:
            nearest_half = min(max(0.5, richness.low), richness.high)
            self.richness_sample = sample_size(
                richness_margin, documents, confidence=confidence, prevalence=nearest_half
            )
        self.training = min(training_size, documents - self.richness_sample)
        self.setup_cost = (self.richness_sample + self.training) * rates.price(expert=True)
        corners = product({richness.low, richness.high}, {auc.low, auc.high})
        self._outlooks = [
            self._outlook(share, quality, tail_level(confidence), power)
            for share, quality in [(richness.expected, auc.expected), *corners]
        ]

    def budget(self, target: float) -> Budget:
        """Every stage of a review that proves `target`, beside reading everything."""
        check_target(target)
        finishes = [finish for outlook in self._outlooks if (finish := outlook.cheapest(target))]
        if len(finishes) < len(self._outlooks):
            raise InvalidInput(
                f"Proving target_recall {target:g} at this richness would take a sample of more than "
                f"{MAX_PLAN_SIZE:,} documents. Lower target_recall or confidence."
            )

        def spread(values: list[float]) -> Range:
            return Range.around(values[0], values)

        rates, setup = self.rates, self.richness_sample + self.training
        return Budget(
            richness_sample=rates.effort(Range.around(self.richness_sample), expert=True),
            training=rates.effort(Range.around(self.training), expert=True),
            review=rates.effort(spread([finish.review for finish in finishes])),
            validation=rates.effort(spread([finish.plan.size for finish in finishes]), expert=True),
            total=rates.effort_costing(
                spread([setup + finish.review + finish.plan.size for finish in finishes]),
                spread([self.setup_cost + finish.cost for finish in finishes]),
            ),
            read_everything=rates.effort(Range.around(self.documents)),
            review_to_recall=finishes[0].expected_recall,
            max_hits=finishes[0].plan.max_hits,
            power=finishes[0].plan.power,
        )

    def expected_finish(self, target: float) -> Finish | None:
        """Review and validation at the expected richness and AUC. Its cost leaves out `setup_cost`."""
        check_target(target)
        return self._outlooks[0].cheapest(target)

    def provable_recall(self, money: float) -> float | None:
        """The highest whole percentage that `money` is expected to review to and prove; None if none."""

        def left_over(percent: int) -> float:
            finish = self.expected_finish(percent / 100)
            return money - self.setup_cost - finish.cost if finish else -math.inf

        def roughly(percent: int) -> float:
            return money - self.setup_cost - float(self._outlooks[0].approximate_costs(percent / 100).min())

        return last_holding(left_over, 0, 99, last_holding(roughly, 0, 99, 75, 10)) / 100 or None

    def reachable_recall(self, money: float) -> float:
        """The recall expected if all of `money` goes to finding documents and none to proving it."""
        outlook = self._outlooks[0]
        if money < self.setup_cost:
            return max(money, 0) / self.rates.price(expert=True) / self.documents
        found = np.interp((money - self.setup_cost) / self.rates.price(), outlook.review, outlook.found)
        return float(found / outlook.found[-1])

    def _outlook(self, richness: float, auc: float, a: float, power: float) -> StoppingPoints:
        # Documents read beforehand are as rich as the corpus. Of the rest, a cut that takes a share s of the
        # relevant also takes a share Phi(Phi^-1(s) - d) of the others, where d = sqrt(2) Phi^-1(auc).
        rest = self.documents - self.richness_sample - self.training
        others = ndtr(ndtri(_STOPS) - math.sqrt(2) * ndtri(auc))
        review = rest * (richness * _STOPS + (1 - richness) * others)
        found = richness * (self.documents - rest + rest * _STOPS)
        return StoppingPoints(self.documents, review, found, found[-1] - found, self.rates, a, power)
