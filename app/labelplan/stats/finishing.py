"""The cost of finishing: every document found past the target shrinks the sample that proves it."""

from dataclasses import dataclass

import numpy as np

from labelplan.errors import InvalidInput
from labelplan.stats.certification import MAX_PLAN_SIZE
from labelplan.stats.effort import Rates
from labelplan.stats.inputs import check_rate
from labelplan.stats.totals import Floats
from labelplan.stats.two_sided import DEFAULT_PRECISION, approximate_sizes


def check_target(target: float) -> float:
    check_rate("target_recall", target)
    if target < 0.01:
        raise InvalidInput("A recall target must be at least 0.01; 80% is 0.8.")
    return target


@dataclass(frozen=True, slots=True)
class StoppingPoints:
    """Points at which a review of `documents` could stop. Arguments are trusted.

    After `review[i]` more first reads and `checks[i]` second looks, `produced[i]` documents are coded
    relevant, with this `recall` and `precision`.
    """

    documents: int
    review: Floats
    checks: Floats
    produced: Floats
    recall: Floats
    precision: Floats

    def costs(self, sample: Floats, rates: Rates) -> Floats:
        """Return the cost of reaching each point and reading its `sample`."""
        return self.review * rates.price() + (self.checks + sample) * rates.price(expert=True)


def validation_sizes(
    points: StoppingPoints,
    target: float,
    a: float,
    power: float,
    *,
    best_precision: float = DEFAULT_PRECISION,
) -> Floats:
    """Return the default validation's size at each point; infinite where it is not expected to pass."""
    produced = points.produced.clip(1, points.documents).round()
    # A validation does not count on a production's being spotless.
    precision = points.precision.clip(1e-9, best_precision)
    recall = points.recall.clip(1e-9)
    sizes = np.add(
        *approximate_sizes(produced, points.documents - produced, target, recall, precision, a, power)
    )
    return np.where((recall > target) & (sizes <= MAX_PLAN_SIZE), sizes, np.inf)
