"""Whether more training labels pay: the inverse power law error = c + b n^(-gamma), fitted and extended."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from labelplan.errors import InvalidInput
from labelplan.stats.inputs import check_count, check_rate, tail_level
from labelplan.stats.lift import Estimate
from labelplan.stats.totals import Floats

Verdict = Literal["more_labels_help", "plateau", "high_bias"]

_EXPONENTS = np.linspace(0.05, 2, 196)
_FARTHEST = 10**9
_SCORES_MEET_WITHIN = 0.02
# A few points can fit perfectly by luck, so two imagined residuals of this size join the real ones.
_USUAL_NOISE = 0.005


@dataclass(frozen=True, slots=True)
class CurvePoint:
    """A validation `score` (higher is better) after training on `size` labels."""

    size: int
    score: float
    training_score: float | None = None

    def __post_init__(self) -> None:
        check_count("size", self.size, least=1)
        check_rate("score", self.score, zero=True, one=True)
        check_rate("training_score", self.training_score or 0, zero=True, one=True)


@dataclass(frozen=True, slots=True)
class SizeNeeded:
    """None means out of reach: for the best fit, the most hopeful curve, and the least hopeful one."""

    estimate: int | None
    low: int | None
    high: int | None


@dataclass(frozen=True, slots=True)
class LearningCurve:
    """score(n) = ceiling - scale * n^(-exponent). Ranges span the curves that fit nearly as well."""

    ceiling: Estimate
    scale: float
    exponent: float
    size: int
    score: float
    gain_next_100: Estimate
    gain_from_doubling: Estimate
    size_needed: SizeNeeded | None
    verdict: Verdict


def learning_curve(
    points: Sequence[CurvePoint],
    target: float | None = None,
    *,
    min_gain: float = 0.01,
    confidence: float = 0.95,
) -> LearningCurve:
    """More labels help if doubling them would add at least `min_gain` to the score."""
    if len({point.size for point in points}) < 3:
        raise InvalidInput(
            "points: these must hold at least 3 different sizes; 5 or more give a usable range."
        )
    if target is not None:
        check_rate("target", target, one=True)
    check_rate("min_gain", min_gain)
    sizes, errors = np.array([(point.size, 1 - point.score) for point in points]).T
    size = int(sizes.max())
    # With n in units of the largest size, b is the error that more labels could still remove.
    c, b, gamma = _plausible_curves(sizes / size, errors, tail_level(confidence, "two"))

    def spread(values: Floats) -> Estimate:
        clipped = np.clip(values, 0, 1)
        return Estimate(float(clipped[0]), float(clipped.min()), float(clipped.max()))

    score, doubling = min(max(float(1 - c[0] - b[0]), 0.0), 1.0), spread(b * (1 - 2.0**-gamma))
    verdict: Verdict = "more_labels_help" if doubling.estimate >= min_gain else "plateau"
    training = [p.training_score for p in points if p.size == size and p.training_score is not None]
    if training and target is not None and np.mean(training) < min(target, score + _SCORES_MEET_WITHIN):
        verdict = "high_bias" if score < target else verdict
    return LearningCurve(
        ceiling=spread(1 - c),
        scale=float(b[0] * size ** gamma[0]),
        exponent=float(gamma[0]),
        size=size,
        score=score,
        gain_next_100=spread(b * (1 - (1 + 100 / size) ** -gamma)),
        gain_from_doubling=doubling,
        size_needed=None if target is None else _size_needed(1 - target - c, b, gamma, size),
        verdict=verdict,
    )


def _plausible_curves(n: Floats, error: Floats, a: float) -> tuple[Floats, Floats, Floats]:
    """(c, b, gamma), c and b not negative: the least-squares fit first, then the rim of its profile region.

    For a fixed gamma the model is a straight line in z = n^(-gamma), so all is in closed form.
    """
    z, count = n ** -_EXPONENTS[:, None], len(n)
    z_mean, mean = z.mean(axis=1, keepdims=True), float(error.mean())
    z_spread = ((z - z_mean) ** 2).sum(axis=1, keepdims=True)
    zz, ze = (z**2).sum(axis=1, keepdims=True), (z @ error)[:, None]

    def fit(c: Floats) -> tuple[Floats, Floats]:
        """The best b for each c, and its sum of squared residuals."""
        cross = ze - c * z_mean * count
        b = np.maximum(cross / zz, 0)
        return b, np.maximum(count * (float(error.var()) + (mean - c) ** 2) - b * cross, 0)

    free_c = mean - ((z - z_mean) @ error)[:, None] / z_spread * z_mean
    best_c = np.clip(free_c, 0, mean)
    best_b, squares = fit(best_c)
    best, freedom = int(squares.argmin()), count - 1
    allowance = float(stdtrit(freedom, a)) ** 2 * (float(squares.min()) + 2 * _USUAL_NOISE**2) / freedom
    c = np.clip(best_c + np.linspace(-1, 1, 21) * np.sqrt(allowance * zz / (count * z_spread)), 0, 1)
    b, worse = fit(c)
    room = float(squares.min()) + allowance - worse
    inside = room >= 0
    reach = np.sqrt(np.maximum(room, 0) / zz)[inside]
    gamma = np.broadcast_to(_EXPONENTS[:, None], c.shape)[inside]
    return (
        np.concatenate([best_c[best], c[inside], c[inside]]),
        np.concatenate([best_b[best], np.maximum(b[inside] - reach, 0), b[inside] + reach]),
        np.concatenate([[_EXPONENTS[best]], gamma, gamma]),
    )


def _size_needed(room: Floats, b: Floats, gamma: Floats, size: int) -> SizeNeeded:
    """Solve b (n / size)^(-gamma) = room, the error that the target leaves above each curve's floor."""
    logs = math.log(size) + (np.log(np.maximum(b, 1e-300)) - np.log(np.maximum(room, 1e-300))) / gamma
    logs[room <= 0] = np.inf
    estimate, low, high = (
        max(math.ceil(math.exp(value) - 1e-6), 1) if value < math.log(_FARTHEST) else None
        for value in (logs[0], logs.min(), logs.max())
    )
    return SizeNeeded(estimate, low, high)
