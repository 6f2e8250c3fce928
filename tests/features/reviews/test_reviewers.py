import numpy as np
import pyarrow as pa
import pytest

from labelplan.features.labels.codes import Code
from labelplan.features.labels.lines import Lines
from labelplan.features.reviews.reviewers import Draw, Work
from tests.support.proofs import Proving


def reviewers(api, review):
    items = api.ok("GET", f"/v1/reviews/{review}/reviewers")["items"]
    return {each["reviewer"]: each for each in items}


def test_each_reviewer_answers_for_their_own_last_labels(api):
    review = api.review(api.corpus([{"id": each} for each in "ABCDEF"]))
    path = f"/v1/reviews/{review}/reviewers"
    assert reviewers(api, review) == {}
    api.label(review, {"A": True, "B": True, "C": False, "D": "neutral", "F": True}, reviewer="Roe")
    api.label(review, {"B": False}, reviewer="Roe")
    api.label(review, {"A": False}, reviewer="Kim")
    api.label(review, {"E": True, "F": None}, blank_clears=True)
    api.label(review, {"A": False, "B": False, "D": True, "E": "neutral"}, final=True, reviewer="Lead")
    listed = reviewers(api, review)
    fields = ("labels", "final", "checked", "overturned")
    assert {name: [each[field] for field in fields] for name, each in listed.items()} == {
        None: [1, 0, 0, 0],
        "Kim": [1, 0, 1, 0],
        "Lead": [4, 4, 0, 0],
        "Roe": [4, 0, 2, 1],
    }
    assert listed["Roe"]["error_rate"] is None
    assert listed["Roe"]["positives_wrong"] == {"estimate": 1, "low": 1, "high": 1, "drawn": 0}

    first = api.ok("GET", path, params={"limit": 1})
    rest = api.ok("GET", path, params={"cursor": first["next_cursor"]})
    assert first["items"] + rest["items"] == list(listed.values())
    assert "cursor" in api.refused("GET", path, params={"cursor": "Kim"})


def test_a_round_gives_an_error_rate_once_it_is_read(sqlite_api):
    api = sqlite_api
    review = Proving(api)
    api.label(review.id, review.truth, reviewer="Roe")
    drawn = review.until_round()
    review.label(drawn[1:])
    assert reviewers(api, review.id)["Roe"]["error_rate"] is None
    review.label(drawn[:1])
    rate = reviewers(api, review.id)["Roe"]["error_rate"]
    assert (rate["drawn"], rate["estimate"], rate["low"]) == (len(drawn), 0, 0)
    assert 0 < rate["high"] < 1


def test_the_rates_count_checks_that_sought_errors_and_weigh_unequal_draws():
    rng = np.random.default_rng(0)
    count = 4000
    ids = pa.array([str(number) for number in range(count)])
    names = np.array(list("abcde"), object)[np.arange(count) % 5]
    is_hard = np.arange(count) < 800
    wrong = rng.random(count) < np.where(names == "e", 0.2, 0.04) * np.where(is_hard, 3, 0.5)
    codes = np.full(count, Code.NEGATIVE, np.int8)
    truth = np.where(wrong, Code.POSITIVE, codes).astype(np.int8)
    sought = np.flatnonzero(wrong & is_hard)[::2]
    chances = np.where(is_hard, 0.4, 0.08)
    results = []
    for _ in range(60):
        drawn = np.setdiff1d(np.flatnonzero(rng.random(count) < chances), sought)
        rows = np.concatenate([np.arange(count), sought, drawn])
        final = np.arange(len(rows)) >= count
        before = (codes[rows] * final).astype(np.int8)
        after = np.where(final, truth[rows], codes[rows])
        work = Work(
            Lines(ids.take(rows), before, after, final & False, final, np.where(final, "", names[rows]))
        )
        draws = [Draw(count + len(sought), drawn, 1 / chances[drawn])]
        results.append([work.describe(name, draws) for name in "ae"])
    for name, column in zip("ae", zip(*results, strict=True), strict=True):
        rate = wrong[names == name].mean()
        assert np.mean([each.error_rate.estimate for each in column]) == pytest.approx(rate, rel=0.1)
        assert np.mean([each.error_rate.low <= rate <= each.error_rate.high for each in column]) >= 0.95
        assert {each.stands_out for each in column} == {name == "e"}
