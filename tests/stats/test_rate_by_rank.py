"""GainCurves against queues whose truth is known, none of which follows the model's own curve."""

import numpy as np
import pytest

from labelplan.stats.coding_errors import CodingErrors
from labelplan.stats.gain_curves import gain_curves
from labelplan.stats.rate_by_rank import PlacedSample, draw_queue

UNREAD = 50_000
DEPTHS = np.arange(UNREAD) + 0.5


def queue(rng, floor=0.0):
    return rng.random(UNREAD) < 0.7 * np.exp(-DEPTHS / 2_000) + floor


def curves_from(relevant, rows, weights=None, retraining=False, found_since=0, false_hit_rate=0):
    weights = np.full(len(rows), UNREAD / len(rows)) if weights is None else weights
    fresh = np.ones(len(rows), bool)
    sample = PlacedSample(DEPTHS[rows], relevant[rows], ~fresh, weights, fresh, found_since)
    errors = CodingErrors.to_come(0, false_hit_rate)
    ahead = draw_queue(sample, UNREAD, 500, errors, np.ones(len(errors.miss_rate)), retraining=retraining)
    return gain_curves(ahead, 500 + found_since, errors, 1)


def median_reads(curves):
    return np.median(curves.reads_until(np.ceil(0.8 * curves.relevant)))


def test_the_middle_of_the_curves_holds_the_truth_about_as_often_as_it_says():
    rng, inside = np.random.default_rng(0), []
    for _ in range(40):
        relevant = queue(rng, floor=0.002)
        low, high = np.quantile(curves_from(relevant, rng.choice(UNREAD, 1_500)).relevant, [0.1, 0.9])
        inside.append(low <= 500 + relevant.sum() <= high)
    assert 0.65 <= np.mean(inside) <= 0.95


def test_a_large_sample_overrules_the_curve_where_relevant_documents_rank_no_better_than_chance():
    rng = np.random.default_rng(0)
    relevant = queue(rng, floor=0.02)
    curves, found = curves_from(relevant, rng.choice(UNREAD, 20_000)), 500 + relevant.cumsum()
    assert np.median(curves.relevant) == pytest.approx(found[-1], rel=0.08)
    assert median_reads(curves) == pytest.approx(np.searchsorted(found, 0.8 * found[-1]), rel=0.15)


def test_weights_undo_the_oversampling_of_a_rich_stratum():
    rng = np.random.default_rng(0)
    relevant = queue(rng, floor=0.005)
    rich = rng.random(UNREAD) < np.where(relevant, 0.6, 0.1)
    chance = np.where(rich, 0.25, 0.05)
    rows = np.flatnonzero(rng.random(UNREAD) < chance)
    weighted, plain = (np.median(curves_from(relevant, rows, w).relevant) for w in (1 / chance[rows], None))
    assert weighted == pytest.approx(500 + relevant.sum(), rel=0.12)
    assert plain > 1.25 * (500 + relevant.sum())


def test_retraining_saves_reads_and_finds_the_same_documents():
    rng = np.random.default_rng(0)
    relevant, rows = queue(rng, floor=0.005), rng.choice(UNREAD, 1_500)
    frozen, learning = (curves_from(relevant, rows, retraining=each) for each in (False, True))
    assert (frozen.found == learning.found).all() and median_reads(learning) < median_reads(frozen)
    assert learning.reads[:, -1] == pytest.approx(UNREAD)
    assert (np.diff(learning.reads) >= np.diff(learning.found) - 1e-6).all()


def test_documents_found_by_a_search_since_the_draw_are_not_expected_again():
    rng = np.random.default_rng(0)
    relevant = queue(rng, floor=0.005)
    curves = curves_from(relevant, rng.choice(UNREAD, 3_000), found_since=round(0.8 * relevant.sum()))
    assert np.median(curves.relevant) == pytest.approx(500 + relevant.sum(), rel=0.12)


def test_false_hits_in_the_sample_are_not_taken_for_documents_left_to_find():
    rng = np.random.default_rng(0)
    relevant, rows = queue(rng), rng.choice(UNREAD, 3_000)
    coded = relevant | (rng.random(UNREAD) < 0.02)
    naive, allowing = (np.median(curves_from(coded, rows, false_hit_rate=f).relevant) for f in (0, 0.02))
    assert allowing == pytest.approx(500 + relevant.sum(), rel=0.15)
    assert naive > 1.35 * (500 + relevant.sum())
