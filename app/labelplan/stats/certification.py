"""The elusion sample that can prove a recall target: its size, and the most hits it may hold."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from labelplan.errors import InvalidInput
from labelplan.stats import hypergeometric
from labelplan.stats.inputs import as_written, check_count, check_rate, tail_level
from labelplan.stats.search import last_holding

MAX_PLAN_SIZE = 1_000_000
# Reached only when K1 is a hair under K0, with confidence and power both near one half.
_MAX_STEPS = 2_000


@dataclass(frozen=True, slots=True)
class RecallPlan:
    """Sample `size` discarded documents and pass with at most `max_hits` relevant.

    `power` is the chance of passing with `expected_missed` relevant documents in the pile, `false_pass` the
    chance with `failing_missed`, the fewest that put recall under the target. Size 0 means that the pile is
    too small to hold that many.
    """

    size: int
    max_hits: int
    power: float
    false_pass: float
    expected_missed: int
    failing_missed: int


def failing_missed(found: int, target: float) -> int:
    """K0 = floor(found (1 - t) / t) + 1: the fewest missed documents that put recall under the target."""
    check_count("found", found)
    check_rate("target", target)
    t = as_written(target)
    return math.floor(found * (1 - t) / t) + 1


def recall_plan(
    found: int,
    discarded: int,
    target: float,
    expected_recall: float,
    *,
    power: float = 0.8,
    confidence: float = 0.95,
) -> RecallPlan:
    """The smallest simple random sample of the discard pile that passes with a chance of at least `power`."""
    check_count("found", found, least=1)
    check_count("discarded", discarded)
    check_rate("expected_recall", expected_recall, one=True)
    check_power(power)
    a, K0, expected = tail_level(confidence), failing_missed(found, target), as_written(expected_recall)
    K1 = min(round(found * (1 - expected) / expected), K0 - 1, discarded)
    if discarded < K0:
        return RecallPlan(0, 0, 1.0, 0.0, K1, min(K0, discarded + 1))
    if expected_recall <= target:
        raise InvalidInput(
            f"No sample can be expected to prove target {target:g} when expected_recall is "
            f"{expected_recall:g}. Review further until expected_recall is above the target, or lower it.",
            code="target-out-of-reach",
            values={"expected_recall": expected_recall, "target": target},
        )
    plan = smallest_plan(discarded, K0, K1, a, power)
    if plan is None:
        raise InvalidInput(
            f"No sample of up to {MAX_PLAN_SIZE:,} documents was found that proves the target. "
            "Review further to raise `expected_recall`, or lower `target`, `power` or `confidence`."
        )
    return plan


def check_power(power: float) -> None:
    check_rate("power", power)
    if not 0.5 <= power <= 0.9999:
        raise InvalidInput("power must be from 0.5 to 0.9999; 0.8 is customary.")


def smallest_plan(N: int, K0: int, K1: int, a: float, power: float) -> RecallPlan | None:
    """The first c whose n_c has the power, for K1 < K0 <= N; None if none is found within the limits."""
    most = min(N, MAX_PLAN_SIZE)
    # No test of a given size beats the randomised one (Neyman-Pearson), whose power grows with n.
    # So no c can succeed before that test does, and the scan may start there.
    p0, p1 = K0 / N, K1 / N
    spread = -float(ndtri(a)) * math.sqrt(p0 * (1 - p0)) + float(ndtri(power)) * math.sqrt(p1 * (1 - p1))
    guess = max((spread / (p0 - p1)) ** 2, 1)
    guess *= N / (N + guess)
    goal = float(ndtri(power - 1e-9))
    n = 1 + last_holding(
        lambda n: goal - float(ndtri(_best_test(N, K0, K1, n, a)[1])), 0, most, guess, guess / 8
    )
    if n > most:
        return None
    c = max(_best_test(N, K0, K1, n, a)[0] - 1, 0)
    for _ in range(_MAX_STEPS):
        if c >= K0 or (n := size_allowing(c, N, K0, a, n)) > most:
            break
        if (chance := hypergeometric.cdf(c, N, K1, n)) >= power * hypergeometric.KEEP_TIES:
            return RecallPlan(n, c, chance, hypergeometric.cdf(c, N, K0, n), K1, K0)
        # In a pile that is mostly relevant, one c at a time would take as many steps as it has documents.
        step = _next_hopeful(c, n - c, N, K1, power) - c if 2 * K0 > N else 1
        c, n = c + step, n + step
    return None


def _next_hopeful(c: int, others: int, N: int, K1: int, power: float) -> int:
    """The next c that could have the power, given that it too must see at least `others` non-hits."""

    def shortfall(hits: int) -> float:
        return -hypergeometric.plausibility(hits, N, K1, hits + others, power * (1 - 1e-9))

    return 1 + last_holding(shortfall, c, min(K1, N - others), c + 1)


def size_allowing(c: int, N: int, K0: int, a: float, guess: float) -> int:
    """n_c: the smallest n with H(c; N, K0, n) < a, for c < K0 <= N."""
    return 1 + last_holding(
        lambda n: hypergeometric.plausibility(c, N, K0, n, a), c, N - K0 + c, guess, N / K0
    )


def _best_test(N: int, K0: int, K1: int, n: int, a: float) -> tuple[int, float]:
    """The hit count at which the most powerful test of level `a` tosses a coin, and that test's power."""
    first, weight = hypergeometric.weights(N, K0, n)
    chance = weight / weight.sum()
    cumulative = np.cumsum(chance)
    edge = int(np.searchsorted(cumulative, a))
    coin = 1 - float((cumulative[edge] - a) / chance[edge])
    below, through = (hypergeometric.cdf(first + edge + shift, N, K1, n) for shift in (-1, 0))
    return first + edge, min(max(below + coin * (through - below), 0), 1)
