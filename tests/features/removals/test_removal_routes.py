from unittest.mock import patch

import pytest

from labelplan.features.labels import ledger
from tests.support.documents import documents
from tests.support.imports import form, listed

MAIL = documents(60)
IDS = [each["id"] for each in MAIL]


@pytest.fixture
def corpus(api):
    return api.corpus(MAIL)


def remove(api, corpus, ids, **body):
    return api.run(f"/v1/corpora/{corpus}/removals", json={"population": {"ids": ids}, **body})


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ({}, "no condition"),
        ({"where": {}, "exclude_ids": []}, "no condition"),
        ({"ids": [], "exclude_ids": IDS[:1]}, "nothing to remove"),
        ({"ids": ["doc000001"]}, "not in the corpus"),
        ({"where": {"custodian": ["Z"]}}, "no document has the value"),
    ],
)
def test_a_population_that_names_nothing_is_refused(sqlite_api, population, message):
    path = f"/v1/corpora/{sqlite_api.corpus(MAIL[:3])}/removals"
    assert message in sqlite_api.refused("POST", path, json={"population": population})


def test_a_dry_run_tells_what_would_go_and_what_a_clawback_would_miss(api):
    mail = [
        {"id": "A", "text": "a", "Family ID": "1"},
        {"id": "B", "Family ID": "1"},
        {"id": "C", "text": "a"},
    ]
    corpus = api.corpus(mail)
    review = api.review(corpus)
    api.label(review, {"A": True})
    before = api.ok("GET", f"/v1/corpora/{corpus}"), listed(api, corpus)
    result = remove(api, corpus, ["A"], dry_run=True)
    assert (result["size"], result["document_count"], result["coding"][0]["positive"]) == (1, 2, 1)
    assert (result["exact_copies"]["ids"], result["family_members"]["ids"]) == (["C"], ["B"])
    assert api.ok("GET", result["ids_url"], params={"include_family": True})["ids"] == ["A", "B"]
    assert (api.ok("GET", f"/v1/corpora/{corpus}"), listed(api, corpus)) == before
    assert api.ok("GET", f"/v1/reviews/{review}/ids")["ids"] == ["A"]


def test_documents_leave_productions_and_batches_and_results_turn_stale(api, corpus):
    review = api.review(corpus)
    path = f"/v1/reviews/{review}"
    api.label(review, dict(zip(IDS[:4], [True, True, False, False], strict=True)), final=True)
    selection = api.run(f"/v1/corpora/{corpus}/selections", json={"size": 60, "method": "random"})
    batch = api.run(f"{path}/batches", json={"size": 3})
    served = api.ok("GET", batch["ids_url"])["ids"]
    unread = next(each for each in IDS[4:] if each not in served)
    gone = [IDS[0], IDS[2], served[0], unread]

    result = remove(api, corpus, gone, reason="Clawback")

    coding = result["coding"][0]
    assert [coding[name] for name in ("positive", "negative", "unlabeled", "final")] == [1, 1, 2, 2]
    assert sorted(api.ok("GET", result["ids_url"])["ids"]) == sorted(gone)
    assert [each["id"] for each in listed(api, corpus)] == [each for each in IDS if each not in gone]
    assert api.ok("GET", f"{path}/ids")["ids"] == [IDS[1]]
    assert api.ok("GET", f"{path}/history", params={"id": IDS[0]})["items"][-1]["cause"]["kind"] == "removed"
    assert api.ok("GET", batch["ids_url"])["ids"] == served[1:]
    assert api.ok("GET", f"{path}/batches/{batch['id']}")["outstanding"] == 2
    assert api.ok("GET", f"{path}/scores/summary")["unscored"] == 0
    assert api.ok("GET", f"/v1/selections/{selection['id']}")["stale"]
    assert len(api.ok("GET", selection["ids_url"], params={"include_family": True})["ids"]) == 60
    rest = api.ok("GET", api.run(f"{path}/batches", json={"size": 60})["ids_url"])["ids"]
    assert set(rest) == set(IDS[4:]) - {*served, unread}


