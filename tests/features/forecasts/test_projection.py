import json
from dataclasses import replace

import numpy as np
import pytest

from labelplan.features.forecasts.history import heuristics_of
from labelplan.features.forecasts.projection import Evidence, project
from labelplan.features.forecasts.schemas import ForecastCounts, ForecastRequest, HistoryPoint, SampleUsed
from labelplan.stats import CurvePoint
from labelplan.stats.coding_errors import CodedDocuments
from labelplan.stats.rate_by_rank import PlacedSample


def evidence(unread, found, relevant, points=()):
    """A sample spread evenly over the queue, best first. Every label is final."""
    size, labeled = len(relevant), found + len(relevant)
    depths = (np.arange(size) + 0.5) * unread / size
    return Evidence(
        ForecastCounts(documents=unread + labeled, labeled=labeled, found=found, unread=unread),
        found,
        SampleUsed(id="sample", size=size, hits=sum(relevant), scoring="held_out", uncovered=0),
        PlacedSample(
            depths.round(),
            np.array(relevant, bool),
            np.ones(size, bool),
            np.full(size, (unread + labeled) / size),
            np.ones(size, bool),
            0,
        ),
        -depths,
        CodedDocuments(-depths, np.full(size, -1, np.int8), np.array(relevant, np.int8)),
        list(points),
        [],
    )


THINNING = (np.random.default_rng(0).random(2_000) < 12 / (15 + np.arange(2_000)) ** 1.15).tolist()


def test_dearer_validation_moves_the_split_towards_reviewing():
    plain, dear = (
        project(evidence(200_000, 3_000, THINNING), ForecastRequest(expert_hourly_rate=rate, targets=[]))
        for rate in (60, 1_200)
    )
    assert dear.split.cheapest.review > plain.split.cheapest.review > plain.targets[0].review.documents.low
    assert dear.split.cheapest.validation < plain.split.cheapest.validation
    assert plain.split.cheapest.cost == min(option.cost for option in plain.split.options)
    assert plain.split.options[0] != plain.split.cheapest != plain.split.options[-1]
    assert plain.targets[0].finish == plain.split.cheapest


def test_each_higher_target_costs_more_and_so_does_its_next_relevant_document():
    answer = project(evidence(200_000, 3_000, THINNING), ForecastRequest(targets=[0.6, 0.9]))
    for costs in zip(
        *((t.review.cost.expected, t.next_relevant_cost, t.finish.cost) for t in answer.targets), strict=True
    ):
        assert costs[0] < costs[1] < costs[2]


@pytest.mark.parametrize("exponent, verdict, pays", [(0.6, "more_labels_help", True), (0, "plateau", False)])
def test_training_pays_only_while_the_curve_rises(exponent, verdict, pays):
    points = [CurvePoint(size, 1 - 0.04 * (400 / size) ** exponent) for size in (25, 50, 100, 200, 400)]
    curve = project(evidence(200_000, 3_000, THINNING, points), ForecastRequest(targets=[])).learning_curve
    assert (curve.verdict, curve.pays) == (verdict, pays)


@pytest.mark.parametrize("unread", [0, 1, 12, 10**7])
@pytest.mark.parametrize("relevant", [[True], [False] * 50, [True] * 50, [False] * 49 + [True]])
def test_edges_give_finite_ordered_answers(unread, relevant):
    request = ForecastRequest(target_recall=0.999, targets=[0.01], confidence=0.9999999)
    answer = project(evidence(unread, max(sum(relevant), 1), relevant), request)
    json.dumps(answer.model_dump(), allow_nan=False)
    assert (
        0 < answer.recall.low <= answer.planning_recall <= answer.recall.expected <= answer.recall.high <= 1
    )
    for target in answer.targets:
        assert 0 <= target.review.documents.low <= target.review.documents.high <= unread


@pytest.mark.parametrize("unread", [0, 10**7])
@pytest.mark.parametrize("relevant", [[True], [True] * 50, [False] * 49 + [True]])
def test_edges_of_a_first_pass_give_finite_ordered_answers(unread, relevant):
    final = evidence(unread, sum(relevant), relevant)
    coded = CodedDocuments(final.scores, final.coded.final, final.coded.first_pass)
    sample = replace(final.sample, final=~final.sample.final)
    answer = project(replace(final, coded=coded, sample=sample), ForecastRequest(targets=[]))
    json.dumps(answer.model_dump(), allow_nan=False)
    assert 0 < answer.recall.low <= answer.planning_recall <= answer.recall.high <= 1
    assert 0 < answer.precision.low <= answer.precision.high <= 1
    assert all(option.review <= unread for option in answer.split.options)


@pytest.mark.parametrize(
    "curve, expected",
    [
        ([], (None, None, False)),
        ([(50, 20), (100, 40)], (0.4, None, False)),
        ([(200, 160), (500, 170), (600, 170)], (0, 0.8 * 400 / 11, False)),
        ([(200, 160), (900, 170), (1_200, 179)], (0.03, 0.8 * 1_000 / 20, True)),
    ],
)
def test_heuristics(curve, expected):
    signs = heuristics_of([HistoryPoint(labeled=labeled, found=found) for labeled, found in curve])
    assert (signs.recent_yield, signs.knee_ratio, signs.knee_reached) == pytest.approx(expected)


def test_a_small_validation_is_not_doomed_by_finding_fewer_than_expected():
    answer = project(evidence(300, 48, [True] * 33 + [False] * 267), ForecastRequest(expert_hourly_rate=240))
    assert answer.split.cheapest.chance_of_passing > 0.8
