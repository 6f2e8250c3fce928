"""The error model against simulated first passes whose errors are known."""

import numpy as np
import pytest

from labelplan.stats.coding_errors import CodedDocuments, draw_coding_errors


def first_pass(seed, checks, miss_rate=0.18, false_hit_rate=0.02):
    """Return the coding after `checks` of the most doubtful labels on each side, and its errors left."""
    rng = np.random.default_rng(seed)
    truth = rng.random(4_000) < 0.15
    scores = rng.normal(2.5 * truth)
    codes = truth ^ (rng.random(4_000) < np.where(truth, miss_rate, false_hit_rate))
    order = np.argsort(scores)
    checked = np.append(order[codes[order]][:checks], order[~codes[order]][::-1][:checks])
    final = np.full(4_000, -1, np.int8)
    final[checked] = truth[checked]
    wrong = (codes != truth) & (final < 0)
    return CodedDocuments(scores, codes.astype(np.int8), final), (wrong & truth).sum(), (wrong & ~truth).sum()


@pytest.mark.parametrize("checks", [0, 60])
def test_the_ranges_usually_hold_the_errors_that_are_left(checks):
    held = []
    for seed in range(10):
        coded, *left = first_pass(seed, checks)
        errors = draw_coding_errors(coded, None, None)
        for drawn, true in zip((errors.misses, errors.false_hits), left, strict=True):
            low, high = np.quantile(drawn.sum(axis=1), [0.1, 0.9])
            held.append(low <= true <= high)
    assert np.mean(held) >= 0.6


def test_checks_of_the_most_doubtful_labels_do_not_exaggerate_the_rates():
    errors = draw_coding_errors(first_pass(0, 100)[0], None, None)
    assert np.median(errors.miss_rate) == pytest.approx(0.18, abs=0.04)
    assert np.median(errors.false_hit_rate) == pytest.approx(0.02, abs=0.007)


def test_checks_that_overturn_nothing_clear_the_reviewers():
    errors = draw_coding_errors(first_pass(0, 50, 0, 0)[0], None, None)
    assert np.median(errors.miss_rate) < 0.01 and np.median(errors.false_hit_rate) < 0.001


def test_given_rates_are_used_as_they_are():
    coded, misses, _ = first_pass(0, 0)
    assert not draw_coding_errors(coded, 0, 0).misses.any()
    errors = draw_coding_errors(coded, 0.18, 0.02)
    assert errors.miss_rate == pytest.approx(0.18)
    assert errors.misses.sum(axis=1).mean() == pytest.approx(misses, rel=0.2)
