"""Each way in which a user might get a claim that the evidence does not support."""

import json

import pytest

from labelplan.certification.proof.schemas import ProofReport
from labelplan.errors import InvalidInput
from tests.support.proofs import Proving, verify


@pytest.fixture
def proving(sqlite_api):
    return Proving(sqlite_api).coded()


def an_unproduced(proving, ids):
    return next(each for each in ids if not proving.truth[each])


def errors(proving):
    return [each["errors"] if each["counted"] else None for each in proving.report()["rounds"]]


def test_a_round_cannot_be_dropped_redrawn_or_answered_by_the_first_pass(proving, tmp_path):
    ids = proving.until_round()
    before = proving.get()["recall"]["low"]
    proving.api.ok("POST", f"{proving.url}/batches/{proving.last['id']}/release")
    assert proving.batch(seed=7) == proving.batch(seed=8) == ids

    proving.label(ids, final=False)
    proving.label(ids[1:])

    assert proving.batch() == ids[:1]
    assert errors(proving) == [None]
    assert proving.get()["recall"]["low"] < before + 0.02
    assert "Status: open" in proving.verified(tmp_path)


@pytest.mark.parametrize("value", ["positive", "neutral"])
def test_a_hit_cannot_be_talked_away_before_or_after_its_round_counts(proving, value):
    ids = proving.until_round()
    hit = an_unproduced(proving, ids)
    proving.label([hit], value)
    proving.label(ids)
    assert errors(proving) == [1]

    proving.label([hit])
    assert errors(proving) == [1]
    assert "has changed on 1 document" in proving.get()["cautions"][0]


def test_an_error_that_comes_to_light_later_is_paid_for(proving, tmp_path):
    ids = proving.until_round()
    proving.label(ids)
    proving.until_round()
    proving.label([an_unproduced(proving, ids)], "positive")
    assert errors(proving) == [1, None]
    assert "Verified" in proving.verified(tmp_path)


def test_a_declared_second_look_decides_once(proving, tmp_path):
    proving.set(second_look=True)
    ids = proving.until_round()
    false_hit, true_hit = [each for each in ids if not proving.truth[each]][:2]
    proving.set(second_look=False)
    proving.api.label(
        proving.id, {each: proving.truth[each] or each in (false_hit, true_hit) for each in ids}, final=True
    )
    assert proving.get()["open_round"]["second_looks"] == 2
    assert (proving.batch(), proving.step) == ([false_hit, true_hit], "second_look")
    assert proving.api.ok("GET", f"{proving.url}/batches/{proving.last['id']}")["outstanding"] == 2

    proving.api.label(proving.id, {false_hit: False, true_hit: True}, final=True)
    assert errors(proving) == [1]
    proving.label([true_hit], "negative")
    assert errors(proving) == [1]
    assert "Verified" in proving.verified(tmp_path)


def test_a_drawn_document_that_is_overwritten_or_removed_is_paid_for(proving, tmp_path):
    def replace(text, *ids):
        proving.api.add(proving.corpus, [{"id": each, "text": text} for each in ids], replace=True)

    ids = proving.until_round()
    read, once, twice, restored, removed = [each for each in ids if not proving.truth[each]][:5]
    proving.label([read])
    replace("Nothing to see.", read, once, twice, restored, removed)
    proving.label(ids)
    assert errors(proving) == [4]

    replace("Still nothing.", read, twice)
    replace("", restored)
    proving.label([restored])
    proving.api.run(f"/v1/corpora/{proving.corpus}/removals", json={"population": {"ids": [removed]}})
    assert errors(proving) == [4]

    proving.prove()
    assert proving.get()["disclosures"]["replaced_documents"]
    assert "Status: proved" in proving.verified(tmp_path)


def test_misses_that_the_rounds_overlooked_reopen_the_proof_when_they_turn_up(proving, tmp_path):
    read = proving.prove()
    overlooked = [each for each in proving.truth if each not in read and not proving.truth[each]][:40]
    proving.label(overlooked, "positive")
    proof = proving.get()
    assert proof["missed_high"] >= 39
    assert "more errors than the rounds allowed for" in proof["cautions"][0]
    assert "Status: open" in proving.verified(tmp_path)


def test_a_new_text_loses_the_exposure_of_the_old(proving, tmp_path):
    read = proving.prove()
    unread = [each for each in proving.truth if each not in read and not proving.truth[each]][:40]
    proving.api.add(proving.corpus, [{"id": each, "text": "New."} for each in unread], replace=True)
    assert proving.get()["missed_high"] >= 40
    assert "Status: open" in proving.verified(tmp_path)


