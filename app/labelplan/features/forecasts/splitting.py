"""The cheapest split between reviewing further, checking and validating."""

from dataclasses import replace

import numpy as np

from labelplan.features.forecasts.schemas import Finishing, ForecastRequest, Split
from labelplan.stats import confidence_per_attempt
from labelplan.stats.finishing import StoppingPoints, validation_sizes
from labelplan.stats.gain_curves import GainCurves
from labelplan.stats.inputs import tail_level
from labelplan.stats.totals import Floats

# A sample sized for the median recall would fail too often, so plans assume the lower quartile.
_CAUTION = 0.25
_STOPS, _OPTIONS, _SMALLEST_BATCH = 300, 12, 10
# Reviewing further must save this share of the cost of validating now to be worth another round.
_WORTH_A_ROUND = 0.05
_POWERS = (np.arange(25) + 0.5) / 25


class Splitter:
    def __init__(self, curves: GainCurves, documents: int, unread: int, request: ForecastRequest) -> None:
        self._rates, self._power = request.rates(), request.power
        self._a = tail_level(confidence_per_attempt(request.confidence, request.attempts))
        most = np.ceil(curves.reads[:, -1].max() - 1e-6)
        steps = np.geomspace(1, max(most / _SMALLEST_BATCH, 1), _STOPS).round() * _SMALLEST_BATCH
        reads = np.unique(np.minimum([0, *steps, most], most))
        later = curves.after(reads)
        # Reading on is advised only for documents that it is expected to find. It also narrows the range,
        # but a dry batch need not narrow it as foretold, and the stopping point would then recede.
        finds = np.floor(np.median(later.found - later.found[:, :1], axis=0) + 1e-6)
        later = curves.after(reads[(reads == 0) | (finds > 0)])
        produced = later.found + later.false_hits
        checks = np.median(later.checks, axis=0).round()
        self._recalls = later.found / curves.relevant[:, None]
        self._points = StoppingPoints(
            documents=documents,
            review=np.median(later.reads - later.checks, axis=0).round().clip(0, unread),
            checks=np.where(2 * checks < _SMALLEST_BATCH, 0, checks),
            produced=np.median(produced, axis=0),
            recall=np.quantile(self._recalls, _CAUTION, axis=0),
            precision=np.quantile(later.found / produced.clip(1), _CAUTION, axis=0),
        )
        self.planning_recall = float(self._points.recall[0])

    def split(self, target: float) -> Split:
        """Offer stopping now, and points on both sides of the best, up to twice its cost."""
        points = self._points
        sizes = validation_sizes(points, target, self._a, self._power)
        costs = points.costs(sizes, self._rates)
        if np.isinf(costs).all():
            return Split(cheapest=None, options=[])
        best = 0 if costs[0] * (1 - _WORTH_A_ROUND) <= costs.min() else int(costs.argmin())
        reads = points.review + points.checks
        near = reads[costs <= 2 * costs.min()]
        spaced = np.abs(reads[:, None] - np.linspace(near.min(), near.max(), _OPTIONS)).argmin(axis=0)
        shown = [index for index in sorted({0, best, *spaced.tolist()}) if np.isfinite(costs[index])]
        chances = self._chances_of_passing(shown, sizes[shown], target)
        options = {
            index: Finishing(
                review=points.review[index],
                check=points.checks[index],
                expected_recall=np.median(self._recalls[:, index]),
                validation=sizes[index],
                chance_of_passing=chance,
                review_cost=round(points.review[index] * self._rates.price(), 2),
                check_cost=round(points.checks[index] * self._rates.price(expert=True), 2),
                validation_cost=round(sizes[index] * self._rates.price(expert=True), 2),
                cost=round(costs[index], 2),
            )
            for index, chance in zip(shown, chances, strict=True)
        }
        return Split(cheapest=options[best], options=list(options.values()))

    def _chances_of_passing(self, shown: list[int], sizes: Floats, target: float) -> Floats:
        """In each draw, the chance is the highest power that a sample of this size has."""
        points = self._points
        drawn = replace(
            points,
            produced=points.produced[shown],
            recall=self._recalls[:, shown],
            precision=points.precision[shown],
        )
        enough = [
            validation_sizes(drawn, target, self._a, power, best_precision=1) <= sizes for power in _POWERS
        ]
        chances: Floats = np.mean(enough, axis=(0, 1))
        return chances
