import pytest

from labelplan.features.reviews.controls import control_ids
from labelplan.tables.reviews import Review
from tests.support.documents import documents


def test_coding_values_match_whole_in_any_case_and_spacing(sqlite_api):
    api = sqlite_api
    meanings = {
        "positive": ["Responsive", " RESPONSIVE ", "yes", True, 1, 1.0, "Positive"],
        "negative": ["Not Responsive", "not\xa0 responsive", "Non–Responsive", "NO", False, 0],
        "neutral": ["Further Review Required", "tech issue"],
    }
    given = [(value, word) for word, values in meanings.items() for value in values]
    made = documents(len(given))
    review = api.review(api.corpus(made))
    api.label(review, {each["id"]: value for each, (value, _) in zip(made, given, strict=True)})
    labels = api.ok("GET", f"/v1/reviews/{review}/labels")["items"]
    assert [each["value"] for each in labels] == [word for _, word in given]


def test_a_reviews_own_coding_replaces_the_usual_and_can_only_grow(api):
    corpus = api.corpus([{"id": "a"}, {"id": "b"}])
    responsive = api.review(corpus)
    privilege = api.review(
        corpus, name="Privilege", coding={"positive": ["Withhold"], "negative": ["Produce"]}
    )
    path = f"/v1/reviews/{privilege}"
    for value in ("Yes", "Redact"):
        detail = api.refused("POST", f"{path}/labels", json={"labels": [{"id": "a", "value": value}]})
        assert repr(value) in detail and "Withhold" in detail
    assert api.ok("POST", f"{path}/coding", json={"positive": ["Redact"]})["coding"]["positive"] == [
        "Withhold",
        "Redact",
    ]
    assert "both positive and negative" in api.refused(
        "POST", f"{path}/coding", json={"negative": ["withhold"]}
    )
    assert api.label(privilege, {"a": "redact", "b": "negative"})["counts"]["positive"] == 1
    listed = api.ok("GET", f"/v1/corpora/{corpus}/reviews")["items"]
    assert [(each["id"], each["counts"]["labeled"]) for each in listed] == [(privilege, 2), (responsive, 0)]


@pytest.mark.parametrize(
    ("coding", "expected"),
    [
        ({"positive": ["Hot"], "neutral": [" hot"]}, "both positive and neutral"),
        ({"negative": ["Positive"]}, "both positive and negative"),
        ({"negative": [" "]}, "blank"),
    ],
)
def test_a_coding_that_could_be_read_two_ways_is_refused(sqlite_api, coding, expected):
    path = f"/v1/corpora/{sqlite_api.corpus()}/reviews"
    assert expected in sqlite_api.refused("POST", path, json={"name": "R", "coding": coding})


def test_a_control_set_is_held_out_with_its_extensions_from_one_review_only(service, api):
    corpus = api.corpus(documents(50))
    review, other, (sample, ids) = api.review(corpus), api.review(corpus), api.sample(corpus, size=10)
    path = f"/v1/reviews/{review}/control-sets"
    api.label(review, dict.fromkeys(ids[:3], True))
    assert api.ok("POST", path, json={"sample_id": sample["id"]})["labeled_before"] == 3
    larger, more = api.sample(corpus, size=20, extends=sample["id"])
    api.sample(corpus, size=5)
    assert "already" in api.refused("POST", path, 409, json={"sample_id": larger["id"]})
    selection = api.run(f"/v1/corpora/{corpus}/selections", json={"size": 5, "method": "random"})
    assert "not a probability sample" in api.refused("POST", path, json={"sample_id": selection["id"]})
    with service.runtime.session() as db:
        assert [control_ids(db, db.get_one(Review, each)) for each in (review, other)] == [more, []]

    samples = api.ok("GET", f"/v1/reviews/{review}/progress")["samples"]
    assert [(each["size"], each["control"]) for each in samples] == [(5, False), (20, True), (10, True)]
    assert (samples[1]["labeled"], samples[1]["positive"]) == (3, 3)
    left = {"value": "unlabeled", "sample_id": larger["id"]}
    assert api.ok("GET", f"/v1/reviews/{review}/ids", params=left)["ids"] == more[3:]


def test_the_gain_curve_follows_first_labels_and_present_codes(api):
    ids = [f"D{number}" for number in range(500, 0, -1)]
    review = api.review(api.corpus([{"id": each} for each in sorted(ids)]))
    path = f"/v1/reviews/{review}/progress"
    assert api.ok("GET", path)["gain"] == [{"read": 0, "found": 0}]
    relevant = [place % (1 + place // 50) == 0 for place in range(450)]
    api.label(review, dict(zip(ids, relevant, strict=False)))
    relevant[0] = False
    api.label(review, {ids[0]: False})
    progress = api.ok("GET", path)
    assert (len(progress["gain"]), progress["gain"][-1]["read"]) == (200, 450)
    assert all(point["found"] == sum(relevant[: point["read"]]) for point in progress["gain"])
    assert progress["recent"] == {"read": 200, "found": sum(relevant[250:])}
