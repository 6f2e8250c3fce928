"""The inequality and its limits, against enumeration and a linear program."""

import math
from fractions import Fraction
from hashlib import sha256, shake_256
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from scipy.optimize import brentq, linprog

from labelplan.certification.proof.limits import Evidence
from labelplan.certification.proof.rounds import RoundStratum, assignment_hash, draw, exposures


def stratum(produced, exposure, chance):
    return RoundStratum(produced=produced, exposure=exposure, chance=chance, population=1)


@pytest.mark.parametrize("seed", range(150))
def test_limits_are_the_worst_of_all_truths_that_fit(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.exponential(size=(2, 8)) * (rng.random((2, 8)) < 0.7)
    known = rng.choice([-1, 0, 1], 8, p=[0.6, 0.2, 0.2])
    produced, rows = rng.random(8) < 0.6, np.flatnonzero(rng.random(8) < 0.8)
    truths = np.array(list(product([False, True], repeat=8)))
    truths = truths[((truths == known) | (known < 0)).all(1)]
    sums = truths @ a + ~truths @ b
    allowance = sums.min() + rng.exponential(1.5)
    fitting = truths[sums < max(allowance, 2 * sums.min())][:, rows]
    found, missed = fitting[:, produced[rows]].sum(1), fitting[:, ~produced[rows]].sum(1)

    bound = Evidence(a, b, known == 1, known == 0, allowance).bound(produced, rows)

    recalls = [Fraction(int(f), int(f + m)) if m else 1 for f, m in zip(found, missed, strict=True)]
    assert bound.recall == float(min(recalls))
    assert bound.precision == found.min() / max(produced[rows].sum(), 1)
    assert bound.most_missed == missed.max()


def outcomes(truth, produced, alpha, rounds, state=None):
    """Yields the chance, the martingale, and whether a limit was ever wrong, for every sequence of draws.

    The user adapts the bets to the penalty so far, and flips a first-pass code between rounds.
    """
    count = len(truth)
    a, b, final, penalty = state or (np.zeros(count), np.zeros(count), np.zeros(count, bool), 0.0)
    bound = Evidence(a, b, final & truth, final & ~truth, penalty - math.log(alpha)).bound(produced)
    hits = (produced & truth).sum()
    is_wrong = bound.recall > hits / truth.sum() or bound.precision > hits / max(produced.sum(), 1)
    open_rows = np.flatnonzero(~final)
    if is_wrong or not rounds or not len(open_rows):
        yield 1.0, math.exp(a @ truth + b @ ~truth - penalty), is_wrong
        return
    produced = produced.copy()
    produced[open_rows[0]] ^= rounds == 2
    strata = [stratum(False, 0.3 if penalty else 0.45, 0.4), stratum(True, 0.5, 0.45)]
    assignment = np.where(final, 0, 1 + produced).astype(np.int32)
    more_a, more_b = exposures(strata, assignment)
    for marks in product([False, True], repeat=len(open_rows)):
        of_rows = [strata[each - 1] for each in assignment[open_rows]]
        chance = math.prod(s.chance if m else 1 - s.chance for s, m in zip(of_rows, marks, strict=True))
        drawn = np.isin(np.arange(count), open_rows[list(marks)])
        paid = sum(strata[each - 1].penalty for each in assignment[drawn & (produced != truth)])
        later = (a + more_a, b + more_b, final | drawn, penalty + paid)
        for each, value, wrong in outcomes(truth, np.where(drawn, truth, produced), alpha, rounds - 1, later):
            yield chance * each, value, wrong


@pytest.mark.parametrize("alpha", [0.05, 0.3])
def test_a_limit_is_ever_wrong_no_more_often_than_alpha(alpha):
    worst = 0
    for truth in ([1, 1, 1, 1], [1, 1, 1, 0], [1, 0, 1, 0], [0, 1, 0, 0]):
        for produced in ([1, 0, 0, 0], [0, 0, 1, 1], [0, 1, 1, 0]):
            chances, values, wrong = np.array(
                list(outcomes(np.array(truth, bool), np.array(produced, bool), alpha, 3))
            ).T
            assert chances.sum() == pytest.approx(1)
            assert chances @ values == pytest.approx(1)
            worst = max(worst, chances @ wrong)
    # The lower end shows that these bets come near enough to test anything.
    assert alpha / 4 < worst <= alpha


@pytest.mark.parametrize(
    ("on_produced", "added", "relaxed"),
    [(0.01, 0, 0.80968), (0.005, 0, 0.31111), (0.01, 1000, 0.02902)],
)
def test_a_worked_example_agrees_with_a_linear_program(on_produced, added, relaxed):
    """Of 9,500 unproduced documents 475 are drawn and one is relevant; of 500 produced, 25 and one is not."""
    sizes = [1, 474, 9025, 1, 24, 475, added]
    a = np.array([0.04] * 3 + [0] * 4)
    b = np.array([0] * 3 + [on_produced] * 3 + [0])
    known = np.array([1, 0, -1, 0, 1, -1, -1])
    produced = np.array([1, 0, 0, 0, 1, 1, 0], bool)
    allowance = math.log(20) + stratum(False, 0.04, 0.05).penalty + stratum(True, on_produced, 0.05).penalty
    ranges = [(size * (k == 1), size * (k != 0)) for size, k in zip(sizes, known, strict=True)]

    def shortfall(recall):
        gains = np.where(produced, 1 - recall, -recall)
        return linprog(gains, [a - b], [allowance - b @ sizes], bounds=ranges).fun

    evidence = Evidence(*(np.repeat(each, sizes) for each in (a, b, known == 1, known == 0)), allowance)
    recall = evidence.bound(np.repeat(produced, sizes)).recall

    assert brentq(shortfall, 0, 1) == pytest.approx(relaxed, abs=1e-5)
    # Whole documents leave a little less room than fractions of them.
    assert relaxed - 1e-5 <= recall < relaxed + 0.004


def test_the_draw_and_the_hash_follow_the_published_rule():
    ids = sorted(f"é{number}" for number in range(3000))
    assignment = (np.arange(3000) % 4).astype(np.int32)
    strata = [stratum(False, 0.01, 0.02), stratum(True, 0.1, 0.3), stratum(False, 0.1, 1)]
    exposed = [row for row in range(3000) if assignment[row]]
    stream = shake_256(b"abc:123").digest(8 * len(exposed))
    lots = [Fraction(int.from_bytes(stream[8 * n : 8 * n + 8]), 2**64) for n in range(len(exposed))]
    drawn = [row for row, lot in zip(exposed, lots, strict=True) if lot < strata[assignment[row] - 1].chance]

    assert draw(strata, assignment, "abc", "123").tolist() == drawn
    text = "".join(f"{assignment[row]} {ids[row]}\n" for row in exposed)
    assert assignment_hash(pa.array(ids), assignment) == sha256(text.encode()).hexdigest()


def test_a_chance_too_small_for_its_exposure_is_refused():
    with pytest.raises(ValueError, match="chance must be above"):
        stratum(False, 0.1, 0.09)
