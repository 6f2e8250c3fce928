"""Every default bound holds its confidence on every small population, by enumeration; Wald's does not."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, hypergeom

from benchmarks.coverage import (
    false_stop_chance,
    interval_covers,
    lowest_coverage,
    recall_covers,
    stratified_covers,
)
from labelplan import stats
from labelplan.errors import InvalidInput
from labelplan.stats import Band, Count

DUST = 1e-7


def every_truth(design, step=1):
    return list(product(*(range(0, N + 1, step) for N, _ in design)))


@pytest.mark.parametrize("sides", ["two", "upper", "lower"])
@pytest.mark.parametrize("design", [[(40, 10)], [(40, 39)], [(120, 25)]])
def test_exact_interval_holds_where_wald_fails(design, sides):
    def worst(**options):
        return lowest_coverage(design, every_truth(design), interval_covers(design, sides=sides, **options))

    assert worst() >= 0.95 - DUST
    assert worst(method="wald") < 0.95 or design == [(40, 39)]


@pytest.mark.parametrize("sides", ["two", "upper", "lower"])
@pytest.mark.parametrize(
    "design",
    [[(24, 6), (24, 6)], [(12, 9), (36, 3)], [(8, 2), (8, 4), (8, 7)], [(12, 3), (4, 4), (3, 0), (1, 1)]],
)
def test_stratified_bounds_hold_where_wald_fails(design, sides):
    def worst(method):
        covers = stratified_covers(design, sides=sides, method=method, confidence=0.9)
        return lowest_coverage(design, every_truth(design), covers)

    for method in ("auto", "pooled", "betting", "product", "summed"):
        assert worst(method) >= 0.9 - DUST, method
    assert worst("wald") < 0.9


@pytest.mark.parametrize("method", ["auto", "pooled", "betting"])
def test_stratified_bounds_hold_for_rare_documents_in_large_strata(method):
    design = [(2_000, 100), (9_000, 60), (500, 50)]
    truths = product((0, 20, 90), (0, 70, 250, 500), (0, 15))
    assert lowest_coverage(design, truths, stratified_covers(design, method=method)) >= 0.95 - DUST


@pytest.mark.parametrize("method, holds", [("exact", True), ("wald", False)])
def test_elusion_recall_holds_where_wald_fails(method, holds):
    def covers(hits, truth):
        return stats.recall_from_elusion(50, Count(80, 20, *hits), method=method).low <= 50 / (50 + truth[0])

    assert (lowest_coverage([(80, 20)], every_truth([(80, 20)]), covers) >= 0.95 - DUST) == holds


@pytest.mark.parametrize("method, holds", [("exact", True), ("wald", False)])
def test_prevalence_recall_holds_where_wald_fails(method, holds):
    def covers(hits, truth):
        outside = truth[0] - hits[0]
        found = outside // 2
        try:
            low = stats.recall_from_prevalence(found, Count(80, 20, *hits), method=method).low
        except InvalidInput:
            return False
        return low <= (found / outside if outside else 1)

    assert (lowest_coverage([(80, 20)], every_truth([(80, 20)]), covers) >= 0.95 - DUST) == holds


@pytest.mark.parametrize("sides", ["lower", "upper"])
@pytest.mark.parametrize(
    "design",
    [[(20, 8), (40, 15)], [(10, 10), (40, 15)], [(9, 4), (9, 6), (18, 6)], [(9, 4), (3, 0), (18, 6)]],
)
def test_two_sample_recall_holds(design, sides):
    assert lowest_coverage(design, every_truth(design), recall_covers(design, sides=sides)) >= 0.95 - DUST


@pytest.mark.parametrize(
    "design, produced, method",
    [
        ([(8, 4), (6, 3), (12, 4), (10, 3)], 2, "buehler"),
        ([(8, 4), (6, 3), (4, 2), (9, 3), (9, 3)], 1, "buehler"),
        ([(8, 4), (6, 5), (9, 3), (12, 1)], 1, "two-sample"),
    ],
)
@pytest.mark.slow
def test_two_sample_recall_holds_in_many_strata(design, produced, method):
    empty = [Count(N, n, 0) for N, n in design]
    assert stats.recall_from_samples(empty[:produced], empty[produced:]).method == method
    covers = recall_covers(design, produced, confidence=0.8)
    assert lowest_coverage(design, every_truth(design), covers) >= 0.8 - DUST


@pytest.mark.parametrize("method, holds", [("exact", True), ("wald", False)])
def test_two_sample_recall_holds_on_the_grid_of_a_large_population(method, holds):
    design = [(50_000, 30), (950_000, 300)]
    truths = product((20_000, 45_000, 50_000), range(0, 30_000, 700))
    assert (lowest_coverage(design, truths, recall_covers(design, method=method)) >= 0.95 - DUST) == holds


def test_betting_holds_at_every_prevalence_in_large_strata():
    design = [(9_000, 25), (1_000, 20)]
    covers = stratified_covers(design, method="betting", sides="upper", confidence=0.8)
    assert lowest_coverage(design, every_truth(design, step=250), covers) >= 0.8 - DUST


def test_sequential_bound_survives_looking_where_fixed_bounds_fail():
    def worst(upper):
        return max(false_stop_chance(90, relevant, upper, 90) for relevant in range(1, 91, 4))

    def fixed(method):
        return lambda c: (
            stats.interval(c.hits, c.sample, c.population, sides="upper", method=method).count_high
        )

    assert worst(stats.sequential_upper) <= 0.05
    assert worst(fixed("exact")) > 0.1
    assert worst(fixed("wald")) > 0.5


def test_gain_limits_hold_for_bands_sampled_on_their_own():
    design = [(14, 7), (28, 7)]

    def covers(hits, truth):
        if not any(hits):
            return True
        gain = stats.lift_table([Band(n, x, N) for (N, n), x in zip(design, hits, strict=True)])[0].gain
        return gain.low <= truth[0] / sum(truth) <= gain.high

    assert lowest_coverage(design, every_truth(design, step=7), covers) >= 0.95 - DUST


def test_lift_limits_hold_when_the_overall_rate_is_the_greater_doubt():
    design = [(200, 100), (9_800, 40)]
    lift = cache(lambda top, rest: stats.lift_table([Band(100, top, 200), Band(40, rest, 9_800)])[0].lift)

    def covers(hits, truth):
        return lift(*hits).low <= (truth[0] / 200) / (sum(truth) / 10_000) <= lift(*hits).high

    assert lowest_coverage(design, product((120, 200), (0, 60, 400)), covers) >= 0.95 - DUST


def test_lift_limits_hold_in_one_random_sample():
    # A fifth of the documents are in the top band and all relevant, so its lift is 5.
    lifts = [stats.lift_table([Band(x, x), Band(200 - x, 0)])[0].lift for x in range(1, 200)]
    assert binom.pmf(np.arange(1, 200), 200, 0.2) @ [each.low <= 5 <= each.high for each in lifts] >= 0.95


@pytest.mark.parametrize("confidence", [0.5, 0.7, 0.95])
@pytest.mark.parametrize("percent", [29, 50, 80])
def test_qbcb_reaches_its_target_in_a_finite_collection(percent, confidence):
    for positives in (2, 3, 4, 5, 9, 14, 30, 60):
        if stop := stats.qbcb_stop(positives, percent / 100, confidence=confidence):
            # The review stops short when `stop` sampled positives come before it has reached the target.
            relevant = np.arange(positives, 200)
            short = hypergeom.sf(stop - 1, relevant, (percent * relevant - 1) // 100, positives)
            assert short.max() <= 1 - confidence + DUST, positives


@pytest.mark.parametrize("design", [[(9, 3), (12, 8)], [(5, 4), (14, 2)]])
def test_binomial_tails_dominate_pooled_hits_from_one_unit_past_the_mean(design):
    size = sum(n for _, n in design)
    hits = np.arange(size + 1)
    for truth in every_truth(design):
        strata = list(zip(design, truth, strict=True))
        pooled = np.convolve(*(hypergeom.pmf(np.arange(n + 1), N, K, n) for (N, n), K in strata))
        mean = sum(K * n / N for (N, n), K in strata)
        excess = pooled - binom.pmf(hits, size, mean / size)
        assert (excess.cumsum()[hits <= mean - 1] <= DUST).all()
        assert (excess[::-1].cumsum()[::-1][hits >= mean + 1] <= DUST).all()
