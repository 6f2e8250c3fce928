"""What a plan's chance of passing rests on."""

import pytest

from tests.support.matters import Matter


@pytest.fixture
def matter(sqlite_api):
    return Matter(sqlite_api, design=None)


def forecast(api, found):
    """Return a review that has read a sample and `found` other relevant documents, and its forecast."""
    matter = Matter(api, found=0, rejected=0, design=None)
    matter.relevant = {each["id"] for each in matter.documents if each["topic"] == "pricing"}
    _, ids = api.sample(matter.corpus, size=150, seed=1)
    api.label(matter.review, {each: each in matter.relevant for each in ids})
    matter.code(sorted(matter.relevant.difference(ids))[:found], "positive")
    matter.code([each for each in matter.ids[1:100:5] if each not in matter.relevant], "negative")
    return matter, api.run(f"/v1/reviews/{matter.review}/forecasts", json={})


def test_without_evidence_no_chance_is_given(matter):
    plan = matter.plan()
    assert (plan["plan"]["power"], plan["evidence"]) == (None, None)
    assert "%" not in plan["statement"]
    assert "87.5% is only assumed" in plan["warnings"][0]
    told = matter.plan(expected_recall=0.875)
    assert (told["size"], told["warnings"]) == (plan["size"], [])
    assert 0.8 <= told["plan"]["power"] < 0.9


def test_a_forecast_sizes_the_sample(sqlite_api):
    matter, made = forecast(sqlite_api, 400)
    expected = made["planning_recall"]
    plan = matter.draw().first
    assert (plan["plan"]["expected_recall"], plan["plan"]["expected_recall_from"]) == (expected, "forecast")
    assert plan["size"] == matter.plan(expected_recall=expected)["size"]


def test_a_correction_does_not_discard_a_poor_forecast_but_finding_more_moves_it(sqlite_api):
    matter, made = forecast(sqlite_api, 5)
    refusal = matter.api.post(matter.url, json=matter.request(target_recall=0.8)).json()
    assert (refusal["status"], refusal["code"]) == (422, "target-out-of-reach")
    matter.code(matter.ids[1:3], "neutral")
    assert "stale forecast" in matter.refusal(target_recall=0.8)
    plan = matter.plan(0.8)
    assert plan["plan"]["expected_recall"] == made["planning_recall"]
    assert plan["plan"]["power"] < 0.05
    assert "stale forecast" in plan["statement"]
    assert "Review further" in matter.plan(0.8, expected_recall=0.95)["warnings"][0]
    matter.code(matter.relevant, "positive")
    assert matter.plan(0.8)["plan"]["power"] >= 0.8


def test_a_failed_validation_is_evidence_and_a_new_volume_dilutes_it(sqlite_api):
    poor = Matter(sqlite_api, missed=100, design=None)
    failed = poor.draw(size=200, attempts=2).label()
    plan = poor.plan()
    assert (plan["evidence"]["id"], plan["evidence"]["stale"]) == (failed["id"], False)
    assert plan["plan"]["expected_recall"] == failed["recall"]["estimate"]
    assert plan["plan"]["power"] < 0.05
    sqlite_api.add(poor.corpus, [{"id": f"NEW{number}", "text": "more"} for number in range(400)])
    assert poor.plan()["evidence"]["recall_now"] == pytest.approx(failed["recall"]["estimate"] / 2)


def test_a_running_proof_is_evidence_and_is_disclosed(matter):
    api, review = matter.api, f"/v1/reviews/{matter.review}"
    api.ok("PUT", f"{review}/proof", json={"target_recall": 0.75})
    while not (proof := api.ok("GET", f"{review}/proof"))["rounds_counted"]:
        ids = api.ok("GET", api.run(f"{review}/batches", json={"goal": "prove"})["ids_url"])["ids"]
        labels = [{"id": each, "value": each in matter.relevant} for each in ids]
        api.ok("POST", f"{review}/labels", json={"labels": labels, "final": True})
    evidence = matter.plan()["evidence"]
    assert (evidence["source"], evidence["recall"]) == ("proof", proof["recall"]["estimate"])
    assert "running proof" in matter.draw(size=300).label()["statement"]


def test_open_batches_and_draws_are_mentioned(matter):
    draw = matter.draw(attempts=2)
    matter.api.run(f"/v1/reviews/{matter.review}/batches", json={"size": 7})
    plan = matter.plan(expected_recall=0.9)
    assert (plan["open_documents"], plan["open_validations"]) == (7, [draw.id])
    assert "7 documents" in plan["warnings"][0]
    assert "1 open draw" in plan["warnings"][1]
