"""A proof from its target to its verdict."""

import pytest

from tests.support.documents import documents
from tests.support.proofs import Proving


def test_the_loop_ends_in_a_proof_that_verifies(api, tmp_path):
    proving = Proving(api, hidden=3)
    start = proving.get()
    assert (start["status"], start["recall"]) == ("open", {"estimate": None, "low": 0})

    read = proving.prove()

    proof = proving.get()
    assert proof["recall"]["estimate"] >= proof["recall"]["low"] >= 0.8
    assert len(read) < 600
    assert proof["remaining"]["labels"] == {"low": 0, "expected": 0, "high": 0}
    assert [each["rounds"] for each in proof["history"]] == list(range(proof["rounds_counted"] + 1))
    assert proof["statement"] in proving.verified(tmp_path)
    assert "is proved" in api.refused("POST", f"{proving.url}/batches", 409, json={"goal": "prove"})


def test_with_text_it_starts_from_nothing_and_checks_the_first_pass(sqlite_api):
    api, made = sqlite_api, documents(300)
    truth = {each["id"]: each["topic"] == "safety" for each in made}
    review = api.review(api.corpus(made))
    url, steps = f"/v1/reviews/{review}", set()
    proof = api.ok("PUT", f"{url}/proof", json={"target_recall": 0.8})
    while proof["status"] != "proved":
        batch = api.run(f"{url}/batches", json={"goal": "prove", "size": 40})
        ids, final = api.ok("GET", batch["ids_url"])["ids"], batch["needs_final"]
        # The first pass overlooks a third.
        codes = {each: truth[each] and (final or int(each[3:]) % 3 > 0) for each in ids}
        api.label(review, codes, final=final)
        assert proof["next_batch"] == {"step": batch["parameters"]["step"], "needs_final": final}
        steps.add((batch["parameters"]["step"], final))
        proof = api.ok("GET", f"{url}/proof")
    assert {("read", False), ("check", True), ("round", True)} <= steps
    assert proof["produced"] >= 48 and proof["next_batch"] is None


def test_it_needs_neither_text_nor_scores(sqlite_api):
    proving = Proving(sqlite_api, count=40)
    sqlite_api.ok("DELETE", f"{proving.url}/scores")
    proving.prove()
    assert proving.get()["recall"]["low"] >= 0.8


def test_a_new_volume_reopens_it_and_is_all_that_is_read(sqlite_api, tmp_path):
    proving = Proving(sqlite_api).coded()
    proving.prove()
    added = proving.add_volume("B", 300)
    assert proving.get()["recall"]["low"] < 0.25

    assert set(proving.prove()) < set(added)
    assert "Status: proved" in proving.verified(tmp_path)


def test_the_targets_may_change_and_the_confidence_may_not(sqlite_api):
    proving = Proving(sqlite_api, confidence=0.99).coded()
    assert proving.set(confidence=0.9)["confidence"] == 0.9
    proving.prove()
    body = {"target_recall": 0.8, "confidence": 0.8}
    assert "fixed it at 0.9" in sqlite_api.refused("PUT", f"{proving.url}/proof", 409, json=body)

    terms = {"target_recall": 0.85, "target_precision": 0.9, "sensitivity": 0.75}
    assert proving.set(**terms)["status"] == "open"
    proving.prove()

    report = proving.report()
    assert report["recall"]["low"] >= 0.85 and report["precision"]["low"] >= 0.9
    assert report["recall"]["low"] == report["recall_if_reader_misses"][1]["low"]
    assert "90% confidence and assuming that the final reader recognises 75%" in report["statement"]
    assert [each["target_recall"] for each in report["terms_history"]] == [0.8, 0.85]


def test_a_round_is_shared_among_readers(sqlite_api):
    proving = Proving(sqlite_api, count=3000).coded()
    first = proving.until_round(size=10)
    first_id = proving.last["id"]
    rest = proving.batch(size=10**6)
    assert len(first) == 10 and not set(first) & set(rest)
    assert proving.get()["open_round"]["unlabeled"] == len(first + rest)
    body = {"goal": "prove", "size": 5}
    assert "all out in batches" in sqlite_api.refused("POST", f"{proving.url}/batches", 409, json=body)

    sqlite_api.ok("POST", f"{proving.url}/batches/{first_id}/release")
    assert proving.batch(size=50) == first
    proving.label(first + rest)
    assert proving.get()["rounds_counted"] == 1


def test_it_gives_limits_by_custodian_and_for_a_vendors_coding(sqlite_api):
    proving = Proving(sqlite_api, confidence=0.9999, target_precision=0.9)
    relevant = [each for each, is_relevant in proving.truth.items() if is_relevant]
    vendor = {each: each in relevant[20:] for each in proving.truth}
    position = sqlite_api.label(proving.id, vendor)["ledger_position"]
    proving.prove()

    proof = proving.get(by="Custodian", ledger_position=position)

    assert {each["value"]: each["documents"] for each in proof["groups"]} == {
        "Roe": 400,
        "Doe": 200,
        "Poe": 200,
    }
    assert all(0 < each["recall"]["low"] <= proof["recall"]["low"] for each in proof["groups"])
    assert proof["earlier"]["produced"] == 40
    assert 0.45 < proof["earlier"]["recall"]["low"] <= 40 / 60
    page = sqlite_api.get(f"{proving.url}/proof/report", params={"format": "html", "by": "custodian"}).text
    assert proof["statement"] in page and "Poe" in page


def test_what_is_left_is_priced(sqlite_api):
    left = Proving(sqlite_api, costs={"first_pass": 1, "final": 8}).coded().get()["remaining"]
    assert 0 < left["labels"]["low"] < left["labels"]["expected"] < left["labels"]["high"]
    price = 1 + 7 * left["final_share"]
    assert left["cost"]["expected"] == pytest.approx(left["labels"]["expected"] * price, rel=0.02)


def test_requests_that_cannot_work_are_refused(sqlite_api):
    api = sqlite_api
    url = f"/v1/reviews/{api.review(api.corpus())}"
    assert "has no proof" in api.refused("GET", f"{url}/proof", 404)
    assert "no target" in api.refused("POST", f"{url}/batches", 409, json={"goal": "prove"})
    assert "0.8" in api.refused("PUT", f"{url}/proof", json={"target_recall": 80})
    assert "sensitivity" in api.refused("PUT", f"{url}/proof", json={"target_recall": 0.8, "sensitivity": 0})

    assert api.ok("PUT", f"{url}/proof", json={"target_recall": 0.8})["status"] == "open"
    assert api.get(f"{url}/proof/report").is_success and api.get(f"{url}/proof/population").is_success
    assert "no documents" in api.refused("POST", f"{url}/batches", 409, json={"goal": "prove"})
    assert "no field" in api.refused("GET", f"{url}/proof", params={"by": "custodian"})
    assert "size" in api.refused("POST", f"{url}/batches", json={"goal": "find"})
    narrowed = {"goal": "prove", "population": {"exclude_ids": ["A"]}}
    assert "population" in api.refused("POST", f"{url}/batches", json=narrowed)
