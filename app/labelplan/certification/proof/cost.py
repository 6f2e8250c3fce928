"""How many labels the random rounds are expected to take, and the bet that makes it fewest."""

import math
from typing import NamedTuple

import numpy as np

from labelplan.certification.proof.limits import Floats

Numbers = Floats | float

MAX_BET = 0.98
"""One error then costs 3.9, more than the whole allowance of 3.0 at 95% confidence."""
USUAL_FALSE_HIT_RATE = 0.03
"""Among produced documents with a first-pass label, until rounds show otherwise."""

_BETS = np.linspace(0.04, MAX_BET, 48)
# Rounds that draw a share 1 - exp(-depth) of the pile expose what is left of it by bet * depth.
_DEPTHS = np.append(0, np.geomspace(1e-6, 12, 120))
_SHARES = -np.expm1(-_DEPTHS)
# A miss that the rounds find has, on average, this exposure for each unit of the bet.
_EXPOSURE_WHEN_FOUND = _SHARES - _DEPTHS * np.exp(-_DEPTHS)


class Audit(NamedTuple):
    share: float
    """Of the pile, to be drawn."""
    bet: float


def fewest_to_fail(found: Numbers, target: float) -> Floats:
    """The fewest missed documents that put recall under the target."""
    return np.asarray(np.floor(found * (1 - target) / target + 1e-9) + 1)


def produced_ratio(target: float, false_hit_rate: float) -> float:
    """The exposure of a produced document over that of an unproduced one.

    A false hit lowers the misses that it takes to fail by (1 - target) / target, so it needs that at least.
    More firms up precision and the limits of earlier codings, and is cheap while false hits are few.
    It never rises above its first value, or a new volume would reopen the old production too.
    """
    return (1 - target) / target * (1 + min(USUAL_FALSE_HIT_RATE / false_hit_rate, 1))


def cheapest_audit(found: float, misses: float, target: float, needed: float, level: float = 0) -> Audit:
    """The rounds that are expected to add `needed` to the sum, on a pile that has the exposure `level`."""
    share, bet = _cheapest_audits(np.array([found]), np.array([misses]), target, needed, level)
    return Audit(float(share[0]), float(bet[0]))


def _cheapest_audits(
    found: Floats, misses: Floats, target: float, needed: float, level: float
) -> tuple[Floats, Floats]:
    """The evidence grows by `fewest_to_fail` times the exposure, and each miss found raises that number.

    At each depth it is bet * slope + found_later * ln(1 - bet), which is highest at 1 - found_later / slope.
    """
    odds = (1 - target) / target
    found_later = np.outer(misses, _SHARES)
    slope = np.outer(fewest_to_fail(found, target), _DEPTHS)
    slope += np.outer(misses, odds * _SHARES * _DEPTHS + _EXPOSURE_WHEN_FOUND)
    bets = (1 - found_later / (slope + 1e-300)).clip(_BETS[0], MAX_BET)
    gains = bets * slope + found_later * (np.log(1 - bets) + level * (1 + odds))
    best = np.maximum.accumulate(gains, axis=1)
    rows = np.arange(len(found))
    depth = (best < needed).sum(axis=1).clip(1, len(_DEPTHS) - 1)
    before, after = best[rows, depth - 1], best[rows, depth]
    part = ((needed - before) / (after - before + 1e-200)).clip(0, 1)
    return _SHARES[depth - 1] + part * np.diff(_SHARES)[depth - 1], bets[rows, depth]


def audit_labels(
    pile: Numbers, found: Numbers, misses: Numbers, target_recall: float, confidence: float = 0.95
) -> Floats:
    """The expected final labels of a whole proof's rounds, for one review or for arrays of them.

    `pile` documents have no final label, and `misses` of them are relevant but not among the `found`.
    """
    share, _ = _cheapest_audits(*np.atleast_1d(found, misses), target_recall, -math.log1p(-confidence), 0)
    return np.where(pile < fewest_to_fail(found, target_recall), 0, pile * share.reshape(np.shape(found)))


def bets_by_risk(bet: float, risks: Floats) -> Floats:
    """The best bets on documents whose chances of error are `risks` times those for which `bet` is best.

    A unit of exposure costs 1 / bet labels, and its expected penalty is the chance of error times
    -ln(1 - bet) / bet. Their weighted sum is least where the risk is 1 / (bet / (1 - bet) + ln(1 - bet)).
    """
    safety = _BETS / (1 - _BETS) + np.log1p(-_BETS)
    return np.interp(np.interp(bet, _BETS, safety) / risks, safety, _BETS)
