"""A forecast of the labels that a proof still needs."""

import math
from typing import NamedTuple

import numpy as np

from labelplan.certification.proof.outlook import Outlook, Queue
from labelplan.certification.proof.policy import break_evens

_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
# Chosen with `benchmarks/proof_tuning.py`, so that the range holds four times in five.
_READING_RANGE = (0.5, 1.6)
_AUDIT_RANGE = (0.8, 1.7)


class Remainder(NamedTuple):
    low: float
    expected: float
    high: float
    final_share: float


def remainder(outlook: Outlook, price: float) -> Remainder:
    position = outlook.position
    counts, chances = outlook.posterior
    scenarios = counts[chances.cumsum().searchsorted(_QUANTILES)]
    reads, finals = np.array([_labels_if(outlook, price, misses) for misses in scenarios]).T
    finals += -np.expm1(-position.deficits[position.produced] / outlook.produced_bet).sum()
    most = max(position.open.sum() + outlook.unread.size * position.read_by_first_pass, 1)
    totals = (reads + finals).clip(1, most)
    low, high = _AUDIT_RANGE if position.rounds else _READING_RANGE
    final_share = finals.sum() / max((reads + finals).sum(), 1) if position.read_by_first_pass else 1
    return Remainder(
        max(totals.min() * low, 1), totals.mean(), min(totals.max() * high, most), float(final_share)
    )


def _labels_if(outlook: Outlook, price: float, misses: float) -> tuple[float, float]:
    """The ranked reads, and the checks and drawn documents, if so many relevant ones are unproduced."""
    scale = misses / outlook.prior_misses
    for_reading, for_checking = break_evens(outlook, price)
    reads, found_by_reading = _worth_reading(outlook.unread, scale, for_reading)
    checks, found_by_checking = _worth_reading(outlook.rejected, scale, for_checking)
    found = found_by_reading + found_by_checking
    pile = outlook.pile - checks - (0 if outlook.position.read_by_first_pass else reads)
    return reads, checks + pile * outlook.audit_after(found, max(misses - found, 0)).share


def _worth_reading(queue: Queue, scale: float, break_even: float) -> tuple[float, float]:
    """How much more of the queue will be read, and found, if its yield falls with the square of the depth."""
    gain = queue.rate * break_even
    if gain <= 1 or not queue.size:
        return 0, 0
    misses = queue.misses * scale
    depth = max(misses / queue.rate * (math.sqrt(gain) - 1), break_even / 2 * (1 - 1 / gain))
    return min(depth, queue.size), misses * (1 - 1 / math.sqrt(gain))
