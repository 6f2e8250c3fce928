"""Sizes for a sample of both the production and the discard pile, by the normal approximation.

They are a starting point and a price, and bear on no bound. Arguments are trusted, and may be arrays.
"""

import numpy as np
from scipy.special import ndtri

from labelplan.stats.totals import Floats

Numbers = Floats | float

DEFAULT_PRECISION = 0.9
# A production that is worse than expected should still be measured well, so it gets a tenth at least.
_LEAST_SHARE, _MOST_SHARE = 0.1, 0.9


def produced_share(produced: Numbers, discarded: Numbers, target: Numbers, precision: Numbers) -> Floats:
    """Return the share of the sample that goes to the production, by Neyman's rule at the target."""
    own = _production_spread(produced, target, precision)
    pile = _pile_spread(discarded, produced * precision, target)
    return np.asarray(np.clip(own / (own + pile), _LEAST_SHARE, _MOST_SHARE))


def approximate_sizes(
    produced: Numbers,
    discarded: Numbers,
    target: Numbers,
    expected_recall: Numbers,
    expected_precision: Numbers,
    a: float,
    power: float,
) -> tuple[Floats, Floats]:
    """Return the sizes for the production and the pile. Where the target is not exceeded, they are all."""
    found = produced * expected_precision
    z_test, z_power = -float(ndtri(a)), float(ndtri(power))
    z = max(z_test + z_power, 0.1)
    own = _production_spread(produced, target, expected_precision)
    at_target = _pile_spread(discarded, found, target)
    expected = _pile_spread(discarded, found, expected_recall)
    pile = (z_test * at_target + z_power * expected) / z
    # The missed documents that the review has to spare, and so the variance that their estimate may have.
    spare = np.maximum(found * (1 / target - 1 / expected_recall), 1e-9)
    variance = (spare / z) ** 2 + own**2 / np.maximum(produced, 1) + pile**2 / np.maximum(discarded, 1)
    share = produced_share(produced, discarded, target, expected_precision)
    size = (own**2 / share + pile**2 / (1 - share)) / variance
    return np.minimum(np.ceil(size * share), produced), np.minimum(np.ceil(size * (1 - share)), discarded)


def _production_spread(produced: Numbers, target: Numbers, precision: Numbers) -> Floats:
    """Return N S of the production, counted in the missed documents that a found one makes up for."""
    variance = np.maximum(precision * (1 - precision), 0.01)
    return np.asarray(np.maximum(produced, 1) * np.sqrt(variance) * (1 - target) / target)


def _pile_spread(discarded: Numbers, found: Numbers, recall: Numbers) -> Floats:
    """Return N S of the discard pile at this recall."""
    missed = np.minimum(found * (1 - recall) / recall, discarded)
    return np.asarray(np.sqrt(missed * (discarded - missed)))
