"""Each way in which a determined user could try to have a poor review pass."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from labelplan.certification.validation.verification import verify
from labelplan.errors import InvalidInput
from tests.support.inprocess import running_service
from tests.support.jobs import run_one
from tests.support.matters import Draw, Matter


@pytest.fixture
def poor(sqlite_api):
    """True recall is 60 / 160, so no honest sample of 100 proves 75%."""
    return Matter(sqlite_api, missed=100)


@pytest.fixture
def good(sqlite_api):
    return Matter(sqlite_api)


@pytest.fixture(scope="module")
def idle_service(tmp_path_factory):
    with running_service(tmp_path_factory.mktemp("data"), work=False) as running:
        yield running


@pytest.fixture
def paused(idle_service):
    """A matter whose jobs run only when they are waited for."""
    with idle_service.client() as api:
        wait = api.wait

        def work_and_wait(job):
            while run_one(idle_service):
                pass
            return wait(job)

        api.wait = work_and_wait
        yield Matter(api)


def test_shopping_for_a_seed_tells_nothing_of_the_draw(poor):
    first, second = (poor.draw(size=100, seed=1, attempts=2) for _ in range(2))
    assert first.first["nonce"] != second.first["nonce"]
    assert set(first.ids) != set(second.ids)
    assert "nonce" in poor.refusal(nonce=first.first["nonce"])


def test_coding_a_failed_samples_hits_does_not_clean_the_next_sample(poor):
    first = poor.draw(size=100, seed=1, attempts=2)
    poor.code(first.label()["verdict"]["missed"], "positive")
    second = poor.draw(size=100, seed=1).label()
    assert (second["status"], second["attempt"]) == ("failed", 2)
    assert second["verdict"]["missed"]
    assert [(each["id"], each["status"]) for each in second["other_validations"]] == [(first.id, "failed")]


def test_coding_the_drawn_documents_in_the_review_does_not_take_them_out_of_the_sample(poor):
    draw = poor.draw(size=100)
    hits = [each for each in draw.ids if each in poor.relevant]
    poor.code(hits, "positive")
    result = draw.label()
    assert (result["status"], result["found"], result["verdict"]["missed"]) == ("failed", 60, hits)


@pytest.mark.parametrize("ending", ["failed", "abandoned", "left open"])
def test_a_draw_past_the_declared_attempts_never_passes(good, ending):
    first = good.draw(size=100)
    if ending == "failed":
        first.label(value="positive")
    elif ending == "abandoned":
        assert first.abandon()["outcome"] == "abandoned"
    result = good.draw(size=300).label()
    assert result["recall"]["reaches_target"]
    assert (result["status"], result["outcome"]) == ("failed", "past_declared_attempts")
    assert result["confidence"] == 0.9
    assert result["statement"].startswith("With 90% confidence")
    assert good.plan(design="sequential", target_recall=0.5)["confidence"] == 0.85


def test_declared_attempts_share_the_error_in_advance(good):
    result = good.draw(size=100, attempts=2).label()
    body = {"design": "elusion", "found": 60, "discarded": {"population": 340, "sample": 100, "hits": 0}}
    halved, whole = (
        good.api.ok("POST", "/v1/calc/recall", json=body | {"confidence": level})["low"]
        for level in (0.975, 0.95)
    )
    assert result["recall"]["low"] == halved < whole
    assert (result["status"], result["confidence"]) == ("passed", 0.95)


def test_attempts_and_confidence_cannot_be_declared_after_a_look(poor):
    poor.draw(size=100).label()
    assert "declared 1" in poor.refusal(409, attempts=5)
    assert "declared 0.95" in poor.refusal(409, confidence=0.8)


def test_a_lowered_target_is_disclosed(poor):
    poor.draw(size=100, attempts=2).label()
    result = poor.draw(0.2, size=300).label()
    assert result["status"] == "passed"
    assert any("lowered" in each and "75%" in each for each in result["cautions"])


def test_concurrent_requests_are_separate_attempts(api):
    good = Matter(api)

    def start(_):
        return good.api.run(good.url, json={"target_recall": 0.75, "size": 200})

    with ThreadPoolExecutor(4) as pool:
        results = [Draw(good, answer).label() for answer in list(pool.map(start, range(4)))]
    assert sorted((each["attempt"], each["status"]) for each in results) == [
        (1, "passed"),
        *((attempt, "failed") for attempt in (2, 3, 4)),
    ]


def test_two_queued_requests_cannot_both_declare(paused):
    jobs = [paused.api.ok("POST", paused.url, json={"target_recall": 0.75, "attempts": n}) for n in (1, 5)]
    first, second = map(paused.api.wait, jobs)
    assert (first["status"], second["status"], second["error"]["status"]) == ("succeeded", "failed", 409)


def test_a_cancelled_job_shows_nothing_and_a_finished_one_cannot_be_cancelled(paused):
    api = paused.api
    cancelled = api.ok("POST", paused.url, json={"target_recall": 0.75})
    assert api.ok("POST", f"/v1/jobs/{cancelled['id']}/cancel")["result_url"] is None
    job = api.ok("POST", paused.url, json={"target_recall": 0.75})
    while_queued = api.get("/v1/jobs").text + api.get("/v1/audit").text + api.get(paused.url).text
    draw = Draw(paused, api.result(job))
    assert draw.first["nonce"] not in while_queued
    api.refused("POST", f"/v1/jobs/{job['id']}/cancel", 409)
    assert (draw.first["attempt"], draw.report()["elsewhere"]["requests_without_draw"]) == (1, 1)


def test_the_sets_are_frozen_when_the_request_is_accepted(paused):
    job = paused.api.ok("POST", paused.url, json={"target_recall": 0.75})
    paused.code(paused.pile[:50], "positive")
    paused.code(paused.found[:1], "negative")
    result = paused.api.result(job)
    assert (result["found"], result["discarded"], result["stale"]) == (60, 340, True)


def test_a_draw_cannot_slip_in_ahead_of_a_queued_import(paused):
    job = paused.api.ok("POST", f"/v1/corpora/{paused.corpus}/imports", json={"documents": [{"id": "late"}]})
    assert job["id"] in paused.refusal(409)
    paused.api.result(job)
    assert paused.draw().first["discarded"] == 341


def test_neither_a_validation_nor_its_review_can_be_removed(poor):
    draw = poor.draw(size=100)
    poor.api.refused("DELETE", draw.url, 405)
    poor.api.refused("DELETE", f"/v1/reviews/{poor.review}", 409)


def test_a_new_review_of_the_same_production_does_not_escape_a_failure(api):
    good = Matter(api)
    first = good.draw(size=100)
    first.label(value="positive")
    good.found = good.found + good.pile[-5:]
    good.new_review("A fresh start")
    assert not good.plan(attempts=5)["plan"]["can_pass"]
    second = good.draw(size=100)
    result = second.label()
    assert result["recall"]["reaches_target"]
    assert (result["outcome"], result["confidence"]) == ("past_declared_attempts", 0.9)
    assert "1 failed on nearly the same production" in result["statement"]
    assert [each["id"] for each in result["inherited"]] == [first.id]
    assert [each["id"] for each in first.now()["other_validations"]] == [second.id]
    report, sets = second.report(), {"discarded": good.pile[:-5]}
    assert verify(report, sets).status == "failed"
    with pytest.raises(InvalidInput, match="inherited"):
        verify(report | {"other_validations": []}, sets)


def test_a_new_review_may_spend_the_error_that_the_first_one_left(good):
    good.draw(size=100, attempts=2).abandon()
    good.new_review("A fresh start")
    result = good.draw(size=100, attempts=2).label()
    assert (result["status"], result["confidence"]) == ("passed", 0.95)
    assert "Other reviews" not in result["statement"]
    assert not good.plan()["plan"]["can_pass"]


@pytest.mark.parametrize("first", [{"size": 100}, {"size": 5}, {"size": 100, "target_recall": 0.99}])
def test_another_reviews_draw_that_was_no_lost_chance_at_the_claim_is_only_disclosed(good, first):
    """It passed, could not have passed, or failed a higher target while it proved this one."""
    good.draw(**first).label()
    good.new_review("A fresh start")
    result = good.draw(size=100).label()
    assert (result["status"], result["inherited"]) == ("passed", [])
    assert "1 sample of their own" in result["statement"]


def test_another_reviews_open_draw_is_in_the_statement(good):
    good.draw(size=100)
    good.new_review("A fresh start")
    assert (
        "0 passed; if they ask the same question, the confidence is only 90%"
        in good.draw(size=100).label()["statement"]
    )


def test_a_review_of_another_question_is_listed_but_takes_no_confidence(good):
    first = good.draw(size=100)
    first.label(value="positive")
    good.found = good.found[:15]
    good.new_review("Privileged")
    result = good.draw(size=300).label(value="negative")
    assert [(each["id"], each["overlap"]) for each in result["other_validations"]] == [(first.id, 0.25)]
    assert (result["status"], result["confidence"]) == ("passed", 0.95)
    assert "Other reviews" not in result["statement"]


def test_deleting_the_corpus_and_uploading_it_again_does_not_hide_a_draw(api, service):
    good = Matter(api)
    good.draw(size=100).label(value="positive")
    good.api.ok("DELETE", f"/v1/corpora/{good.corpus}")
    again = Matter(good.api).draw(size=100)
    assert "1 sample drawn from other uploads" in again.label()["statement"]
    assert again.report()["elsewhere"]["on_deleted_corpora"] == 1
    with service.client() as stranger:
        assert Matter(stranger).draw().first["draws_on_copies"] == 0


def test_neither_the_reviews_labels_nor_another_validations_are_reused(api):
    matter = Matter(api, rejected=340)
    first = matter.draw(size=340, attempts=2)
    assert (first.first["status"], first.first["labeled"]) == ("awaiting_labels", 0)
    first.label(matter.pile[:5], "positive")
    first.label(matter.pile[5:])
    assert api.ok("GET", f"/v1/reviews/{matter.review}")["counts"]["positive"] == 60
    second = matter.draw(size=340)
    matter.code(matter.pile, "Not Responsive")
    assert (second.now()["status"], second.now()["labeled"]) == ("awaiting_labels", 0)


def test_leaving_the_hits_unlabelled_brings_no_verdict_and_abandoning_counts_them_as_missed(good):
    draw = good.draw(size=200)
    assert draw.send(dict.fromkeys(draw.ids, "negative") | {draw.ids[7]: ""})["status"] == "awaiting_labels"
    result = draw.abandon()
    assert result["recall"]["reaches_target"]
    assert result["recall"]["missed_estimate"] == pytest.approx(340 / 200)
    assert (result["status"], draw.label()["status"]) == ("failed", "failed")
    good.api.refused("POST", f"{draw.url}/abandon", 409)


def test_labels_of_documents_outside_the_draw_cannot_dilute_it(poor):
    draw = poor.draw(size=100)
    outsider = next(each for each in poor.pile if each not in draw.ids)
    labels = [{"id": each, "value": "negative"} for each in (*draw.ids, outsider)]
    assert outsider in poor.api.refused("POST", f"{draw.url}/labels", json={"labels": labels})
    assert draw.now()["labeled"] == 0


@pytest.mark.parametrize("design", ["two_sided", "elusion", "blind", "sequential"])
def test_coding_the_hits_neutral_counts_against_the_claim(poor, design):
    draw = poor.draw(design=design, size=200)
    values = dict.fromkeys(poor.found, "positive") | dict.fromkeys(poor.missed, "Tech Issue")
    result = draw.send({each: values.get(each, "negative") for each in draw.ids})
    assert result["status"] == "failed"
    assert result["verdict"]["recall_favouring_neutrals"]["low"] > result["recall"]["low"]
    assert set(result["verdict"]["undecided"]) <= set(poor.missed)


def test_a_neutral_code_on_a_produced_document_is_not_a_find(good):
    draw = good.draw(design="blind")
    draw.label(good.found[:10], "neutral")
    assert draw.label(good.ids[10:])["recall"]["found_low"] == 50


def test_overturning_the_hits_after_a_failure_leaves_it_failed(poor):
    draw = poor.draw(size=100)
    failed = draw.label()
    result = draw.label(value="negative")
    assert (result["status"], result["verdict"]) == ("failed", failed["verdict"])
    assert [each["id"] for each in result["hindsight"]["overturns"]] == failed["verdict"]["missed"]
    assert result["hindsight"]["recall_by_latest_labels"]["reaches_target"]


def test_overturns_after_a_pass_are_shown_beside_it(good):
    draw = good.draw(size=100)
    draw.label()
    result = draw.label(draw.ids[:10], "positive")
    assert (result["status"], result["hindsight"]["also_missed"]) == ("passed", draw.ids[:10])
    assert "would not pass" in result["statement"]
    assert any("overturned" in each and "falls short" in each for each in result["cautions"])


@pytest.mark.parametrize("design", ["two_sided", "elusion", "blind"])
@pytest.mark.parametrize("by_way_of", ["negative", "neutral"])
def test_hits_cannot_be_taken_back_once_they_rule_out_a_pass(poor, design, by_way_of):
    draw = poor.draw(design=design, size=200)
    hits = [each for each in draw.ids[:-1] if each in poor.missed]
    draw.label(draw.ids[:-1])
    assert "will not count" in draw.label(hits, by_way_of)["cautions"][-1]
    draw.label(hits, "negative")
    result = draw.label(draw.ids[-1:])
    assert (result["status"], result["verdict"]["missed"][: len(hits)]) == ("failed", hits)
    assert {each["id"] for each in result["hindsight"]["overturns"]} == set(hits)
    assert result["hindsight"]["recall_by_latest_labels"]["reaches_target"]


def test_wrongly_produced_documents_cannot_be_taken_back_either(good):
    draw = good.draw(design="blind", target_recall=0.9, size=200)
    draw.label([each for each in draw.ids if each in good.found], "negative")
    assert draw.label()["status"] == "failed"


def test_a_sequential_draws_hits_stay_counted(poor):
    draw = poor.draw(design="sequential")
    hits = draw.label(draw.ids[:40])["progress"]["hits"]
    result = draw.label(draw.ids[:40], "negative")
    assert result["progress"]["hits"] == hits > 0
    assert "cannot be taken back" in result["cautions"][-1]
    assert len(draw.label(value="negative")["verdict"]["missed"]) == hits
    assert verify(draw.report(), {"discarded": poor.pile}).verdict.counts[1].positive == hits


def test_a_slip_can_be_corrected_and_neutrals_decided_before_the_verdict(good):
    draw = good.draw(size=100)
    draw.send({draw.ids[0]: "positive"} | dict.fromkeys(draw.ids[1:30], "neutral"))
    result = draw.label()
    assert (result["status"], result["verdict"]["missed"]) == ("passed", [])
    assert len(result["hindsight"]["changed_before_verdict"]) == 30
    assert "changed before the verdict" in result["statement"]


def test_a_label_cannot_be_withdrawn(poor):
    draw = poor.draw(size=100)
    body = {"labels": [{"id": draw.ids[0], "value": None}], "blank_clears": True}
    assert "withdrawn" in poor.api.refused("POST", f"{draw.url}/labels", json=body)


def test_concurrent_uploads_bring_one_verdict(api):
    good = Matter(api)
    draw = good.draw(size=100)
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda value: draw.label(value=value), ["positive", "negative"] * 3))
    assert len({each["status"] for each in results}) == 1
    assert {each["verdict_upload"] for each in results} == {1}


def test_concurrent_parts_of_a_sample_still_complete_it(api):
    good = Matter(api)
    draw = good.draw(size=100)
    with ThreadPoolExecutor(5) as pool:
        results = list(pool.map(draw.label, [draw.ids[start::5] for start in range(5)]))
    assert sorted(each["status"] for each in results) == ["awaiting_labels"] * 4 + ["passed"]


def test_skipping_the_hits_of_a_sequential_draw_stops_the_count(poor):
    draw = poor.draw(design="sequential")
    gap = next(index for index, each in enumerate(draw.ids) if each in poor.relevant)
    result = draw.label([each for each in draw.ids if each not in poor.relevant])
    assert (result["status"], result["labeled"]) == ("awaiting_labels", 240)
    assert result["progress"]["prefix"] == gap
    assert draw.label()["status"] == "failed"


def test_labels_that_call_known_relevant_documents_irrelevant_are_listed(poor):
    first = poor.draw(size=340, attempts=2)
    first.label(poor.missed[:60])
    first.abandon()
    second = poor.draw(size=340)
    poor.code(poor.missed[60:], "positive")
    result = second.label(value="negative")
    assert sorted(result["contradicted"]) == poor.missed
    assert "not relevant 100 documents" in result["statement"]


def test_a_production_that_a_blind_sample_showed_padded_cannot_be_taken_on_trust(api):
    matter = Matter(api, missed=40, rejected=40)
    padding = matter.pile[-200:]
    matter.code(padding, "positive")
    early = matter.draw(size=140, attempts=3)
    assert "assumes that every document coded relevant is" in early.label()["statement"]
    blind = matter.draw(design="blind").label()
    assert (blind["status"], blind["recall"]["low"]) == ("failed", 0.6)
    assert early.now()["disputed"] == padding
    assert "200 documents that a blind validation" in early.now()["statement"]
    for design in ("elusion", "sequential"):
        assert "at least 200 of them are not" in matter.refusal(409, design=design)
    assert matter.plan(design="blind")["plan"]["can_pass"]
    matter.code(padding, "negative")
    assert matter.draw(size=340).label()["recall"]["low"] == 0.6


def test_recoding_only_the_padding_that_was_sampled_is_not_enough(poor):
    poor.code(poor.pile[-200:], "positive")
    seen = poor.draw(design="blind", size=180, attempts=2).label()["verdict"]["wrongly_produced"]
    poor.code(seen, "negative")
    assert "of them are not" in poor.refusal(409)


def test_padding_the_production_with_copies_is_disclosed(good):
    copies = [{"id": f"COPY{number}", "text": good.documents[0]["text"]} for number in range(40)]
    good.api.add(good.corpus, copies)
    good.code([each["id"] for each in copies], "positive")
    assert any("40 repeat the text" in each for each in good.draw().first["cautions"])
