import hashlib
import json
import random
from dataclasses import replace

import pytest

from labelplan import __version__
from labelplan.features.selections.catalog import METHODS
from tests.support.documents import documents


def numbered(texts):
    return [{"id": f"D{number}", "text": text} for number, text in enumerate(texts)]


def test_a_selection_records_what_produced_it_and_downloads_in_pick_order(api):
    corpus = api.corpus(documents(200))
    selection = api.run(f"/v1/corpora/{corpus}/selections", json={"size": 10})
    listed = "".join(sorted(f"{document['id']}\n" for document in documents(200)))
    expected = {
        "method": "coverage",
        "representation": "lsa",
        "corpus_version": 1,
        "population_size": 200,
        "population_hash": hashlib.sha256(listed.encode()).hexdigest(),
        "software_version": __version__,
        "stale": False,
    }
    assert {name: selection[name] for name in expected} == expected
    ids = api.ok("GET", selection["ids_url"])["ids"]
    assert {int(each[3:]) % 5 for each in ids} == set(range(5)), "a topic has no pick"
    assert api.select(corpus, size=10, seed=selection["seed"]) == ids
    assert api.get(selection["ids_url"], params={"format": "txt"}).text.split() == ids
    assert api.get(selection["ids_url"], params={"format": "csv"}).text.split() == ["id", *ids]

    api.add(corpus, [{"id": "later", "text": "more"}])
    assert api.ok("GET", f"/v1/corpora/{corpus}/selections")["items"][-1] == {**selection, "stale": True}


def test_random_follows_the_hash_rule(api):
    ids = [document["id"] for document in documents(50)]
    by_hash = sorted(ids, key=lambda each: hashlib.sha256(f"selection:7:{each}".encode()).digest())
    assert api.select(api.corpus(documents(50)), size=9, method="random", seed=7) == by_hash[:9]


@pytest.mark.parametrize("method", ["coverage", "kmeans", "farthest_cosine"])
def test_row_order_and_volumes_do_not_matter(sqlite_api, method):
    api, shuffled = sqlite_api, random.Random(0).sample(documents(120), 120)
    in_volumes = api.corpus(shuffled[:50])
    api.add(in_volumes, shuffled[50:])
    body = {"size": 12, "seed": 3, "method": method}
    assert api.select(api.corpus(documents(120)), **body) == api.select(in_volumes, **body)


@pytest.mark.parametrize(
    "texts",
    [
        ["the valve leaks", "lunch at noon"] * 5,
        [""] * 10,
        ["the", "of the", "and", "a an", "it is", "to", "be", "or", "not", "so"],
        [
            "価格の合意",
            "阀门泄漏",
            "цена трубы",
            "سعر الأنابيب",
            "מחיר",
            "가격 담합",
            "ราคา",
            "मूल्य",
            "🙂",
            "?!",
        ],
    ],
    ids=["two texts", "empty", "stop words", "scripts"],
)
def test_odd_corpora_give_distinct_ids(sqlite_api, texts):
    assert len(set(sqlite_api.select(sqlite_api.corpus(numbered(texts)), size=6))) == 6


def test_copies_and_then_empties_come_only_when_nothing_else_is_left(sqlite_api):
    texts = ["", "pipe price", "pipe price", " ", "valve leak", "valve leak", "lunch menu"]
    picked = [texts[int(each[1:])] for each in sqlite_api.select(sqlite_api.corpus(numbered(texts)), size=7)]
    assert set(picked[:3]) == {"pipe price", "valve leak", "lunch menu"}
    assert set(picked[5:]) == {"", " "}


def test_a_second_selection_complements_what_is_labelled(sqlite_api):
    made = documents(200)
    labeled = [document["id"] for document in made if document["topic"] != "travel"][:60]
    copy = {**made[0], "id": "copy"}
    ids = sqlite_api.select(sqlite_api.corpus([*made, copy]), size=140, seed=1, already_labeled=labeled)
    assert not {*labeled, "copy"} & set(ids)
    assert {made[int(each[3:])]["topic"] for each in ids[:3]} == {"travel"}


def test_supplied_vectors_need_no_text(sqlite_api):
    rng = random.Random(1)
    vectors = [[float(axis == row % 3) + rng.gauss(0, 0.05) for axis in range(3)] for row in range(60)]
    corpus = sqlite_api.corpus([{"id": str(row), "vector": vector} for row, vector in enumerate(vectors)])
    assert {int(each) % 3 for each in sqlite_api.select(corpus, size=3, representation="supplied")} == {
        0,
        1,
        2,
    }
    assert "supplied" in sqlite_api.refused("POST", f"/v1/corpora/{corpus}/selections", json={"size": 3})


