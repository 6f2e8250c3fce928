import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import betabinom

from labelplan.errors import InvalidInput
from labelplan.stats import Count, recall_from_elusion, recall_from_prevalence, recall_from_samples
from tests.stats.test_strata import a_count


@pytest.mark.parametrize(
    "found, pile, missed",
    [
        (8_000, Count(900_000, 1_500, 0), 1_794),
        (8_000, Count(900_000, 2_400, 3), 2_902),
        (8_000, Count(900_000, 7_371, 14), 2_666),
        (8_000, Count(900_000, 7_371, 15), 2_814),
        (2_200, Count(35_000, 622, 7), 733),
        (18, Count(698_423, 1_065, 0), 1_960),
    ],
)
def test_elusion_matches_known_values(found, pile, missed):
    result = recall_from_elusion(found, pile)
    assert (result.missed_high, result.low) == (missed, found / (found + missed))
    assert result.elusion.high == missed / pile.population


def test_prevalence_design_is_exact_by_default_and_matches_the_customary_figure_by_name():
    exact, wald = (
        recall_from_prevalence(2_200, Count(60_000, 10_000, 500), confidence=0.975, method=method)
        for method in ("exact", "wald")
    )
    assert (exact.estimate, exact.low, exact.guarantee) == (0.88, 2_200 / 2_744, "exact")
    assert (round(wald.low, 3), wald.guarantee) == (0.816, "approximate")


def test_finding_more_than_the_sample_allows_is_a_conflict():
    with pytest.raises(InvalidInput, match="counts conflict"):
        recall_from_prevalence(3_000, Count(60_000, 10_000, 500))


@pytest.mark.parametrize(
    "produced, discarded, found_low, missed_high",
    [
        (Count(50_000, 400, 240), Count(950_000, 2_400, 12), 27_062, 7_868),
        (Count(5_000, 100, 80), Count(55_000, 1_500, 0), 3_460, 115),
    ],
)
def test_two_samples_beat_bounding_each_side_apart(produced, discarded, found_low, missed_high):
    result = recall_from_samples([produced], [discarded])
    assert result.low > result.found_low / (result.found_low + result.missed_high)
    assert result.low > found_low / (found_low + missed_high)
    assert result.precision.estimate == produced.hits / produced.sample


def test_a_produced_side_read_in_full_leaves_all_the_error_to_the_other():
    pile = Count(900_000, 2_400, 3)
    assert (
        recall_from_samples([Count(9_000, 9_000, 8_000)], [pile]).low == recall_from_elusion(8_000, pile).low
    )


def test_a_bound_exactly_at_the_target_proves_it():
    assert recall_from_elusion(2_200, Count(550, 550, 550)).proves(0.8)
    assert not recall_from_elusion(2_200, Count(551, 551, 551)).proves(0.8)


@pytest.mark.parametrize("sides", ["two", "lower", "upper"])
@pytest.mark.parametrize("found", [0, 1, 10**9])
@pytest.mark.parametrize("pile", [(0, 0, 0), (9, 0, 0), (9, 9, 0), (10**9, 5, 5), (10**9, 10**5, 0)])
def test_edges_are_ordered_fractions(found, pile, sides):
    result = recall_from_elusion(found, Count(*pile), sides=sides, confidence=0.9999999)
    assert 0 <= result.low <= result.estimate <= result.high <= 1
    assert found or not result.proves(0.01)


def blind(populations, hits):
    produced, *discarded = map(Count, populations, (500, 500, 2_000), hits)
    return [produced], discarded


def in_five(strata):
    return [
        Count(each.population // 5, each.sample // 5, len(range(part, each.hits, 5)))
        for each in strata
        for part in range(5)
    ]


@pytest.mark.parametrize(
    "populations, hits, wald",
    [
        ((30_000, 30_000, 200_000), (425, 40, 20), 0.826),
        ((20_000, 25_000, 155_000), (400, 40, 6), 0.839),
        ((50_000, 150_000, 800_000), (450, 20, 4), 0.814),
        ((10_000, 15_000, 475_000), (450, 20, 3), 0.813),
    ],
)
def test_the_proved_bound_is_close_to_walds(populations, hits, wald):
    sides = blind(populations, hits)
    named = recall_from_samples(*sides, method="wald")
    assert (round(named.low, 3), named.guarantee) == (wald, "approximate")
    proved = recall_from_samples(*sides)
    assert named.low - 0.025 < proved.low < named.low
    assert proved.low - 0.011 < recall_from_samples(*map(in_five, sides)).low < proved.low


def test_strata_sampled_at_many_rates_are_bounded_side_by_side():
    bands = [Count(10_000 * 3**band, 400, hits) for band, hits in enumerate((60, 9, 1, 0))]
    result = recall_from_samples([Count(20_000, 400, 360)], bands)
    assert (result.method, result.low) == (
        "two-sample",
        result.found_low / (result.found_low + result.missed_high),
    )


def test_webbers_limits_are_quantiles_of_the_beta_binomial_posterior():
    sides = [Count(300, 40, 31)], [Count(2_000, 150, 3)]
    (A, p), (B, q) = (
        (x + np.arange(N - n + 1), betabinom.pmf(np.arange(N - n + 1), N - n, x + 0.5, n - x + 0.5))
        for N, n, x in ((300, 40, 31), (2_000, 150, 3))
    )
    recall, chance = A[:, None] / np.add.outer(A, B), np.outer(p, q)
    result = recall_from_samples(*sides, sides="two", method="webber")
    assert chance[recall < result.low].sum() == pytest.approx(0.025, abs=0.003)
    assert chance[recall > result.high].sum() == pytest.approx(0.025, abs=0.003)
    assert recall_from_elusion(90, Count(2_000, 150, 0), sides="two", method="webber").high == 1
    with pytest.raises(InvalidInput, match="a sample from every stratum"):
        recall_from_samples(sides[0], [Count(50, 0, 0)], method="webber")


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.lists(a_count(), min_size=1, max_size=2),
    st.lists(a_count(), min_size=1, max_size=2),
    st.booleans(),
    st.sampled_from(["two", "upper", "lower"]),
    st.sampled_from([0.5, 0.95, 0.9999999]),
)
def test_two_sample_limits_are_ordered_and_within_what_is_certain(
    produced, discarded, many, sides, confidence
):
    result = recall_from_samples(
        produced * (1 + many), discarded * (1 + many), sides=sides, confidence=confidence
    )
    found = sum(each.hits for each in produced)
    most_missed = sum(each.population - each.sample + each.hits for each in discarded)
    assert found / max(found + most_missed, 1) - 1e-12 <= result.low <= result.estimate <= result.high <= 1
