import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from labelplan.features.labels import ledger
from labelplan.tables.reviews import Review
from tests.support.documents import documents

A, B, C, D = (f"DOC{number:06d}" for number in range(4))


def every_page(api, path, **query):
    items = []
    while True:
        page = api.ok("GET", path, params=query)
        items += page["items"]
        if not page["next_cursor"]:
            return items
        query["cursor"] = page["next_cursor"]


def test_a_changed_code_keeps_its_history(api):
    review = api.review(api.corpus(documents(4)))
    path = f"/v1/reviews/{review}"
    first = api.label(review, {A: "Responsive", B: "not responsive", C: "Tech Issue", D: ""})
    assert [first[key] for key in ("received", "added", "blank")] == [4, 3, 1]
    assert api.label(review, {A: "positive", B: None})["ledger_position"] == 3
    changed = api.label(review, {A: "No", B: "No"})
    assert [changed[key] for key in ("changed", "unchanged", "ledger_position")] == [1, 1, 4]
    cleared = api.label(review, {A: None}, blank_clears=True)

    history = api.ok("GET", f"{path}/history", params={"id": A})["items"]
    assert [(line["position"], line["previous"], line["value"], line["entry_id"]) for line in history] == [
        (1, None, "positive", first["id"]),
        (4, "positive", "negative", changed["id"]),
        (5, "negative", None, cleared["id"]),
    ]
    assert {line["key_id"] for line in history} == {api.key_id}
    counts = {"positive": 0, "negative": 1, "neutral": 1, "labeled": 2, "unlabeled": 2, "documents": 4}
    assert api.ok("GET", path)["counts"] == counts | {"final": 0, "outside_scope": 0}
    assert (
        api.ok("GET", f"{path}/ledger/{first['id']}") == first == api.ok("GET", f"{path}/ledger")["items"][-1]
    )
    assert "not in the corpus" in api.refused("GET", f"{path}/history", params={"id": "DOC9"})


def test_the_ledger_agrees_with_a_dictionary_at_every_position(service, api):
    rng, ids = random.Random(1), [*(f"D{number}" for number in range(12)), "Hafþór", "a b", "0012", "12"]
    review = api.review(api.corpus([{"id": each} for each in ids]))
    states, lines, now = {0: {}}, [], {}
    for _ in range(15):
        values = {each: rng.choice(["positive", "negative", "neutral", None]) for each in rng.sample(ids, 5)}
        lines += [(each, now.get(each), value) for each, value in values.items() if now.get(each) != value]
        now = {each: value for each, value in (now | values).items() if value}
        assert api.label(review, values, blank_clears=True)["ledger_position"] == len(lines)
        states[len(lines)] = now

    path = f"/v1/reviews/{review}"
    assert [
        (e["id"], e["previous"], e["value"]) for e in every_page(api, f"{path}/history", limit=7)
    ] == lines
    assert {each["id"]: each["value"] for each in every_page(api, f"{path}/labels", limit=3)} == now
    for value in ("positive", "negative", "neutral", "unlabeled"):
        expected = [each for each in ids if now.get(each, "unlabeled") == value]
        assert api.ok("GET", f"{path}/ids", params={"value": value})["ids"] == expected
        assert api.ok("GET", path)["counts"][value] == len(expected)
    with service.runtime.session() as db:
        record = db.get_one(Review, review)
        for position, then in states.items():
            assert set(ledger.current_labels(db, record, position).ids.to_pylist()) == set(then)
            overturned = ledger.overturned_since(db, record, position).ids.to_pylist()
            assert set(overturned) == {each for each in then if now.get(each) != then[each]}


def test_a_page_of_labels_is_not_disturbed_by_new_ones(api):
    review = api.review(api.corpus(documents(4)))
    path = f"/v1/reviews/{review}/labels"
    api.label(review, {C: True, A: True, D: False, B: True})
    cursor = api.ok("GET", path, params={"limit": 2, "value": "positive"})["next_cursor"]
    api.label(review, {C: False})
    assert api.ok("GET", path, params={"cursor": cursor, "value": "positive"})["items"][0]["id"] == B
    for bad in ("x", "3.0", "4.-1", "4.99999999999999999999"):
        assert "cursor" in api.refused("GET", path, params={"cursor": bad})


def test_requests_at_the_same_moment_leave_an_unbroken_history(api):
    made = documents(20)
    review = api.review(api.corpus(made))

    def code_all(seed):
        rng = random.Random(seed)
        api.label(review, {each["id"]: rng.random() < 0.5 for each in made})

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(code_all, range(12)))
    now = {}
    for line in every_page(api, f"/v1/reviews/{review}/history", limit=1000):
        assert line["previous"] == now.get(line["id"]) != line["value"]
        now[line["id"]] = line["value"]
    assert Counter(now.values()).items() <= api.ok("GET", f"/v1/reviews/{review}")["counts"].items()


@pytest.mark.parametrize(
    ("bad", "expected"),
    [
        ({"id": "doc000001", "value": "Yes"}, "labels[1].id: The ID 'doc000001' is not in the corpus"),
        ({"id": B, "value": "Responsive?"}, "labels[1].value: The value 'Responsive?' is unknown"),
        ({"id": A, "value": "No"}, "has another label in labels[0]"),
        ({"id": B, "value": "Dear Jo, the secret price is nine dollars"}, "value of 41 characters"),
        ({"id": B, "value": "来週の入札では価格を四十に揃える"}, "value of 16 characters"),
        ({"id": B, "value": "Yes", "final": True}, "labels[1].final: is not a field"),
        ({"id": B, "value": "Yes", "reviewer": "a\0"}, "labels[1].reviewer"),
        (dict.fromkeys(map(str, range(200))), "labels[1]: has 200 keys"),
    ],
)
def test_one_bad_label_rejects_the_request_and_is_named(api, bad, expected):
    review = api.review(api.corpus(documents(4)))
    body = {"labels": [{"id": A, "value": "Yes"}, bad]}
    assert expected in api.refused("POST", f"/v1/reviews/{review}/labels", json=body)
    assert not api.ok("GET", f"/v1/reviews/{review}/ledger")["items"]
