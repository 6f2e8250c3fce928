import csv
import json
import random

import pytest

from labelplan.features.labels import ledger
from labelplan.tables.reviews import Review
from tests.support.documents import documents

A, B, C, D = (f"DOC{number:06d}" for number in range(4))
COUNTS = ("added", "changed", "cleared", "confirmed", "protected", "unchanged", "blank", "repeated")


def labels(api, review, **query):
    items = api.ok("GET", f"/v1/reviews/{review}/labels", params=query)["items"]
    return {each["id"]: (each["value"], each["final"], each["reviewer"]) for each in items}


def counts(receipt):
    assert sum(receipt[name] for name in COUNTS) == receipt["received"]
    return {name: receipt[name] for name in COUNTS if receipt[name]}


def form(content, **options):
    return {"files": {"file": ("coding.csv", content)}, "data": {"options": json.dumps(options)}}


def test_a_first_pass_label_never_replaces_a_final_one(api):
    review = api.review(api.corpus(documents(4)))
    path = f"/v1/reviews/{review}"
    api.label(review, {A: True, B: True, C: False}, reviewer="Roe")
    assert counts(api.label(review, {A: True, B: False}, final=True, reviewer="Kim")) == {
        "confirmed": 1,
        "changed": 1,
    }
    late = api.label(review, {A: None, B: True, C: True}, blank_clears=True)
    assert counts(late) == {"protected": 2, "changed": 1}
    assert labels(api, review) == {
        A: ("positive", True, "Kim"),
        B: ("negative", True, "Kim"),
        C: ("positive", False, None),
    }
    assert list(labels(api, review, final=False)) == [C]
    assert api.ok("GET", f"{path}/ids", params={"final": True, "reviewer": "Kim"})["ids"] == [A]
    assert api.ok("GET", path)["counts"]["final"] == 2
    history = api.ok("GET", f"{path}/history", params={"id": A})["items"]
    assert [(line["final"], line["reviewer"]) for line in history] == [(False, "Roe"), (True, "Kim")]
    assert list(csv.reader(api.get(f"{path}/labels/export").text.splitlines())) == [
        ["id", "value", "tier", "reviewer"],
        [A, "positive", "final", "Kim"],
        [B, "negative", "final", "Kim"],
        [C, "positive", "first-pass", ""],
    ]


def test_the_tiers_agree_with_a_dictionary_at_every_position(service, api):
    rng = random.Random(2)
    ids = [f"D{number}" for number in range(8)]
    review = api.review(api.corpus([{"id": each} for each in ids]))
    now, states, finals = {}, {}, []
    for _ in range(30):
        final = rng.random() < 0.3
        sent = [
            {
                "id": each,
                "value": rng.choice(["positive", "negative", "neutral", None]),
                "reviewer": rng.choice(["Roe", "Þóra", None]),
            }
            for each in rng.sample(ids, 3)
        ]
        for each, value, reviewer in map(dict.values, sent):
            old, was_final, earlier = now.get(each, (None, False, None))
            is_news = old != value or reviewer not in (None, earlier) or final > was_final
            if is_news and final >= was_final:
                now[each] = (value, final and bool(value), reviewer or "")
                finals += [each] if final and value else []
        body = {"labels": sent, "final": final, "blank_clears": True}
        receipt = api.ok("POST", f"/v1/reviews/{review}/labels", json=body)
        counts(receipt)
        states[receipt["ledger_position"]] = {each: label for each, label in now.items() if label[0]}

    with service.runtime.session() as db:
        record = db.get_one(Review, review)
        assert record.final == sum(final for _, final, _ in now.values())
        lines = ledger.read_lines(db, record)
        assert lines.keep(lines.final).ids.to_pylist() == finals
        for position, then in states.items():
            read = ledger.current_labels(db, record, position)
            words = [[None, "positive", "negative", "neutral"][code] for code in read.codes]
            rows = zip(words, read.final, read.reviewers, strict=True)
            assert dict(zip(read.ids.to_pylist(), rows, strict=True)) == then


def test_a_dry_run_gives_the_real_receipt_and_changes_nothing(sqlite_api):
    api = sqlite_api
    review = api.review(api.corpus(documents(4)))
    path = f"/v1/reviews/{review}"
    api.label(review, {A: True, B: True})
    before = [api.ok("GET", path + part) for part in ("", "/ledger", "/history", "/labels")]
    content = f"id,Responsive\n{A},No\n{B},Yes\n{C},No\n"
    as_json = api.label(review, {A: False, B: True, C: False}, dry_run=True)
    as_file = api.run(f"{path}/labels", **form(content, dry_run=True))
    assert [api.ok("GET", path + part) for part in ("", "/ledger", "/history", "/labels")] == before
    real = api.run(f"{path}/labels", **form(content))
    for receipt in (as_json, as_file, real):
        assert counts(receipt) == {"added": 1, "changed": 1, "unchanged": 1}
        assert receipt["read"] == receipt["counts"] == {"positive": 1, "negative": 2, "neutral": 0}
        assert receipt["dry_run"] == (receipt is not real)


def test_an_overlay_names_its_reviewers(sqlite_api):
    api = sqlite_api
    review = api.review(api.corpus(documents(4)))
    path = f"/v1/reviews/{review}/labels"
    content = f'id,Coded by,Responsive\n{A},Roe,Yes\n{B}," Roe ",No\n{C},,No\n'
    receipt = api.run(path, **form(content, reviewer_column="coded by", reviewer="vendor", final=True))
    assert (receipt["file"]["reviewer_column"], receipt["final"]) == ("Coded by", True)
    assert [label[1:] for label in labels(api, review).values()] == [(True, "Roe")] * 2 + [(True, "vendor")]
    passage = f"id,By,Responsive\n{D},{'secret ' * 40},Yes\n"
    detail = api.failed(path, **form(passage, reviewer_column="By"))["detail"]
    assert "at most 200" in detail and "secret" not in detail


@pytest.mark.parametrize(
    ("route", "method", "body", "content"),
    [
        ("labels", "POST", {"labels": []}, "id,label\nA,1\n"),
        ("scores", "PUT", {"scores": []}, "id,score\nA,1\n"),
    ],
)
def test_a_request_cannot_overtake_a_file_that_was_sent_before_it(idle, route, method, body, content):
    api = idle.api
    path = f"/v1/reviews/{api.review(idle.corpus)}/{route}"
    job = api.ok(method, path, **form(content))
    assert job["id"] in api.refused(method, path, 409, json=body)
    if route == "scores":
        assert job["id"] in api.refused("DELETE", path, 409)
    api.ok("POST", f"/v1/jobs/{job['id']}/cancel")
    assert api.request(method, path, json=body).status_code != 409
