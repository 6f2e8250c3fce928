"""The cheapest split between reviewing further and validating."""

import numpy as np

from labelplan.features.forecasts.schemas import Finishing, ForecastRequest, Split
from labelplan.stats import confidence_per_attempt, hypergeometric
from labelplan.stats.finishing import Finish, StoppingPoints
from labelplan.stats.gain_curves import GainCurves
from labelplan.stats.inputs import tail_level

# A sample sized for the median recall would fail too often, so plans assume the lower quartile.
_CAUTION = 0.25
_STOPS, _OPTIONS, _SMALLEST_BATCH = 300, 12, 10
# Reviewing further must save this share of the cost of validating now to be worth another round.
_WORTH_A_ROUND = 0.05


class Splitter:
    def __init__(self, curves: GainCurves, documents: int, unread: int, request: ForecastRequest) -> None:
        self._curves = curves
        steps = np.geomspace(1, max(unread / _SMALLEST_BATCH, 1), _STOPS).round() * _SMALLEST_BATCH
        reads = np.unique(np.minimum([0, *steps, unread], unread)).astype(float)
        found = curves.found_after(reads)
        recall = np.quantile(found / curves.relevant[:, None], _CAUTION, axis=0)
        self.planning_recall = float(recall[0])
        usual = np.median(found, axis=0)
        a = tail_level(confidence_per_attempt(request.confidence, request.attempts))
        self._outlook = StoppingPoints(
            documents, reads, usual, usual / recall - usual, request.rates(), a, request.power
        )

    def cheapest(self, target: float) -> Finishing | None:
        best = _cheapest(self._options(target))
        return self._described(best) if best else None

    def split(self, target: float) -> Split:
        options = self._options(target)
        best = _cheapest(options)
        return Split(
            cheapest=self._described(best) if best else None,
            options=[self._described(option) for option in options],
        )

    def _options(self, target: float) -> list[Finish]:
        """Stopping now, and at places on both sides of the best, up to twice its cost."""
        outlook = self._outlook
        costs = outlook.approximate_costs(target)
        near = np.flatnonzero(costs <= 2 * costs.min())
        first, last = outlook.review[near[[0, -1]]].tolist()
        spaced = np.searchsorted(outlook.review, np.linspace(first, last, _OPTIONS)).tolist()
        indices = np.clip([0, *spaced, *(costs.argmin() + np.arange(-2, 3))], 0, len(costs) - 1)
        return [
            finish for index in np.unique(indices).tolist() if (finish := outlook.finish_at(index, target))
        ]

    def _described(self, finish: Finish) -> Finishing:
        curves, rates, size = self._curves, self._outlook.rates, finish.plan.size
        recalls = curves.found_after(np.array([float(finish.review)]))[:, 0] / curves.relevant
        # The sample will be sized for what has been found by then, so only the recall is in doubt.
        pile = self._outlook.documents - finish.found
        missed, times = np.unique(
            (finish.found / recalls - finish.found).round().clip(0, pile), return_counts=True
        )
        chances = [
            hypergeometric.cdf(finish.plan.max_hits, pile, int(each), size) if size else 1 for each in missed
        ]
        return Finishing(
            review=finish.review,
            expected_recall=float(np.median(recalls)),
            validation=size,
            max_hits=finish.plan.max_hits,
            chance_of_passing=float(np.average(chances, weights=times)),
            review_cost=round(finish.review * rates.price(), 2),
            validation_cost=round(size * rates.price(expert=True), 2),
            cost=round(finish.cost, 2),
        )


def _cheapest(options: list[Finish]) -> Finish | None:
    return min(options, key=lambda each: each.cost * (1 if each.review else 1 - _WORTH_A_ROUND), default=None)
