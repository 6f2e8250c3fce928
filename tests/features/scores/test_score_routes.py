import csv
import json

import pytest

from tests.support.batches import Reviewing
from tests.support.documents import documents


def put_file(review, content, name="scores.csv", **options):
    form = {"files": {"file": (name, content)}, "data": {"options": json.dumps(options)}}
    return review.api.wait(review.api.ok("PUT", f"{review.url}/scores", **form))


def test_our_scores_are_those_of_the_last_batch_until_the_labels_change(api):
    review = Reviewing(api, [*documents(50), {"id": "EMPTY", "text": ""}])
    assert "has not scored" in api.refused("GET", f"{review.url}/scores", 409)
    assert "needs a positive" in api.refused("POST", f"{review.url}/scores", 409)
    review.label("DOC000000", "DOC000001")
    batch, scores = review.batch(5), review.scores()
    assert [each for each in scores if each != "DOC000001"][:5] == batch
    assert scores.popitem() == ("EMPTY", None)
    assert all(0 < score < 1 for score in scores.values())
    summary = api.ok("GET", f"{review.url}/scores/summary")
    assert (summary["id"], summary["stale"]) == (review.last["parameters"]["scores_id"], False)

    review.label(*batch)
    assert api.ok("GET", f"{review.url}/scores/summary")["stale"]
    fresh = api.run(f"{review.url}/scores")
    assert (fresh["stale"], fresh["ledger_position"], fresh["scored"], fresh["unscored"]) == (False, 7, 50, 1)
    assert set(list(review.scores())[:10]) == review.relevant


def test_the_platform_s_scores_stand_in_for_ours_until_they_are_deleted(api):
    review = Reviewing(api, documents(30))
    review.label("DOC000000", "DOC000001")
    api.run(f"{review.url}/scores")
    theirs = {"DOC000000": 99, "DOC000003": -2.5, "DOC000004": 70.25, "DOC000005": None, "DOC000007": 8}
    assert review.put_scores(theirs)["scored"] == 4
    assert review.batch(4)[:3] == ["DOC000004", "DOC000007", "DOC000003"]
    assert review.basis == "platform"
    assert review.scores() == dict.fromkeys(review.all) | theirs
    assert not api.ok("GET", f"{review.url}/scores/summary?source=model")["in_use"]

    api.ok("DELETE", f"{review.url}/scores")
    assert set(review.batch(3)) <= review.relevant
    assert api.ok("GET", f"{review.url}/scores")["source"] == "model"


def test_train_reads_around_the_cutoff_of_the_platform_s_scores_even_without_texts(sqlite_api):
    review = Reviewing(sqlite_api, [{"id": f"D{number}"} for number in range(100)])
    review.put_scores({f"D{number}": number for number in range(100)})
    review.label("D10", "D74", value="negative")
    review.label("D85", "D99", value="positive")
    assert sorted(review.batch(4, goal="train")) == ["D78", "D79", "D80", "D81"]


def test_scores_follow_their_ids_into_a_later_version(api):
    made = documents(6)
    review = Reviewing(api, made, api.corpus(made[:4]))
    theirs = {each["id"]: number for number, each in enumerate(made[:4])}
    review.put_scores(theirs)
    api.add(review.corpus, [made[0] | {"text": "read again"}, *made[4:]], replace=True)
    assert review.scores() == dict.fromkeys(review.all) | theirs
    assert api.ok("GET", f"{review.url}/scores/summary")["stale"]
    assert review.batch(4) == list(theirs)[::-1]


@pytest.mark.parametrize("format", ["csv", "dat"])
def test_a_download_loads_again_as_it_was(sqlite_api, format):
    review = Reviewing(sqlite_api, [{"id": name} for name in ("=1+1", 'a,"b', "007", "none")])
    theirs = {"=1+1": 0.1, 'a,"b': -1e-7, "007": 3.0, "none": None}
    review.put_scores(theirs)
    file = sqlite_api.get(f"{review.url}/scores", params={"format": format, "id_header": "Control Number"})
    if format == "csv":
        assert list(csv.reader(file.text.splitlines()))[:3] == [
            ["Control Number", "score"],
            ["007", "3.0"],
            ["'=1+1", "0.1"],
        ]
    review.put_scores({"007": 1})
    assert put_file(review, file.content, f"scores.{format}")["status"] == "succeeded"
    assert review.scores() == theirs


def test_the_score_column_is_found_or_asked_for(sqlite_api):
    review = Reviewing(sqlite_api, [{"id": "A"}, {"id": "B"}])
    put_file(review, "Control Number;Custodian;CSR - Rank\nA;Lay;12,5\nB;Kean;80\n")
    assert review.scores() == {"B": 80, "A": 12.5}
    two = "id,Privilege Score,Responsive Score\nA,1,2\nB,4,3\n"
    assert "options.score_column" in put_file(review, two)["error"]["detail"]
    put_file(review, two, score_column="responsive score")
    assert review.scores() == {"B": 3, "A": 2}


@pytest.mark.parametrize("places", [(2, 1, 4, 3), (2, 1, 4, 2), (2, 1, 3, "")])
def test_places_in_a_ranking_are_not_taken_for_scores_unless_named(sqlite_api, places):
    review = Reviewing(sqlite_api, [{"id": each} for each in "ABCD"])
    content = "id,Rank\nA,{}\nB,{}\nC,{}\nD,{}\n".format(*places)
    assert "If the lowest is the best" in put_file(review, content)["error"]["detail"]
    put_file(review, content, score_column="Rank")
    assert review.batch(1) == ["C"]


@pytest.mark.parametrize(
    ("rows", "named"),
    [
        ("A,1\nZ,2\n", "Row 3, column 'id': The ID 'Z' is not in the corpus"),
        ("A,1\nB,high\n", "Row 3, column 'score': The value 'high'"),
        ("A,1\nB,1e999\n", "The value '1e999'"),
        ("A,1\nB,2\nA,3\n", "'A' has another score in row 2"),
        ("A,\nB,\n", "holds no score"),
        ("", "no rows"),
    ],
)
def test_a_bad_file_names_its_fault_and_changes_nothing(sqlite_api, rows, named):
    review = Reviewing(sqlite_api, [{"id": "A"}, {"id": "B"}])
    review.put_scores({"A": 7, "B": 8})
    assert named in put_file(review, "id,score\n" + rows)["error"]["detail"]
    assert review.scores() == {"A": 7, "B": 8}


@pytest.mark.parametrize(
    ("scores", "named"),
    [
        ([{"id": "Z", "score": 1}], "scores[0].id: The ID 'Z'"),
        ([{"id": "A", "score": 1}, {"id": "A", "score": 2}], "another score in scores[0]"),
        ([{"id": "A", "score": True}], "must be a number"),
        ([], "holds no score"),
    ],
)
def test_bad_json_names_its_fault(sqlite_api, scores, named):
    review = Reviewing(sqlite_api, [{"id": "A"}])
    assert named in sqlite_api.refused("PUT", f"{review.url}/scores", json={"scores": scores})
