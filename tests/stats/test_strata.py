import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import hypergeom

from labelplan.stats import Count, interval, stratified, stratum_intervals

DEPARTMENTS = [Count(1_000, 250, 25), Count(10_000, 2_500, 25), Count(9_000, 2_250, 112)]
SMALL_SAMPLE = [Count(1_000, 20, 2), Count(10_000, 200, 2), Count(9_000, 180, 9)]
AUDIT = [Count(500, 75, 2), Count(300, 50, 1), Count(200, 25, 0)]
SCORE_BANDS = [
    Count(20_000, 600, 360),
    Count(30_000, 600, 90),
    Count(50_000, 600, 24),
    Count(200_000, 400, 2),
    Count(700_000, 200, 0),
]


def limits(strata, **options):
    result = stratified(strata, **options)
    return result.count_low, result.count_high


@pytest.mark.parametrize(
    "strata, chosen, expected",
    [
        (SMALL_SAMPLE, "pooled", [(349, 1_098), (277, 1_269), (349, 1_107)]),
        (DEPARTMENTS, "pooled", [(554, 753), (537, 776), (565, 742)]),
        (AUDIT, "betting", [(4, 68), (4, 64), (5, 58)]),
        (SCORE_BANDS, "betting", [(14_651, 851_688), (15_458, 35_787), (17_353, 30_756)]),
        ([Count(10_000, 48, 0)] * 50, "pooled", [(0, 767), (0, 958), (0, 767)]),
    ],
)
def test_limits_match_known_values(strata, chosen, expected):
    assert [limits(strata, method=method) for method in ("pooled", "product", "gamma")] == expected
    assert stratified(strata).method == chosen


def test_the_default_is_within_1_7_times_walds_width_at_any_prevalence():
    for hits in range(6, 295, 3):
        strata = [Count(N, 300, hits) for N in (200_000, 100_000, 50_000, 30_000, 20_000)]
        assert np.ptp(limits(strata)) <= 1.7 * np.ptp(limits(strata, method="wald")), hits


def test_betting_is_the_product_bound_where_relevant_documents_are_rare():
    assert limits(SCORE_BANDS, method="betting") == limits(SCORE_BANDS, method="product")


def test_a_hit_never_lowers_a_betting_limit():
    by_hits = np.array(
        [
            [limits([Count(900, 30, x), Count(200, 20, y)], method="betting") for y in range(21)]
            for x in range(31)
        ]
    )
    assert (np.diff(by_hits, axis=0) >= 0).all()
    assert (np.diff(by_hits, axis=1) >= 0).all()


def test_default_contains_the_published_exact_interval():
    low, high = limits(AUDIT)
    assert low <= 8 and high >= 50


def test_estimate_weights_each_stratum_by_its_size():
    assert stratified(SMALL_SAMPLE).estimate == pytest.approx(0.0325)


def test_choice_of_bound_ignores_the_hits():
    chosen = {
        stratified([Count(N, n, min(x, n)) for N, n in [(500, 75), (300, 50), (200, 25)]]).method
        for x in range(60)
    }
    assert chosen == {"betting"}


def test_two_very_unequal_strata_get_the_narrower_summed_bound():
    strata = [Count(20_000, 500, 5), Count(900_000, 2_000, 6)]
    assert stratified(strata, sides="upper").method == "summed"
    assert limits(strata, sides="upper")[1] < limits(strata, sides="upper", method="product")[1]


def test_one_stratum_gets_the_exact_interval():
    assert stratified([Count(1_000, 250, 25)]) == interval(25, 250, 1_000)


def test_census_is_counted_and_an_unsampled_stratum_is_bounded_by_its_size():
    assert limits([Count(1_000, 250, 25), Count(40, 40, 7), Count(1, 1, 1)]) == (70 + 8, 138 + 8)
    assert limits([Count(1_000, 250, 25), Count(300, 0, 0)]) == (70, 138 + 300)
    assert limits([Count(300, 0, 0)]) == (0, 300)


def test_simultaneous_intervals_split_the_error():
    assert stratum_intervals(DEPARTMENTS)[0] == interval(25, 250, 1_000)
    assert stratum_intervals(DEPARTMENTS, simultaneous=True)[0] == interval(
        25, 250, 1_000, confidence=1 - 0.05 / 3
    )


@pytest.mark.parametrize("N, n", [(12, 3), (12, 9), (30, 1)])
def test_each_factor_of_the_product_bound_has_mean_at_most_one(N, n):
    f, x = n / N, np.arange(n + 1)
    for K, lam in product(range(N + 1), (-3, -0.2, -math.log(1 - 0.8 * f))):
        factor = math.exp(lam * K) * (1 + math.expm1(-lam) / f) ** x
        assert hypergeom.pmf(x, N, K, n) @ factor <= 1 + 1e-9


@st.composite
def a_count(draw):
    population = draw(st.sampled_from([1, 2, 30, 5_000, 10**9]))
    sample = draw(st.integers(0, min(population, 5_000)))
    return Count(population, sample, draw(st.sampled_from([0, sample, sample // 3])))


@settings(derandomize=True, max_examples=250, deadline=None)
@given(
    st.lists(a_count(), min_size=1, max_size=5),
    st.sampled_from(["auto", "pooled", "betting", "product", "summed", "gamma", "wald"]),
    st.sampled_from(["two", "upper", "lower"]),
    st.sampled_from([0.5, 0.95, 0.9999999]),
)
def test_limits_are_ordered_and_within_what_is_certain(strata, method, sides, confidence):
    result = stratified(strata, method=method, sides=sides, confidence=confidence)
    assert 0 <= result.low <= result.estimate <= result.high <= 1
    assert result.count_low >= sum(s.hits for s in strata)
    assert result.count_high <= sum(s.population - s.sample + s.hits for s in strata)


def test_a_thousand_strata_without_a_hit_leave_room_above_zero():
    low, high = limits([Count(10**6, 2 + index % 5, 0) for index in range(1_000)], confidence=0.9999999)
    assert low == 0 < high < 10**8
