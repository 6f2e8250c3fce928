"""Validators who err: sensitivity, and the second look."""

import pytest

from labelplan.certification.validation.verification import verify
from tests.support.matters import Matter


@pytest.fixture
def matter(sqlite_api):
    return Matter(sqlite_api)


def due(draw):
    return draw.download("ids", format="txt", second_look=True).decode().splitlines()


@pytest.mark.parametrize("design", ["two_sided", "elusion", "sequential"])
@pytest.mark.parametrize("missed, status", [(10, "passed"), (11, "failed")])
def test_sensitivity_goes_into_the_claim(sqlite_api, design, missed, status):
    """If half of the missed are seen, 10 hits stand for 20, which is all that 60 found allow at 75%."""
    matter = Matter(sqlite_api, size=100, missed=missed)
    draw = matter.draw(design=design, sensitivity=0.5, size=100 if design == "two_sided" else 40)
    result = draw.label()
    assert "recognise as few as 50% of the missed" in result["statement"]
    assert verify(draw.report(), draw.sets()).status == result["status"]
    if design != "sequential":
        assert result["status"] == status
        assert result["recall"]["low"] == pytest.approx(60 / (60 + 2 * missed))
        assert result["recall"]["missed_high"] == 2 * missed
    assert (result["recall"]["low"] >= 0.75) == (result["status"] == "passed")


def test_sensitivity_enlarges_the_sample_as_the_calculator_says(matter):
    body = {"found": 60, "discarded": 340, "target": 0.75, "expected_recall": 0.95, "sensitivity": 0.75}
    size = matter.api.ok("POST", "/v1/calc/recall-plan", json=body)["size"]
    assert matter.plan(expected_recall=0.95, sensitivity=0.75)["size"] == size
    assert matter.plan(expected_recall=0.95)["size"] < size
    assert "sensitivity 0.5" in matter.refusal(expected_recall=0.85, sensitivity=0.5)


@pytest.mark.parametrize("design", ["two_sided", "elusion", "blind", "sequential"])
def test_a_second_look_saves_a_good_review_from_false_hits(matter, design):
    draw = matter.draw(design=design, size=200, second_look=True)
    false = [each for each in draw.ids if each not in matter.relevant][:30]
    draw.label(false, "positive")
    waiting = draw.label([each for each in draw.ids if each not in false])
    assert (waiting["status"], waiting["awaiting_second_look"], due(draw)) == ("awaiting_labels", 30, false)

    result = draw.label(false, final=True)
    assert (result["status"], result["verdict"]["missed"], due(draw)) == ("passed", [], [])
    assert "was read again" in result["statement"]
    assert "changed before the verdict" not in result["statement"]
    assert any("overturned 30 of 30" in each and "falls short" in each for each in result["cautions"])
    assert verify(draw.report(), draw.sets()).status == "passed"


def test_a_file_sent_twice_is_no_second_look_and_there_is_no_third(sqlite_api):
    poor = Matter(sqlite_api, missed=100)
    draw = poor.draw(size=100, second_look=True)
    hits = [each for each in draw.ids if each in poor.missed]
    draw.label()
    assert draw.label()["awaiting_second_look"] == len(hits)
    assert draw.label(hits[1:], final=True)["received"]["confirmed"] == len(hits) - 1
    assert "will not count" in draw.label(hits[1:], "negative", final=True)["cautions"][-1]
    result = draw.label(hits[:1], "negative")
    assert (result["status"], result["verdict"]["missed"]) == ("failed", hits[1:])
    assert verify(draw.report(), draw.sets()).status == "failed"


def test_a_wrongly_produced_document_gets_a_second_look_and_abandoning_keeps_it(matter):
    draw = matter.draw(design="two_sided", size=400, second_look=True)
    matter.relevant.remove(matter.found[0])
    assert draw.label()["status"] == "awaiting_labels"
    assert due(draw) == matter.found[:1]
    result = draw.abandon()
    assert (result["outcome"], result["verdict"]["wrongly_produced"]) == ("abandoned", matter.found[:1])
    assert verify(draw.report(), draw.sets()).outcome == "abandoned"
