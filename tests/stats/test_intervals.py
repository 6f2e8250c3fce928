from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta, betabinom, hypergeom
from statsmodels.stats.proportion import proportion_confint

from labelplan.errors import InvalidInput
from labelplan.stats import hypergeometric, interval
from labelplan.stats.search import last_holding


def rational_cdf(x, N, K, n):
    return Fraction(sum(comb(K, j) * comb(N - K, n - j) for j in range(x + 1)), comb(N, n))


@pytest.mark.parametrize(
    "hits, sample, population, low, high",
    [
        (25, 250, 1_000, 70, 138),
        (25, 2_500, 10_000, 70, 141),
        (112, 2_250, 9_000, 381, 524),
        (113, 2_250, 9_000, 385, 528),
        (0, 1_065, 698_423, 0, 2_413),
        (0, 400, 10**6, 0, 9_177),
        (1, 400, 10**6, 64, 13_847),
        (50, 1_000, 2 * 10**6, 74_677, 130_773),
        (25, 2_400, 10**9, 6_752_148, 15_338_879),
        (500, 10_000, 60_000, 2_771, 3_244),
        (10, 10, 50, 37, 50),
        (7, 20, 20, 7, 7),
        (0, 1, 2, 0, 1),
        (0, 39, 40, 0, 1),  # The tail is exactly 0.025, and a tie is kept.
    ],
)
def test_exact_limits_match_known_values(hits, sample, population, low, high):
    result = interval(hits, sample, population)
    assert (result.count_low, result.count_high) == (low, high)
    assert (result.low, result.high) == (low / population, high / population)


@pytest.mark.parametrize("confidence", ["0.5", "0.9", "0.95"])
def test_upper_limit_matches_a_rational_scan_on_small_populations(confidence):
    for N in (1, 2, 5, 10, 20, 21):
        for n in range(1, N + 1):
            for x in range(n + 1):
                kept = [
                    K for K in range(x, N - n + x + 1) if rational_cdf(x, N, K, n) >= 1 - Fraction(confidence)
                ]
                assert interval(x, n, N, sides="upper", confidence=float(confidence)).count_high == max(kept)


@pytest.mark.parametrize("hits, sample", [(0, 300), (7, 300), (150, 300), (299, 300)])
def test_extreme_confidence_on_a_billion_documents_is_exact(hits, sample):
    high = interval(hits, sample, 10**9, sides="upper", confidence=0.9999999).count_high
    assert (
        rational_cdf(hits, 10**9, high, sample)
        >= Fraction(1, 10**7)
        > rational_cdf(hits, 10**9, high + 1, sample)
    )


@pytest.mark.parametrize("N, K, n", [(5_000, 4_990, 4_000), (90_000, 45_000, 80_000), (10**5, 300, 20_000)])
def test_cdf_matches_scipy(N, K, n):
    for x in hypergeom.ppf([1e-9, 0.03, 0.5, 0.99], N, K, n).astype(int).tolist():
        assert hypergeometric.cdf(x, N, K, n) == pytest.approx(hypergeom.cdf(x, N, K, n), rel=1e-8)


@pytest.mark.parametrize("method, theirs", [("exact", "beta"), ("wilson", "wilson"), ("wald", "normal")])
@pytest.mark.parametrize("hits", [0, 1, 25, 250])
def test_unlimited_population_matches_statsmodels(method, theirs, hits):
    result = interval(hits, 250, method=method)
    assert (result.low, result.high) == pytest.approx(proportion_confint(hits, 250, method=theirs), abs=1e-12)


@pytest.mark.parametrize(
    "hits, sample, population, plain, corrected",
    [
        (25, 250, 1_000, (0.0628122981, 0.1371877019), (0.0677783906, 0.1322216094)),
        (25, 2_500, 10_000, (0.0060997209, 0.0139002791), (0.0066220903, 0.0133779097)),
    ],
)
def test_wald_with_and_without_the_finite_correction(hits, sample, population, plain, corrected):
    for size, expected in ((None, plain), (population, corrected)):
        result = interval(hits, sample, size, method="wald")
        assert (result.low, result.high) == pytest.approx(expected)
        assert result.guarantee == "approximate"


@pytest.mark.parametrize("prior", [(1, 1), (0.5, 0.5), (2, 60)])
@pytest.mark.parametrize(
    "hits, sample, population", [(0, 50, 3_000), (12, 200, 5_000), (30, 90, 100), (9, 9, 400)]
)
def test_bayesian_limits_match_scipy(hits, sample, population, prior):
    posterior = prior[0] + hits, prior[1] + sample - hits
    finite = interval(hits, sample, population, method="bayesian", prior=prior)
    assert [finite.count_low, finite.count_high] == list(
        hits + betabinom.ppf([0.025, 0.975], population - sample, *posterior)
    )
    unlimited = interval(hits, sample, method="bayesian", prior=prior)
    assert [unlimited.low, unlimited.high] == pytest.approx(beta.ppf([0.025, 0.975], *posterior))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.integers(0, 10**5), min_size=2, max_size=2),
    st.sampled_from([0, 1, 50, 10**9]),
    st.sampled_from([0.5, 0.95, 0.9999999]),
    st.sampled_from(["two", "upper", "lower"]),
    st.sampled_from(["exact", "wilson", "wald", "bayesian"]),
)
def test_limits_are_ordered_fractions(seen, unseen, confidence, sides, method):
    hits, sample = min(seen), max(*seen, 1)
    result = interval(hits, sample, sample + unseen, confidence=confidence, sides=sides, method=method)
    assert 0 <= result.low <= result.estimate <= result.high <= 1
    assert hits <= result.count_low <= result.count_high <= hits + unseen


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"hits": 11, "sample": 10}, "above sample"),
        ({"hits": 1, "sample": 10, "population": 9}, "above population"),
        ({"hits": 0, "sample": 0}, "sample must be"),
        ({"hits": 1.5, "sample": 10}, "whole number"),
        ({"hits": 1, "sample": 10, "confidence": 95}, "write 0.95"),
        ({"hits": 1, "sample": 10, "confidence": 0.05}, "0.95 is customary"),
        ({"hits": 1, "sample": 10, "confidence": float("nan")}, "fraction"),
        ({"hits": 1, "sample": 10, "method": "score"}, "method must be"),
    ],
)
def test_impossible_input_says_what_to_change(arguments, message):
    with pytest.raises(InvalidInput, match=message):
        interval(**arguments)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 10**9), st.integers(-(10**10), 10**10), st.sampled_from([0, 0.1, 1, 5]))
def test_search_finds_the_crossing_from_any_guess(answer, guess, power):
    calls = []

    def slack(k):
        calls.append(k)
        return abs(answer + 0.5 - k) ** power * (1 if k <= answer else -1)

    assert last_holding(slack, 0, 10**9, guess) == answer
    assert len(calls) <= 72


@pytest.mark.parametrize(
    "N, n, Ks", [(12, 9, range(13)), (40, 39, range(30, 41)), (10**6, 3_000, (300_000, 310_000, 340_000))]
)
def test_the_table_of_distribution_functions_matches_scipy(N, n, Ks):
    hits, Ks = np.arange(0, n + 1, 1 + n // 50), np.array(Ks)
    expected = hypergeom.cdf(hits, N, Ks[:, None], n)
    assert hypergeometric.cdf_table(hits, N, Ks, n) == pytest.approx(expected, abs=1e-9)