@pytest.mark.parametrize("method", ["coverage", "reconstruction"])
def test_a_vector_does_not_make_an_empty_text_or_a_copy_worth_picking(sqlite_api, method):
    made = [{"id": f"text{row}", "text": f"text {row}", "vector": [1, row / 10]} for row in range(5)]
    made += [{"id": f"empty{row}", "text": "", "vector": [-9, 9 * row]} for row in range(2)]
    made += [{"id": "copy", "text": "text 0"}, {"id": "late", "text": "no vector yet"}]
    ids = sqlite_api.select(sqlite_api.corpus(made), size=9, method=method, representation="supplied")
    assert [each.rstrip("01234") for each in ids] == [*["text"] * 5, "late", "copy", "empty", "empty"]


def test_of_documents_that_came_as_vectors_alone_those_with_one_vector_are_copies(sqlite_api):
    made = [{"id": str(row), "vector": [row % 4, 1, (row % 4) ** 2], "page": row} for row in range(24)]
    made[0]["text"] = "One text does not make the others empty."
    body = {"size": 3, "method": "reconstruction", "representation": "supplied", "already_labeled": ["3"]}
    body["population"] = {"exclude_ids": [str(row) for row in range(4, 24, 4)]}
    selection = sqlite_api.run(f"/v1/corpora/{sqlite_api.corpus(made)}/selections", json=body)
    assert {int(each) % 4 for each in sqlite_api.ok("GET", selection["ids_url"])["ids"]} == {0, 1, 2}
    assert selection["pool_size"] == 3


def test_a_method_with_a_pool_picks_among_the_first_of_the_random_order(sqlite_api, monkeypatch):
    monkeypatch.setitem(METHODS, "coverage", replace(METHODS["coverage"], pool=lambda size: 4 * size))
    corpus = sqlite_api.corpus(documents(200))
    selection = sqlite_api.run(f"/v1/corpora/{corpus}/selections", json={"size": 10, "seed": 1})
    pool = sqlite_api.select(corpus, size=40, seed=1, method="random")
    assert selection["pool_size"] == 40
    assert set(sqlite_api.ok("GET", selection["ids_url"])["ids"]) < set(pool)


def test_a_population_narrows_the_picks(api):
    made = documents(100)
    corpus = api.corpus(made)
    earlier = api.run(f"/v1/corpora/{corpus}/selections", json={"size": 30, "method": "random"})
    population = {
        "where": {"topic": ["travel", "lunch"]},
        "ids": [document["id"] for document in made[:80]],
        "exclude_ids": ["DOC000003"],
        "exclude_selections": [earlier["id"]],
    }
    gone = {"DOC000003", *api.ok("GET", earlier["ids_url"])["ids"]}
    expected = {each["id"] for each in made[:80] if each["topic"] in ("travel", "lunch")} - gone
    assert set(api.select(corpus, size=len(expected), population=population)) == expected


def test_what_can_be_refused_at_submission_is(api):
    path = f"/v1/corpora/{api.corpus(documents(10))}/selections"
    for body, expected in [
        ({"size": 0}, "size"),
        ({"size": True}, "size"),
        ({"size": float("nan")}, "size"),
        ({"size": 11}, "10 documents"),
        ({"size": 10, "already_labeled": ["DOC000001"]}, "9 documents"),
        ({"size": 1, "already_labeled": ["DOC1"]}, "DOC1"),
        ({"size": 1, "method": "best"}, "coverage"),
        ({"size": 1, "representation": "../model"}, "lsa"),
        ({"size": 1, "representation": "supplied"}, "vector"),
        ({"size": 1, "population": {"ids": []}}, "0 documents"),
        ({"size": 1, "population": {"where": {"colour": ["red"]}}}, "custodian"),
        ({"size": 1, "population": {"exclude_selections": ["selection_0"]}}, "exclude_selections"),
    ]:
        assert expected in api.refused("POST", path, content=json.dumps(body)), body
    assert "empty" in api.refused("POST", f"/v1/corpora/{api.corpus()}/selections", json={"size": 1})
    assert api.ok("GET", "/v1/jobs?kind=selection")["items"] == []