def test_work_that_was_out_during_a_removal_is_still_taken(api, corpus):
    path = f"/v1/reviews/{api.review(corpus)}"
    remove(api, corpus, IDS[:1])
    labels = [{"id": each, "value": "positive"} for each in IDS[:2]]
    file = f"id,label,score\n{IDS[0]},Responsive,0.3\n{IDS[1]},Responsive,0.2\n"

    for receipt in (
        api.ok("POST", f"{path}/labels", json={"labels": labels}),
        api.run(f"{path}/labels", **form(file)),
    ):
        assert (receipt["received"], receipt["removed"], receipt["counts"]["positive"]) == (2, 1, 1)
    scores = [{"id": each, "score": 0.5} for each in IDS[:2]]
    assert api.ok("PUT", f"{path}/scores", json={"scores": scores})["scored"] == 1
    assert (
        api.ok("POST", f"/v1/corpora/{corpus}/ids", json={"population": {"ids": IDS[:2]}})["ids"] == IDS[1:2]
    )
    all_but = {"population": {"exclude_ids": IDS[:1]}}
    assert "excludes no document" in api.refused("POST", f"/v1/corpora/{corpus}/removals", json=all_but)
    labels[0]["id"] = "stranger"
    assert "not in the corpus" in api.refused("POST", f"{path}/labels", json={"labels": labels})


def test_a_mistaken_import_can_be_removed_and_made_again(api, corpus):
    api.add(corpus, [{"id": "NEW", "text": "wrong", "vector": [1, 2, 3]}])
    remove(api, corpus, ["NEW"])
    again = api.add(corpus, [{"id": "NEW", "text": "right", "vector": [1, 2]}])
    assert again["counts"]["added"] == 1 and "brings back 1 document" in again["notes"][0]
    assert listed(api, corpus)[-1]["text"] == "right"
    assert remove(api, corpus, ["NEW", *IDS])["document_count"] == 0
    assert api.ok("GET", f"/v1/corpora/{corpus}/profile")["document_count"] == 0
    assert api.add(corpus, MAIL[:2])["document_count"] == 2


def test_labels_that_a_removal_overtakes_are_refused_whole(api, corpus):
    review, compare = api.review(corpus), ledger.compare

    def remove_meanwhile(*arguments):
        remove(api, corpus, IDS[:1])
        return compare(*arguments)

    labels = {"labels": [{"id": IDS[0], "value": "positive"}]}
    with patch.object(ledger, "compare", remove_meanwhile):
        assert "a moment ago" in api.refused("POST", f"/v1/reviews/{review}/labels", 409, json=labels)
    assert api.ok("GET", f"/v1/reviews/{review}/labels")["items"] == []


def test_a_sample_goes_on_serving_without_its_removed_documents(sqlite_api):
    api, mail = sqlite_api, documents(300)
    corpus = api.corpus(mail)
    review, truth = api.review(corpus), {each["id"]: each["topic"] == "pricing" for each in mail}
    path = f"/v1/reviews/{review}"
    sample, (unread, *read) = api.sample(corpus, size=100, seed=1)
    api.label(review, {each: truth[each] for each in {*read, *list(truth)[:50]} - {unread}})
    hits = [each for each in read if truth[each]]

    remove(api, corpus, [unread, hits[0]])

    estimate = api.ok("GET", f"{path}/estimate", params={"sample_id": sample["id"]})
    assert [estimate[name] for name in ("complete", "stale", "positive", "neutral")] == [
        True,
        True,
        len(hits),
        1,
    ]
    assert api.ok("GET", f"{path}/ids", params={"value": "unlabeled", "sample_id": sample["id"]})["ids"] == []
    used = api.run(f"{path}/forecasts", json={})["sample"]
    assert (used["size"], used["hits"], used["uncovered"]) == (98, len(hits) - 1, 0)
    others = api.sample(corpus, size=5, population={"exclude_samples": [sample["id"]]})[0]
    assert others["population_size"] == 200
