from collections import Counter

import numpy as np
import pytest

from labelplan.features.samples.schemas import ByScores
from labelplan.features.samples.strata import by_score
from labelplan_worker.pipelines import clusters
from tests.support.documents import TOPICS, documents


def strata_of(api, made, stratify_by, **body):
    """A census, and each document's stratum."""
    sample, _ = api.sample(api.corpus(made), size=len(made), stratify_by=stratify_by, **body)
    frame = api.ok("GET", sample["population_url"])
    assert Counter(frame["strata"]) == {each["name"]: each["population"] for each in sample["strata"]}
    return sample, dict(zip(frame["ids"], frame["strata"], strict=True))


def test_spellings_of_a_value_are_one_stratum_and_every_document_is_in_one(sqlite_api):
    cells = ["Roe", "ROE ", "Roe", "Doe; Roe", "roe;doe;", "Doe", "", None, " ; "]
    made = [{"id": str(number), "custodian": cell} for number, cell in enumerate(cells)]
    expected = ["Roe"] * 3 + ["Doe; Roe"] * 2 + ["Doe"] + ["(blank)"] * 3
    for order in (made, made[::-1]):
        assert list(strata_of(sqlite_api, order, "Custodian")[1].values()) == expected
    accents = [{"id": str(n), "to": cell} for n, cell in enumerate(["José", "José", "JOSE\u0301"])]
    assert set(strata_of(sqlite_api, accents, "to")[1].values()) == {"José"}
    _, pooled = strata_of(sqlite_api, made, {"field": "custodian", "top": 2})
    assert list(pooled.values()) == ["Roe"] * 3 + ["(other)"] * 3 + ["(blank)"] * 3


def test_dates_are_grouped_by_period_and_never_guessed(sqlite_api):
    cells = ["2001-03-31", "1 April 2001", "12/31/2000 11:59 PM", "01/02/2001", "", "00/00/0000"]
    made = [{"id": str(number), "sent": cell} for number, cell in enumerate(cells)]
    for period, expected in [
        ("year", ["2001", "2001", "2000", "2001"]),
        ("quarter", ["2001-Q1", "2001-Q2", "2000-Q4", "2001-Q1"]),
        ("month", ["2001-03", "2001-04", "2000-12", "2001-01"]),
    ]:
        _, strata = strata_of(sqlite_api, made, {"field": "sent", "period": period})
        assert list(strata.values()) == [*expected, "(undated)", "(undated)"]
    path, body = f"/v1/corpora/{sqlite_api.corpus(made[3:])}/samples", {"field": "sent", "period": "month"}
    assert "ambiguous" in sqlite_api.refused("POST", path, json={"size": 3, "stratify_by": body})
    assert strata_of(sqlite_api, made[3:], body | {"order": "day_first"})[1]["3"] == "2001-02"


@pytest.mark.parametrize("pool", [clusters.POOL, 150], ids=["all in the pool", "most outside it"])
def test_clusters_find_the_topics_whatever_the_row_order_and_seed(sqlite_api, monkeypatch, pool):
    monkeypatch.setattr(clusters, "POOL", pool)
    made = [*documents(400), {"id": "scan", "text": " ", "topic": None}]
    sample, strata = strata_of(sqlite_api, made, {"clusters": 5})
    assert len({(each["topic"], strata[each["id"]]) for each in made}) == len(sample["strata"]) == 6
    assert strata["scan"] == "(no text)"
    for each in made[:5]:
        [terms] = [stratum["terms"] for stratum in sample["strata"] if stratum["name"] == strata[each["id"]]]
        assert len(terms) == 6 and set(terms) <= set(TOPICS[each["topic"]].split())
    assert strata_of(sqlite_api, made[::-1], {"clusters": 5})[1] == strata


def test_clusters_of_hindi_are_named_by_whole_words(sqlite_api):
    texts = ["अनुबंध कीमत भुगतान", "छुट्टी यात्रा होटल"]
    made = [{"id": str(number), "text": texts[number % 2]} for number in range(8)]
    sample, _ = strata_of(sqlite_api, made, {"clusters": 2})
    named = sorted(sorted(stratum["terms"]) for stratum in sample["strata"])
    assert named == sorted(sorted(text.split()) for text in texts)


def test_clusters_of_copies_and_of_supplied_vectors(sqlite_api):
    copies = [{"id": str(number), "text": "the same words"} for number in range(8)]
    assert set(strata_of(sqlite_api, copies, {"clusters": 4})[1].values()) == {"cluster 1"}
    vectors = [[1, 0.1], [5, 0], [1, -0.1], [0, 1], [0.1, 3], None]
    made = [{"id": str(number), "vector": vector} for number, vector in enumerate(vectors)]
    _, strata = strata_of(sqlite_api, made, {"clusters": 2})
    assert list(strata.values()) == ["cluster 1"] * 3 + ["cluster 2"] * 2 + ["(no vector)"]


@pytest.mark.parametrize(
    ("scores", "cut", "expected"),
    [
        ([3, 1, 6, 2, 5, 4], {"bands": 3}, [2, 3, 1, 3, 1, 2]),
        ([0, 0, 0, 0, 0, 9], {"bands": 3}, [2, 2, 2, 2, 2, 1]),
        ([9, 9, 9, 9, 9, 0], {"bands": 3}, [1, 1, 1, 1, 1, 2]),
        ([0.5, 0.49, None, 0.95], {"edges": [0.9, 0.5, 0.7]}, [2, 3, None, 1]),
        ([None, None], {}, [None, None]),
    ],
)
def test_score_bands_run_from_the_top_and_keep_ties_together(scores, cut, expected):
    partition = by_score(np.array(scores, float), ByScores(scores="review", **cut))
    names = [partition.strata[place]["name"] for place in partition.places]
    assert names == [f"band {number}" if number else "(unscored)" for number in expected]
    for place, stratum in enumerate(partition.strata):
        inside = [score for score, at in zip(scores, partition.places, strict=True) if at == place]
        assert stratum.get("score_high") == (None if None in inside else max(inside))


def test_bands_are_cut_from_a_reviews_scores_and_stay_when_those_change(api):
    made = documents(41)
    corpus = api.corpus(made)
    review, path = api.review(corpus), f"/v1/corpora/{corpus}/samples"
    body = {"size": 9, "stratify_by": {"scores": review, "bands": 4}}
    assert "no scores yet" in api.refused("POST", path, json=body)
    assert "no review" in api.refused("POST", f"/v1/corpora/{api.corpus(made)}/samples", json=body)

    def score(sign):
        scores = [{"id": each["id"], "score": sign * place} for place, each in enumerate(made[:40])]
        return api.ok("PUT", f"/v1/reviews/{review}/scores", json={"scores": scores})

    scores, (sample, _) = score(1), api.sample(corpus, **body)
    assert sample["scores_id"] == scores["id"]
    assert [each["score_low"] for each in sample["strata"]] == [30, 20, 10, 0, None]
    score(-1)
    larger, _ = api.sample(corpus, size=21, extends=sample["id"])
    expected = [f"band {4 - place // 10}" for place in range(40)]
    assert api.ok("GET", larger["population_url"])["strata"] == [*expected, "(unscored)"]
