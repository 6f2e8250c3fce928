import random
from collections import Counter

import numpy as np
import pytest

from labelplan_worker.pipelines.explaining import explanation as explaining
from tests.support.documents import documents


def selection_of(api, made, **body):
    return api.run(f"/v1/corpora/{api.corpus(made)}/selections", json={"seed": 1, **body})


def spread(api, selection, field):
    return api.ok("GET", f"/v1/selections/{selection['id']}/spread", params={"field": field})


def test_counts_and_coverage_match_the_definition(api):
    vectors = np.random.default_rng(0).standard_normal((120, 4)).astype(np.float32)
    made = [{"id": str(row), "vector": vector} for row, vector in enumerate(vectors.tolist())]
    selection = selection_of(api, made, size=12, representation="supplied")
    explanation = api.ok("GET", selection["explanation_url"])
    picks = [int(each) for each in api.ok("GET", selection["ids_url"])["ids"]]
    by_chance = [int(each) for each in api.select(selection["corpus_id"], size=120, method="random", seed=1)]

    centred = vectors - vectors.mean(0)
    unit = centred / np.linalg.norm(centred, axis=1, keepdims=True)
    cosines = (unit @ unit.T).clip(0)
    nearest = Counter(cosines[picks].argmax(0).tolist())
    assert explanation["picks"] == [{"id": str(row), "stands_for": nearest[n]} for n, row in enumerate(picks)]
    assert [point["size"] for point in explanation["coverage"]] == list(range(1, 13))
    for point in explanation["coverage"]:
        for name, order in (("selected", picks), ("random", by_chance)):
            assert point[name] == pytest.approx(cosines[order[: point["size"]]].max(0).mean(), abs=2e-4)
    reached = np.maximum.accumulate(cosines[by_chance]).mean(1) >= cosines[picks].max(0).mean()
    assert explanation["random_needs"] == pytest.approx(reached.argmax() + 1, abs=2)
    assert (explanation["estimated"], explanation["measured_on"]) == (False, 120)


def test_copies_empties_and_labelled_documents_are_accounted_for(sqlite_api):
    texts = ["pipe price quote"] * 6 + ["valve leak alarm"] * 3 + ["lunch menu soup"] * 4 + [""] * 2
    made = [{"id": str(row), "text": text} for row, text in enumerate(texts)]
    selection = selection_of(sqlite_api, made, size=2, already_labeled=["9"])
    explanation = sqlite_api.ok("GET", selection["explanation_url"])
    assert {texts[int(pick["id"])]: pick["stands_for"] for pick in explanation["picks"]} == {
        "pipe price quote": 6,
        "valve leak alarm": 3,
    }
    assert (explanation["covered_by_labeled"], explanation["unmatched"]) == (3, 2)


def test_an_estimate_from_a_draw_adds_up_to_the_population(sqlite_api, monkeypatch):
    monkeypatch.setattr(explaining, "MAX_MEASURED", 200)
    explanation = sqlite_api.ok("GET", selection_of(sqlite_api, documents(600), size=5)["explanation_url"])
    counts = [pick["stands_for"] for pick in explanation["picks"]]
    assert (explanation["estimated"], explanation["measured_on"]) == (True, 200)
    assert sum(counts) + explanation["unmatched"] == 600
    assert counts == pytest.approx([120] * 5, abs=40)


def test_the_map_keeps_topics_together(api):
    layout = api.ok("GET", selection_of(api, documents(200), size=10)["map_url"], params={"field": "Topic"})
    assert (len(layout["picks"]), len(layout["documents"])) == (10, 190)
    points = layout["picks"] + layout["documents"]
    places = np.array([[point["x"], point["y"]] for point in points])
    topics = np.array([point["value"] for point in points])
    second_nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1]
    assert (topics[second_nearest] == topics).mean() > 0.97
    assert 0 <= places.min() < 0.01 and 0.99 < places.max() <= 1
    owned = Counter(point["pick"] for point in layout["documents"])
    assert [owned[pick["id"]] + 1 for pick in layout["picks"]] == [p["stands_for"] for p in layout["picks"]]


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_tiny_corpus_is_explained(sqlite_api, count):
    selection = selection_of(sqlite_api, documents(count), size=count)
    assert sqlite_api.ok("GET", selection["explanation_url"])["coverage"][-1]["selected"] == 1
    assert len(sqlite_api.ok("GET", selection["map_url"])["picks"]) == count


def test_the_spread_counts_listed_values_within_the_population(api):
    cells = ["Roe", "roe ", "Doe; Roe; ROE", "", "Doe", "Poe", "Moe"]
    made = [{"id": str(row), "text": "a", "custodian": cell} for row, cell in enumerate(cells)]
    selection = selection_of(api, made, size=3, method="random", population={"exclude_ids": ["6"]})
    picks = {int(each) for each in api.ok("GET", selection["ids_url"])["ids"]}
    holders = {"Roe": {0, 1, 2}, "Doe": {2, 4}, "": {3}, "Poe": {5}}
    answer = spread(api, selection, "Custodian")
    assert [tuple(share.values()) for share in answer["values"]] == [
        (value, len(rows), len(rows & picks), len(rows) / 6, len(rows & picks) / 3)
        for value, rows in holders.items()
    ]
    assert answer["values_without_pick"] == sum(not rows & picks for rows in holders.values())

    path = f"/v1/selections/{selection['id']}"
    assert "custodian" in api.refused("GET", f"{path}/spread", params={"field": "owner"})
    assert selection["explanation_url"] is None
    assert "random" in api.refused("GET", f"{path}/explanation", status=404)


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2001-03-05 10:00", "Jan 4, 2001", "2001-03-30"], {"2001-01": 1, "2001-03": 2}),
        (["02/03/2001", "25/03/2001", ""], {"": 1, "2001-03": 2}),
        (["02/03/2001", "04/03/2002"], {"2001": 1, "2002": 1}),
        ([f"{2000 + n // 12}-{n % 12 + 1}-20" for n in range(60)], {str(2000 + n): 12 for n in range(5)}),
        (["", ""], {"": 2}),
    ],
    ids=["months", "day first", "ambiguous", "years", "blank"],
)
def test_dates_are_spread_by_period(sqlite_api, dates, expected):
    shuffled = random.Random(0).sample(dates, len(dates))
    made = [{"id": str(row), "text": "a", "sent": date} for row, date in enumerate(shuffled)]
    values = spread(sqlite_api, selection_of(sqlite_api, made, size=1, method="random"), "sent")["values"]
    assert [(share["value"], share["documents"]) for share in values] == list(expected.items())
