from dataclasses import astuple

import numpy as np
import pytest

from labelplan.errors import InvalidInput
from labelplan.stats import Matter, Range, Rates

RICHNESS = Range.around(0.02)
SIMULATED = {"auc": Range.around(0.921), "richness_margin": None, "training_size": 0}


def ranked_relevance(rng):
    """8,000 of 400,000 documents are relevant, and the AUC is Phi(2 / sqrt 2)."""
    relevant = np.arange(400_000) < 8_000
    return relevant[np.argsort(-rng.normal(2 * relevant))]


def test_reading_everything_is_plain_arithmetic():
    rates = Rates(hourly_rate=90, reviewers=10)
    everything = Matter(360_000, RICHNESS, rates).budget(0.75).read_everything
    assert astuple(everything.hours) == pytest.approx((7_200, 8_000, 9_000))
    assert (everything.days.expected, everything.cost.expected) == pytest.approx((100, 720_000))


def test_review_length_matches_a_simulated_ranking_of_that_auc():
    budget = Matter(400_000, RICHNESS, Rates(), **SIMULATED).budget(0.8)
    reads = np.searchsorted(
        ranked_relevance(np.random.default_rng(0)).cumsum(), budget.review_to_recall * 8_000
    )
    assert budget.review.documents.expected == pytest.approx(reads, rel=0.04)
    assert budget.checks.documents.high == 0


def test_the_planned_reads_and_checks_reach_the_planned_recall_with_simulated_reviewers():
    plan = Matter(400_000, RICHNESS, Rates(), miss_rate=0.18, false_hit_rate=0.02, **SIMULATED).expected_plan(
        0.8
    )
    rng = np.random.default_rng(0)
    read = ranked_relevance(rng)[: plan.review]
    coded = read ^ (rng.random(len(read)) < np.where(read, 0.18, 0.02))
    recovered = read[~coded][: plan.checks].sum()
    assert recovered > 800
    assert ((read & coded).sum() + recovered) / 8_000 == pytest.approx(plan.review_to_recall, abs=0.01)


def test_dearer_validation_pushes_the_review_further():
    cheap, dear = (Matter(10**6, RICHNESS, Rates(expert_hourly_rate=rate)).budget(0.75) for rate in (60, 900))
    assert 0.75 < cheap.review_to_recall < dear.review_to_recall


@pytest.mark.parametrize("documents", [2, 50, 3_000, 10**9])
def test_any_corpus_size_gives_ordered_ranges(documents):
    total = Matter(documents, Range.around(0.5), Rates(), confidence=0.9999999).budget(0.99).total
    assert 0 < total.cost.low <= total.cost.expected <= total.cost.high < np.inf


def test_richness_outside_its_own_range_is_refused():
    with pytest.raises(InvalidInput, match="between richness_low and richness_high"):
        Matter(1_000, Range(0.1, 0.05, 0.2), Rates())
