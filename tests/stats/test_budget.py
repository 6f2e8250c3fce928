from dataclasses import astuple

import numpy as np
import pytest

from labelplan.errors import InvalidInput
from labelplan.stats import Matter, Range, Rates, recall_plan
from labelplan.stats.finishing import StoppingPoints

RICHNESS = Range.around(0.02)


def test_reading_everything_is_plain_arithmetic():
    rates = Rates(hourly_rate=90, reviewers=10)
    everything = Matter(360_000, RICHNESS, rates).budget(0.75).read_everything
    assert astuple(everything.hours) == pytest.approx((7_200, 8_000, 9_000))
    assert (everything.days.expected, everything.cost.expected) == pytest.approx((100, 720_000))


def test_stages_add_up_at_their_own_rates():
    budget = Matter(500_000, Range(0.01, 0.02, 0.04), Rates(expert_hourly_rate=450)).budget(0.8)
    stages = [budget.richness_sample, budget.training, budget.review, budget.validation]
    assert budget.total.cost.expected == pytest.approx(sum(stage.cost.expected for stage in stages), abs=0.03)
    assert budget.total.documents.expected == sum(stage.documents.expected for stage in stages)
    assert budget.training.cost.expected == pytest.approx(400 * 10)
    assert budget.total.cost.low < budget.total.cost.expected < budget.total.cost.high


def test_review_length_matches_a_simulated_ranking_of_that_auc():
    budget = Matter(
        400_000, RICHNESS, Rates(), auc=Range.around(0.921), richness_margin=None, training_size=0
    ).budget(0.8)
    relevant = np.arange(400_000) < 8_000
    ranked = relevant[np.argsort(-np.random.default_rng(0).normal(2 * relevant))]  # AUC = Phi(2 / sqrt 2)
    reads = np.searchsorted(ranked.cumsum(), budget.review_to_recall * 8_000)
    assert budget.review.documents.expected == pytest.approx(reads, rel=0.04)
    found = round(8_000 * budget.review_to_recall)
    assert (
        budget.validation.documents.expected == recall_plan(found, 400_000 - found, 0.8, found / 8_000).size
    )


def test_dearer_validation_pushes_the_review_further():
    cheap, dear = (Matter(10**6, RICHNESS, Rates(expert_hourly_rate=rate)).budget(0.75) for rate in (60, 900))
    assert 0.75 < cheap.review_to_recall < dear.review_to_recall


@pytest.mark.parametrize("relevant", [60, 2_000, 30_000])
def test_cheapest_finish_is_near_the_best_of_every_exact_plan(relevant):
    share = np.linspace(0.5, 1, 51)
    review = 100_000 * (share - 0.5) ** 6 * 40 + relevant * (share - 0.5)
    outlook = StoppingPoints(100_000, review, relevant * share, relevant * (1 - share), Rates(), 0.05, 0.8)
    best = min(finish.cost for place in range(51) if (finish := outlook.finish_at(place, 0.75)))
    assert best <= outlook.cheapest(0.75).cost <= 1.05 * best


def test_a_budget_buys_the_target_that_costs_that_much():
    matter = Matter(10**6, RICHNESS, Rates())
    cost = matter.budget(0.8).total.cost.expected
    assert (matter.provable_recall(cost + 1), matter.provable_recall(cost - 1)) == (0.8, 0.79)
    assert matter.reachable_recall(cost) > 0.8
    assert matter.provable_recall(100) is None


@pytest.mark.parametrize("documents", [2, 50, 3_000, 10**9])
def test_any_corpus_size_gives_ordered_ranges(documents):
    total = Matter(documents, Range.around(0.5), Rates(), confidence=0.9999999).budget(0.99).total
    assert 0 < total.cost.low <= total.cost.expected <= total.cost.high < np.inf


def test_richness_outside_its_own_range_is_refused():
    with pytest.raises(InvalidInput, match="between richness_low and richness_high"):
        Matter(1_000, Range(0.1, 0.05, 0.2), Rates())
