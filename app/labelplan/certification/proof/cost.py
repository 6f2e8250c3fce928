"""How many labels the random rounds are expected to take, and the bet that makes it fewest."""

import math
from typing import NamedTuple

import numpy as np

from labelplan.certification.proof.limits import Floats

MAX_BET = 0.98
"""One error then costs 3.9, more than the whole allowance of 3.0 at 95% confidence."""
PRODUCED_BET = 0.5
"""A production is small, so a cautious bet on it costs few labels."""
PRODUCED_MARGIN = 1.2
"""Produced documents get this much more exposure than would just balance that of the others."""

_BETS = np.linspace(0.04, MAX_BET, 48)[:, None]
# Rounds that draw a share 1 - exp(-depth) of the pile expose what is left of it by bet * depth.
_DEPTHS = np.append(0, np.geomspace(1e-6, 12, 120))
_SHARES = -np.expm1(-_DEPTHS)
_LEVELS = _BETS * _DEPTHS
# What one miss is expected to add: the exposure that it has when it is found, less its penalty.
_NET_OF_A_MISS = _BETS * (_SHARES - _DEPTHS * np.exp(-_DEPTHS)) + _SHARES * np.log1p(-_BETS)


class Audit(NamedTuple):
    share: float
    """Of the pile, to be drawn."""
    bet: float


def fewest_to_fail(found: float, target: float) -> int:
    """The fewest missed documents that put recall under the target."""
    return math.floor(found * (1 - target) / target + 1e-9) + 1


def cheapest_audit(found: float, misses: float, target: float, needed: float, level: float = 0) -> Audit:
    """The rounds that are expected to add `needed` to the sum, on a pile that has the exposure `level`.

    The evidence grows by `fewest_to_fail` times the exposure, and each miss that is found raises that number.
    """
    odds, found_later = (1 - target) / target, misses * _SHARES
    gains = (fewest_to_fail(found, target) + odds * found_later) * _LEVELS + misses * _NET_OF_A_MISS
    best = np.maximum.accumulate(gains.max(0) + level * (1 + odds) * found_later)
    depth = min(int(best.searchsorted(needed)), len(best) - 1)
    return Audit(float(np.interp(needed, best, _SHARES, right=1)), float(_BETS[gains[:, depth].argmax(), 0]))


def audit_labels(
    pile: float,
    found: float,
    misses: float,
    target_recall: float,
    confidence: float = 0.95,
    *,
    unchecked: float = 0,
) -> float:
    """The expected final labels of a whole proof's rounds.

    `pile` and `unchecked` are the unproduced and the produced documents that have no final label.
    `found` is all that are produced, and `misses` the relevant ones in the pile.
    """
    if not unchecked and pile < fewest_to_fail(found, target_recall):
        return 0.0
    share, bet = cheapest_audit(found, misses, target_recall, -math.log1p(-confidence))
    relative_depth = PRODUCED_MARGIN * (1 - target_recall) / target_recall * bet / PRODUCED_BET
    return float(pile * share + unchecked * (1 - (1 - share) ** relative_depth))


def bets_by_risk(bet: float, risks: Floats) -> Floats:
    """The best bets on documents whose chances of error are `risks` times those for which `bet` is best.

    A unit of exposure costs 1 / bet labels, and its expected penalty is the chance of error times
    -ln(1 - bet) / bet. Their weighted sum is least where the risk is 1 / (bet / (1 - bet) + ln(1 - bet)).
    """
    bets = _BETS[:, 0]
    safety = bets / (1 - bets) + np.log1p(-bets)
    return np.interp(np.interp(bet, bets, safety) / risks, safety, bets)
