"""What to read next on the way to a proof. Any choice is valid; this one aims at the lowest bill."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from labelplan.certification.proof.cost import bets_by_risk
from labelplan.certification.proof.limits import Floats, Mask
from labelplan.certification.proof.outlook import Outlook, Queue, latest_yield
from labelplan.certification.proof.position import Position
from labelplan.certification.proof.rounds import Assignment, RoundStratum

USUAL_PRICE = 3.0
"""Of a final label over a first-pass one, unless the proof has rates."""

# Chosen with `benchmarks/proof.py`.
_WORTH_OF_A_MISS = 1.5
"""The labels that finding a miss saves, over the audit's labels for each miss that the target allows."""
_CHECK_HURDLE = 3.0
_CHECKS_A_HIT = 2.5
"""The final labels that go on mending a first pass, for each of its hits."""
_FIRST_READS = 30
_FOLLOW_UP = 0.25
"""The ranked reads after a round that found a miss, over those that one miss is worth."""
_SMALLEST_BATCH = 10
_GROWTH = 0.15
_THIN_YIELD = 0.2
"""Below it, first-pass hits may be mostly false ones, and look like a steady yield."""
_RICH_YIELD = 0.3
"""Above it, many rejections are misses, which would teach the model to pass over their like."""
_EVIDENCE_A_ROUND = 1.0
_HEAD_START, _DECAY, _UNRANKED_SHARE = 0.1, 1.5, 0.15
"""Misses thin out as (depth + _HEAD_START * reads) ** -_DECAY, but for a share that may lie anywhere."""

_MAX_EXPOSURE = 1.0
# Multiples of it add up without rounding, so documents at one level stay in one stratum.
_EXPOSURE_UNIT = 2.0**-40


@dataclass(frozen=True)
class Step:
    """Serve the `size` of the `candidates` that are likeliest to be in error, or draw a round."""

    kind: Literal["read", "check", "confirm", "round"]
    candidates: Mask
    size: int = 0
    needs_final: bool = True


def next_step(outlook: Outlook, price: float, free: Mask) -> Step:
    """Read on while a label saves more than it costs. Only a round takes documents that are not `free`."""
    unread, rejected = outlook.unread, outlook.rejected
    readable, checkable = unread.waiting & free, rejected.waiting & free
    for_reading, for_checking = break_evens(outlook, price)
    reading = unread.rate * for_reading if readable.any() else 0
    checking = rejected.rate * for_checking if checkable.any() else 0
    is_final = is_cheaper_final(price, outlook.audit.share, unread.rate)

    if readable.any() and (len(unread.hits) < _FIRST_READS or not outlook.found):
        return Step("read", readable, _batch_size(unread, math.inf), needs_final=price <= 1)
    if readable.any() and _has_new_lead(outlook.position):
        return Step("read", readable, max(int(_FOLLOW_UP * for_reading), _SMALLEST_BATCH), is_final)
    if reading > 1 and (doubtful := _doubtful(outlook.position) & free).any():
        return Step("confirm", doubtful, int(doubtful.sum()))
    # The first checks wait until the reading has stopped, when the model knows most.
    if reading > (max(checking, 1) if len(rejected.hits) else 1):
        return Step("read", readable, _batch_size(unread, for_reading), is_final)
    if checking > 1:
        return Step("check", checkable, _batch_size(rejected, for_checking, 2 * _GROWTH))
    position = outlook.position
    if _lacks_precision(position) and (suspects := position.produced & position.open & free).any():
        return Step("confirm", suspects, max(int(_GROWTH * len(position.confirmed)), _SMALLEST_BATCH))
    return Step("round", position.open)


def break_evens(outlook: Outlook, price: float) -> tuple[float, float]:
    """How many ranked reads, and how many checks, it pays to spend on keeping one miss out of the rounds."""
    worth = _WORTH_OF_A_MISS * outlook.pile * outlook.audit.share / outlook.fewest_to_fail
    # A final label also takes its document out of the rounds.
    final_cost = 1 - min(outlook.audit.share, 0.9)
    read_cost = min(1 / price, final_cost) if outlook.position.read_by_first_pass else final_cost
    return worth / read_cost, worth / final_cost / _CHECK_HURDLE


def is_cheaper_final(price: float, share: float, rate: float) -> bool:
    """Whether documents with this yield cost less read once by the final reader than by the first pass.

    A first-pass rejection may be read again: in a check, or among the `share` that the rounds draw.
    """
    return 1 / price + min(1 - rate, share + _CHECKS_A_HIT * rate) >= 1


