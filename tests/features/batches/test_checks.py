import pytest

from tests.support.batches import Reviewing
from tests.support.documents import documents


def code(review, wrong=(), **options):
    values = {each: (each in review.relevant) != (each in wrong) for each in sorted(review.all)}
    review.api.label(review.id, values, **options)


def test_checks_find_errors_on_both_sides_and_serve_none_twice(api):
    review = Reviewing(api, documents(150))
    path = f"{review.url}/batches"
    assert "first-pass" in api.refused("POST", path, 409, json={"size": 4, "goal": "check"})
    wrong = {"DOC000001", "DOC000006", "DOC000002", "DOC000013"}
    code(review, wrong)
    assert set(review.batch(4, goal="check")) == wrong
    assert (review.last["needs_final"], review.basis) == (True, "model")
    first = f"{path}/{review.last['id']}"
    assert wrong.isdisjoint(review.batch(10, goal="check"))

    api.label(review.id, {"DOC000001": True}, final=True)
    api.label(review.id, {"DOC000006": False}, reviewer="Roe")
    assert api.ok("GET", first)["outstanding"] == 3
    api.ok("POST", f"{first}/release")
    assert set(review.batch(3, goal="check")) == wrong - {"DOC000001"}
    assert len(review.batch(1000, goal="check")) == 150 - 14
    assert "first-pass" in api.refused("POST", path, 409, json={"size": 4, "goal": "check"})


def test_identical_texts_coded_both_ways_come_first(sqlite_api):
    made = documents(60)
    copies = [made[0] | {"id": f"COPY{number}"} for number in range(5)]
    review = Reviewing(sqlite_api, [*made, *copies, {"id": "E1", "text": ""}, {"id": "E2", "text": ""}])
    code(review, {"COPY3", "DOC000006", "E1"})
    assert review.batch(3, goal="check") == ["COPY3", "COPY0", "DOC000006"]


def test_a_platform_s_scores_judge_a_corpus_without_texts(sqlite_api):
    review = Reviewing(sqlite_api, [{"id": f"D{n}", "topic": "safety" * (n >= 70)} for n in range(100)])
    code(review, {"D3", "D97"})
    assert len(review.batch(1, goal="check", population={"ids": ["D50"]})) == 1
    assert review.basis == "labels"
    review.put_scores({f"D{n}": n for n in range(1, 100)})
    assert set(review.batch(2, goal="check")) == {"D3", "D97"}
    assert review.basis == "platform"


@pytest.mark.parametrize(("final", "winner"), [("DOC000001", "safety"), ("DOC000002", "hiring")])
def test_a_final_label_outweighs_a_first_pass_one(sqlite_api, final, winner):
    made = documents(100)
    review = Reviewing(sqlite_api, made)
    sqlite_api.label(review.id, {"DOC000001": True, "DOC000002": True, "DOC000000": False})
    sqlite_api.run(f"{review.url}/scores")
    before = review.scores()
    sqlite_api.label(review.id, {final: True}, final=True)
    sqlite_api.run(f"{review.url}/scores")
    after = review.scores()
    gains = {"safety": 0, "hiring": 0}
    for each in made:
        if each["topic"] in gains:
            gains[each["topic"]] += after[each["id"]] - before[each["id"]]
    assert max(gains, key=gains.get) == winner
