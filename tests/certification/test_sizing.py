"""Planned sizes and their chance of passing, against enumeration of every outcome."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.coverage import outcomes
from labelplan.certification.validation.bounds import Counts, reaches_targets
from labelplan.certification.validation.prospects import Expected, power_of
from labelplan.certification.validation.protocol import RULES, SIDES, NamedStratum, ValidationTerms
from labelplan.certification.validation.sizing import sized
from labelplan.stats import Count
from labelplan.stats.two_sided import approximate_sizes


def terms_of(design="two_sided", **more):
    declared = {"declared_confidence": 0.95, "attempts": 1, "attempt": 1}
    return ValidationTerms(design=design, target_recall=0.8, rules=RULES, **declared, **more)


@pytest.mark.parametrize("precision, target_precision", [(0.9, None), (0.4, None), (0.9, 0.8)])
def test_the_default_size_has_its_power_and_little_to_spare(precision, target_precision):
    terms, expected = terms_of(target_precision=target_precision), Expected(0.93, precision)
    strata = [
        NamedStratum(name="produced", population=2_000),
        NamedStratum(name="discarded", population=30_000),
    ]
    planned = sized(terms, strata, None, expected, 0.8)
    n, m = (each.size for each in planned)
    found = round(2_000 * precision)
    likely = [
        [(hits, chance) for hits, chance in zip(*outcomes(*side), strict=True) if chance > 2e-4]
        for side in ((2_000, found, n), (30_000, round(found * 0.07 / 0.93), m))
    ]
    exact = sum(
        p * q
        for (x, p), (y, q) in product(*likely)
        if reaches_targets(terms, Counts([Count(2_000, n, x)], [Count(30_000, m, y)]))
    )
    assert 0.78 < exact < 0.86
    assert power_of(terms, planned, expected) == pytest.approx(exact, abs=0.02)
    if not target_precision:
        assert sum(approximate_sizes(2_000, 30_000, 0.8, 0.93, precision, 0.05, 0.8)) == pytest.approx(
            n + m, rel=0.15
        )


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from(["two_sided", "elusion", "blind"]), st.data())
def test_a_given_size_is_drawn_exactly_and_from_every_stratum(design, data):
    populations = st.lists(st.sampled_from([1, 2, 9, 40, 5_000]), min_size=1, max_size=4)
    strata = [
        NamedStratum(name=f"{side}-{number}", group=str(number), population=population)
        for side in SIDES[design]
        for number, population in enumerate(data.draw(populations))
    ]
    sampled = [each for each in strata if design != "elusion" or not each.is_produced]
    size = data.draw(st.integers(len(sampled), sum(each.population for each in sampled)))
    planned = sized(terms_of(design, stratify_by="field"), strata, size, Expected(0.9, 0.9), 0.8)
    assert sum(each.size for each in planned) == size
    assert all(1 <= each.size <= each.population for each in planned[-len(sampled) :])
