"""A forecast of the labels that a proof still needs."""

import math
from typing import NamedTuple

import numpy as np

from labelplan.certification.proof.outlook import Outlook, Queue
from labelplan.certification.proof.policy import break_evens, is_cheaper_final

_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
# Chosen with `benchmarks/proof.py`, so that the range holds four times in five.
_LOW, _HIGH = 0.8, 1.2


class Remainder(NamedTuple):
    low: float
    expected: float
    high: float
    final_share: float


def remainder(outlook: Outlook, price: float) -> Remainder:
    position = outlook.position
    counts, chances = outlook.posterior
    scenarios = counts[chances.cumsum().searchsorted(_QUANTILES)]
    # Most of the reading that is left has a thin yield.
    is_first_pass = position.read_by_first_pass and not is_cheaper_final(price, outlook.audit.share, 0)
    reads, finals = np.array([_labels_if(outlook, price, each, is_first_pass) for each in scenarios]).T
    finals += -np.expm1(-position.deficits[position.produced] / outlook.produced_bet).sum()
    most = max(position.open.sum() + outlook.unread.size * position.read_by_first_pass, 1)
    totals = (reads + finals).clip(1, most)
    # While batches are rich, more is left to find than the outlook can tell, and that makes rounds cheaper.
    # So it is before the first hit.
    richness = (outlook.unread.rate if outlook.found else 1) if outlook.unread.size else 0
    low = max(_LOW * totals.min() / (1 + 4 * richness), 1)
    expected = max(totals.mean() / (1 + richness), 1)
    final_share = finals.sum() / max((reads + finals).sum(), 1) if is_first_pass else 1
    return Remainder(low, expected, min(_HIGH * totals.max(), most), float(final_share))


def _labels_if(outlook: Outlook, price: float, misses: float, is_first_pass: bool) -> tuple[float, float]:
    """The ranked reads, and the checks and drawn documents, if so many relevant ones are unproduced."""
    scale = misses / outlook.prior_misses
    for_reading, for_checking = break_evens(outlook, price)
    reads, found_by_reading = _worth_reading(outlook.unread, scale, for_reading)
    checks, found_by_checking = _worth_reading(outlook.rejected, scale, for_checking)
    found = found_by_reading + found_by_checking
    pile = outlook.pile - checks - (0 if is_first_pass else reads)
    return reads, checks + pile * outlook.audit_after(found, max(misses - found, 0)).share


def _worth_reading(queue: Queue, scale: float, break_even: float) -> tuple[float, float]:
    """How much more of the queue will be read, and found, if its yield falls with the square of the depth."""
    gain = queue.rate * break_even
    if gain <= 1 or not queue.size:
        return 0, 0
    misses = queue.misses * scale
    depth = max(misses / queue.rate * (math.sqrt(gain) - 1), break_even / 2 * (1 - 1 / gain))
    return min(depth, queue.size), misses * (1 - 1 / math.sqrt(gain))