def test_padding_and_recoding_by_first_pass_labels_gain_nothing(proving):
    read = proving.prove()
    proved = proving.get()["recall"]["low"]
    padding = [each for each in proving.truth if each not in read and not proving.truth[each]][:100]
    proving.label(padding, "positive", final=False)
    padded = proving.get()
    assert padded["precision"]["low"] <= 60 / 160
    # The padding is unproduced no longer, and no worse truth is ruled out by that.
    assert padded["recall"]["low"] <= proved

    dropped = [each for each in proving.truth if each not in read and proving.truth[each]]
    proving.label(dropped, "negative", final=False)
    assert proving.get()["missed_high"] >= len(dropped) > 15


def test_final_labels_outside_the_rounds_are_counted_in_the_statement(proving):
    proving.label(proving.truth)
    proof = proving.get()
    assert (proof["status"], proof["recall"]["low"]) == ("proved", 1)
    assert "600 of the 600 were given outside the random rounds" in proof["statement"]


def test_neutral_labels_count_as_misses_until_they_are_settled(proving):
    unreadable = [each for each, is_relevant in proving.truth.items() if not is_relevant]
    proving.label(unreadable, "neutral")
    problem = proving.api.failed(f"{proving.url}/batches", json={"goal": "prove"})
    assert "neutral on 540 documents" in problem["detail"]
    proving.label(unreadable)
    assert proving.get()["status"] == "proved"


def test_a_second_review_and_a_deleted_copy_are_disclosed(proving):
    api = proving.api
    copy = Proving(api).coded()
    for each in (proving, copy):
        each.until_round()
    api.ok("DELETE", f"/v1/corpora/{copy.corpus}")
    second = Proving(api, corpus=proving.corpus).coded()
    second.until_round()

    proof = second.get()

    assert [each["review_id"] for each in proof["disclosures"]["other_tests"]] == [proving.id]
    assert proof["disclosures"]["on_other_corpora"] == 1
    assert "2 other tests" in proof["statement"]


def test_verify_finds_a_forgery_even_under_a_fresh_digest(proving, tmp_path):
    ids = proving.until_round()
    proving.truth[an_unproduced(proving, ids)] = True
    proving.label(ids)
    proving.prove()
    report, population = proving.files(tmp_path)
    honest, lines = report.read_text(), population.read_text().splitlines(keepends=True)

    def refusal(change, digest=True):
        forged = json.loads(honest)
        change(forged)
        if digest:
            forged["digest"] = ProofReport.model_validate(forged).compute_digest()
        report.write_text(json.dumps(forged))
        with pytest.raises(InvalidInput, match="NOT verified") as caught:
            verify(report, population)
        return caught.value.detail

    def hide_the_hit(forged):
        first = forged["rounds"][0]
        first.update(errors=0, penalty=0)
        for each in first["draw"]:
            each["readings"] = [
                "positive" if first["strata"][each["stratum"] - 1]["produced"] else "negative"
            ]

    assert "digest" in refusal(lambda r: r.update(review_name="Other"), digest=False)
    assert "`recall`" in refusal(lambda r: r["recall"].update(low=0.99))
    assert "`statement`" in refusal(lambda r: r.update(statement="All were found."))
    assert "does not follow" in refusal(lambda r: r.update(confidence=0.99))
    assert "does not follow" in refusal(lambda r: r["rounds"].reverse())
    assert "population is not" in refusal(lambda r: r["rounds"].pop(0))
    assert "committed" in refusal(lambda r: r["rounds"][0]["strata"][0].update(chance=0.999))
    assert "another draw" in refusal(lambda r: r["rounds"][0].update(nonce="0"))
    assert "another draw" in refusal(lambda r: r["rounds"][0]["draw"].pop())
    assert "penalty" in refusal(lambda r: r["rounds"][0].update(penalty=0))
    assert "wrongly counted" in refusal(lambda r: r["rounds"][0].update(counted=False))
    assert "other labels" in refusal(hide_the_hit)
    population.write_text("".join(lines[:-1]))
    assert "population is not" in refusal(lambda r: None)
    population.write_text("id\nA00001\n")
    assert "/population download" in refusal(lambda r: None)
    population.write_text("".join([lines[0], *reversed(lines[1:])]))
    report.write_text(honest)
    assert "Verified" in verify(report, population)
