"""The default design, precision, and groups."""

from collections import Counter

import pytest

from labelplan.certification.validation.verification import verify
from tests.features.validations.test_designs import by_hash
from tests.support.matters import Matter


@pytest.fixture
def matter(sqlite_api):
    return Matter(sqlite_api, size=1000, found=200, missed=4, design=None)


def calculated(api, tallies):
    counts = {True: [], False: []}
    for each in tallies:
        count = {"population": each["population"], "sample": each["sample"], "hits": each["positive"]}
        counts[each["name"].startswith("produced")].append(count)
    body = {"design": "sampled", "produced": counts[True], "discarded": counts[False]}
    return api.ok("POST", "/v1/calc/recall", json=body)


def test_the_default_draw_tests_both_sides_and_states_precision(matter):
    matter.relevant -= set(matter.found[::10])
    draw = matter.draw(0.5, size=300, seed=4)
    prefix = f"{draw.first['nonce']}:4"
    sizes = [each["size"] for each in draw.first["strata"]]
    samples = by_hash(matter.found, prefix)[: sizes[0]] + by_hash(matter.pile, prefix)[: sizes[1]]
    assert min(sizes) >= 30
    assert draw.ids == by_hash(samples, f"order:{prefix}")

    result = draw.label()
    expected = calculated(matter.api, result["verdict"]["counts"])
    assert (result["design"], result["status"]) == ("two_sided", "passed")
    assert result["recall"]["low"] == expected["low"]
    assert result["precision"]["low"] == expected["precision"]["low"] < result["precision"]["estimate"]
    assert "precision is at least" in result["statement"]
    assert result["statement"].endswith("The sample's labels are taken as correct.")


def test_a_padded_production_passes_an_elusion_test_but_not_the_default(sqlite_api):
    """Of 900 produced documents 100 are relevant, and 60 are missed: recall is 62.5%."""
    matter = Matter(sqlite_api, size=1500, found=900, missed=60, design=None)
    matter.relevant -= set(matter.found[100:])
    assert matter.draw(0.8, design="elusion", size=400, attempts=2).label()["status"] == "passed"
    result = matter.draw(0.8, size=800).label()
    assert (result["status"], result["precision"]["low"] < 0.2) == ("failed", True)
    assert matter.plan(0.8)["plan"]["expected_precision"] == result["precision"]["estimate"]


@pytest.mark.parametrize("target, status", [(0.7, "passed"), (0.71, "failed")])
def test_a_precision_target_decides_too(matter, target, status):
    matter.relevant -= set(matter.found[:60])
    result = matter.draw(target_precision=target, size=1000).label()
    assert (result["status"], result["precision"]["low"]) == (status, 0.7)
    assert result["recall"]["reaches_target"]
    assert ("fails on precision" in result["statement"]) == (status == "failed")


def test_a_precision_target_enlarges_the_productions_share(matter):
    plain, precise = (matter.plan(expected_precision=0.9, target_precision=each) for each in (None, 0.82))
    assert precise["strata"][0]["size"] > 3 * plain["strata"][0]["size"]
    assert "does not sample the production" in matter.refusal(design="elusion", target_precision=0.8)
    assert "target_precision" in matter.refusal(target_precision=0.8, expected_precision=0.7)


def test_a_new_review_does_not_escape_a_failure_on_precision(matter):
    draw = matter.draw(0.3, target_precision=0.8, size=400)
    draw.label([each for each in draw.ids if each in matter.found][::2], "negative")
    assert draw.label()["recall"]["reaches_target"]
    matter.new_review("A fresh start")
    assert not matter.plan(0.3, target_precision=0.8)["plan"]["can_pass"]
    assert matter.plan(0.3)["plan"]["can_pass"]


@pytest.mark.parametrize("design", ["two_sided", "elusion", "blind"])
def test_each_group_is_drawn_from_and_has_limits_of_its_own(matter, design):
    topics = {each["id"]: each["topic"] for each in matter.documents}
    draw = matter.draw(design=design, stratify_by="TOPIC", size=300)
    result = draw.label()
    sets, prefix = draw.sets(), f"{result['nonce']}:{result['seed']}"
    assert (result["stratify_by"], len(draw.ids)) == ("topic", 300)
    for stratum in result["strata"]:
        ids = sets[stratum["name"]]
        assert {topics[each] for each in ids} == {stratum["group"]}
        assert set(ids).intersection(draw.ids) == set(by_hash(ids, prefix)[: stratum["size"]])
    groups = result["verdict"]["groups"]
    assert {each["group"]: each["population"] for each in groups} == Counter(topics.values())
    assert all(each["sample"] for each in groups)
    if design != "elusion":
        own = [each for each in result["verdict"]["counts"] if each["group"] == groups[0]["group"]]
        assert groups[0]["recall"]["low"] == calculated(matter.api, own)["low"]
    assert verify(draw.report(), sets).status == result["status"] == "passed"
    assert all(each["group"] in draw.download("report", format="html").decode() for each in groups)


def test_groups_that_cannot_work_are_refused(matter):
    assert "one random order" in matter.refusal(design="sequential", stratify_by="topic")
    assert "topic" in matter.refusal(stratify_by="subject")
    assert "not clusters" in matter.refusal(stratify_by={"clusters": 3})
    assert "a document from each" in matter.refusal(stratify_by="topic", size=3)
