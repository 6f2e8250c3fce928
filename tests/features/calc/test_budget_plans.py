"""Every plan is one that could be carried out, and the plans of one matter agree with each other."""

import math
import random

import pytest

from labelplan.features.calc.budget import BudgetRequest, budget


def plan(**body):
    return budget(BudgetRequest(**body))


def random_request(seed):
    rng = random.Random(seed)

    def spread(low, high):
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    documents = round(spread(10, 10**8) if seed % 2 else spread(300, 30_000))
    richness = spread(max(1.01 / documents, 0.001), 0.7)
    body = {"documents": documents, "richness": richness, "target_recall": round(rng.uniform(0.3, 0.98), 2)}
    options = {
        "richness_low": richness / 2,
        "richness_high": richness * 1.3,
        "hourly_rate": spread(20, 200),
        "expert_hourly_rate": spread(40, 900),
        "auc": rng.uniform(0.55, 0.999),
        "richness_margin": rng.choice([None, 0.01, 0.05]),
        "training_size": rng.choice([0, 50, 3_000]),
        "confidence": rng.choice([0.8, 0.9, 0.99]),
        "power": rng.choice([0.5, 0.9, 0.99]),
    }
    body |= {name: value for name, value in options.items() if rng.random() < 0.5}
    if seed % 3 == 0:
        body |= {
            "miss_rate": rng.choice([0, 0.05, 0.18, 0.6]),
            "false_hit_rate": rng.choice([0.001, 0.02, 0.3]),
        }
    return body | {"budget": round(documents * spread(0.02, 4), 2)}


@pytest.mark.parametrize("seed", range(60))
def test_a_plan_is_possible_and_adds_up(seed):
    body = random_request(seed)
    answer, documents = plan(**body), body["documents"]
    proof = answer.running_proof
    for route, stages in [(answer, [answer.richness_sample, answer.validation]), (proof, [proof.rounds])]:
        if route.reads_everything:
            assert not any(stage.documents.expected for stage in stages)
        stages += [route.training, route.review, route.checks]
        assert sum(stage.documents.expected for stage in stages) == route.total.documents.expected
        assert sum(stage.cost.expected for stage in stages) == pytest.approx(
            route.total.cost.expected, abs=0.05
        )
        assert all(0 <= stage.documents.low <= stage.documents.high <= documents for stage in stages)
        if "miss_rate" not in body:
            assert route.total.documents.high <= documents
            assert route.total.cost.expected <= answer.read_everything.cost.expected
    assert body["target_recall"] < answer.review_to_recall <= 1


@pytest.mark.parametrize("seed", range(60))
def test_cost_never_falls_as_the_target_rises_and_a_budget_buys_what_it_covers(seed):
    body = random_request(seed)
    answer, higher = plan(**body), plan(**body | {"target_recall": body["target_recall"] + 0.01})
    points = sorted([*answer.curve, *higher.curve], key=lambda point: point.target_recall)
    buys = answer.buys
    for name, bought in [
        ("cost", buys.provable_recall or 0),
        ("running_proof_cost", buys.running_proof_recall or 0),
    ]:
        costs = [getattr(point, name) for point in points]
        assert costs == sorted(costs)
        assert [cost <= body["budget"] for cost in costs] == [
            each.target_recall <= bought + 1e-9 for each in points
        ]
        assert bought <= buys.reachable_recall <= 1


def test_a_small_corpus_is_simply_read():
    answer = plan(documents=600, richness=0.05)
    assert answer.reads_everything and answer.saving == 0
    assert (answer.total.documents.expected, answer.validation.documents.expected) == (600, 0)


def test_a_budget_that_covers_reading_everything_buys_that():
    answer = plan(documents=5_000, richness=0.02, hourly_rate=55, expert_hourly_rate=400, budget=7_000)
    assert answer.total.cost.expected == 6_111.11
    assert (answer.buys.provable_recall, answer.buys.reachable_recall) == (1, 1)
    assert answer.statement.endswith("a budget of 7,000 pays for reading everything.")


def test_dear_experts_do_not_make_a_higher_target_cheaper():
    curve = plan(documents=10_000, richness=0.01, hourly_rate=55, expert_hourly_rate=300).curve
    costs = [point.cost for point in curve]
    assert costs == sorted(costs) and costs[-1] == 12_222.22


def test_reviewers_errors_raise_both_prices_and_bring_checks():
    matter = {"documents": 500_000, "richness": 0.03, "expert_hourly_rate": 240}
    flawless, fallible = plan(**matter), plan(**matter, miss_rate=0.18, false_hit_rate=0.02)
    for before, after in [(flawless, fallible), (flawless.running_proof, fallible.running_proof)]:
        assert after.total.cost.expected > 1.2 * before.total.cost.expected
        assert after.checks.documents.expected > before.checks.documents.expected == 0