def _batch_size(queue: Queue, break_even: float, growth: float = _GROWTH) -> int:
    """A batch grows with the reading, but stays short of the dry stretch that would end it."""
    depth = len(queue.hits)
    size = min(growth * depth, max(break_even / 2, growth * depth / 3))
    return max(int(size), _SMALLEST_BATCH)


def _has_new_lead(position: Position) -> bool:
    """A miss that a round has found teaches the model, and often brings others like it to the top."""
    return bool(position.rounds and position.rounds[-1].unproduced.errors and not position.read_since_round)


def _doubtful(position: Position) -> Mask:
    """The latest first-pass codes that run against the yield of their stretch of the ranking."""
    latest = position.read[-max(_FIRST_READS, len(position.read) // 6) :]
    doubtful = np.zeros_like(position.produced)
    hits = position.produced[latest]
    doubtful[latest] = np.where(hits, hits.mean() < _THIN_YIELD, hits.mean() > _RICH_YIELD)
    return doubtful & position.open


def _lacks_precision(position: Position) -> bool:
    """Whether rounds show over half the false hits that the target allows, and checks still find them."""
    if position.target_precision is None or not position.rounds:
        return False
    allowed = 1 - position.target_precision
    overturned = ~position.produced[position.confirmed]
    return position.false_hit_rate > allowed / 2 and latest_yield(overturned) > allowed


def design_round(outlook: Outlook, scores: NDArray[np.floating]) -> tuple[list[RoundStratum], Assignment]:
    """The next round's strata. `scores` rank the documents by relevance, and are NaN where nothing does."""
    position = outlook.position
    rounds_left = math.ceil(outlook.fewest_to_fail * outlook.deficit / _EVIDENCE_A_ROUND) or 1
    exposure = (position.deficits / rounds_left).clip(max=_MAX_EXPOSURE)
    exposure = np.ceil(exposure / _EXPOSURE_UNIT) * _EXPOSURE_UNIT
    scores = np.nan_to_num(scores, nan=-np.inf)

    bets, bands = [outlook.produced_bet], np.zeros(len(scores), np.int64)
    for queue in (outlook.unread, outlook.rejected):
        if queue.size:
            band, shares = _bands(queue, scores[queue.waiting])
            bands[queue.waiting] = len(bets) + band
            risks = shares * outlook.pile * queue.misses / outlook.prior_misses
            bets += bets_by_risk(outlook.audit.bet, risks.clip(1e-9)).tolist()

    # The likeliest miss is drawn for certain, so that no round is empty.
    exposed = np.flatnonzero(exposure)
    certain = exposed[np.where(position.produced[exposed], -np.inf, scores[exposed]).argmax()]
    bands[certain] = len(bets)

    amounts = np.unique(exposure[exposed])
    keys = amounts.searchsorted(exposure[exposed]) * (len(bets) + 1) + bands[exposed]
    populations = np.bincount(keys)
    assignment = np.zeros(len(scores), np.int32)
    assignment[exposed] = (populations > 0).cumsum()[keys]
    strata = []
    for key in np.flatnonzero(populations).tolist():
        place, band_number = divmod(key, len(bets) + 1)
        amount, is_certain = float(amounts[place]), band_number == len(bets)
        stratum = RoundStratum(
            produced=bool(position.produced[certain]) if is_certain else band_number == 0,
            exposure=amount,
            chance=1 if is_certain else min(-math.expm1(-amount) / bets[band_number], 1),
            population=int(populations[key]),
        )
        strata.append(stratum)
    return strata, assignment


def _bands(queue: Queue, scores: NDArray[np.floating]) -> tuple[NDArray[np.int64], Floats]:
    """Bands that double in depth, and the share of the misses that one document of each band holds."""
    start = _HEAD_START * len(queue.hits) + _SMALLEST_BATCH
    depths = (start * (2.0 ** np.arange(1, 32) - 1)).astype(np.int64)
    # Equal scores share a band.
    edges = np.unique(np.sort(-scores)[depths[depths < queue.size]])
    band = edges.searchsorted(-scores, "right")
    sizes = np.bincount(band)
    left = (start + np.append(0, sizes.cumsum())) ** (1 - _DECAY)
    ranked = -np.diff(left) / (left[0] - left[-1]) / sizes.clip(1)
    return band, (1 - _UNRANKED_SHARE) * ranked + _UNRANKED_SHARE / queue.size
