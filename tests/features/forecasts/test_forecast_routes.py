import random

import pytest

from tests.support.batches import Reviewing
from tests.support.documents import documents

DOCUMENTS = documents(1_000)


def sampled(api, size=200, control=True, made=DOCUMENTS, **design):
    """A review of 200 relevant documents in which a sample and 20 others have labels."""
    review = Reviewing(api, made)
    review.sample, review.sampled = api.sample(review.corpus, size=size, seed=1, **design)
    if control:
        hold_out(review)
    review.label(*review.sampled)
    review.label(*[each["id"] for each in made if each["id"] not in review.sampled][:20])
    return review


def hold_out(review):
    review.api.ok("POST", f"{review.url}/control-sets", json={"sample_id": review.sample["id"]})


def forecast(review, **body):
    return review.api.run(f"{review.url}/forecasts", json=body)


def refusal(review, **body):
    return review.api.refused("POST", f"{review.url}/forecasts", json=body)


def test_following_the_advice_ends_in_a_validation_of_the_size_foretold(api):
    review = sampled(api)
    first = forecast(review, hourly_rate=90)
    found, reads = first["counts"]["found"], first["targets"][2]["review"]
    assert first["sample"] | {"hits": 0} == {
        "id": review.sample["id"], "size": 200, "hits": 0, "labeled_before": 0, "scoring": "held_out",
        "uncovered": 0,
    }  # fmt: skip
    # The ranking is perfect, which a smooth curve can only approach from below.
    assert first["relevant"]["expected"] == pytest.approx(200, rel=0.1)
    assert reads["documents"]["low"] <= 160 - found <= reads["documents"]["high"]
    assert reads["cost"]["expected"] == 2 * reads["documents"]["expected"]
    assert first["next_relevant"]["documents"]["expected"] == 1
    assert first["lift"][0]["rate"]["estimate"] == 1 and first["lift"][2]["gain"]["estimate"] == 1
    assert (first["advice"]["action"], first["stale"]) == ("review", False)

    made = [first]
    while made[-1]["advice"]["action"] == "review" and len(made) < 4:
        review.label(*review.batch(made[-1]["split"]["cheapest"]["review"]))
        made.append(forecast(review))
    last = made[-1]
    assert last["counts"]["found"] >= 160
    assert last["advice"]["action"] == "validate" and last["targets"][2]["chance_reached"] > 0.9
    plan = api.ok("POST", f"{review.url}/validation-plan", json={"target_recall": 0.8})
    assert plan["plan"]["expected_recall_from"] == "forecast"
    assert plan["size"] == pytest.approx(last["split"]["cheapest"]["validation"], rel=0.2)
    listed = api.ok("GET", f"{review.url}/forecasts")["items"]
    assert [(each["id"], each["stale"]) for each in listed] == [
        (each["id"], each is not last) for each in made[::-1]
    ]


def test_a_changed_label_or_a_new_volume_makes_it_stale_and_leaves_its_numbers(sqlite_api):
    review = sampled(sqlite_api)
    made = forecast(review)
    assert forecast(review)["targets"] == made["targets"]
    review.label(review.sampled[0], value="neutral")
    sqlite_api.add(review.corpus, [{"id": "late", "text": "valve leak"}])
    later = sqlite_api.ok("GET", f"/v1/forecasts/{made['id']}")
    assert len(later["stale_reasons"]) == 2 and later | {"stale": False, "stale_reasons": []} == made
    again = forecast(review)
    assert again["sample"]["uncovered"] == 1 and "lacks 1 document " in " ".join(again["warnings"])


def test_a_change_of_the_platforms_scores_makes_it_stale(api):
    review, made = sampled(api), []
    scores = {each: random.Random(each).random() for each in review.all}

    def stale():
        return [api.ok("GET", f"/v1/forecasts/{each['id']}")["stale"] for each in made]

    for earlier in range(2):
        made.append(forecast(review))
        assert stale() == [True] * earlier + [False]
        review.put_scores(scores)
        assert stale() == [True] * len(made)

    made.append(forecast(review))
    api.ok("DELETE", f"{review.url}/scores")
    # The first was made without a platform's scores, so it holds again.
    assert stale() == [False, True, True]


def test_it_plans_with_what_the_first_validation_declared(sqlite_api):
    review = sampled(sqlite_api)
    terms = {"confidence": 0.9, "attempts": 2}
    asked = forecast(review, **terms)
    sqlite_api.run(f"{review.url}/validations", json={"target_recall": 0.8, "size": 50, **terms})
    inherited = forecast(review)
    assert all(inherited[name] == asked[name] for name in ("request", "split", "advice"))
    assert "declared 2" in sqlite_api.refused("POST", f"{review.url}/forecasts", 409, json={"attempts": 1})
    sqlite_api.run(f"{review.url}/validations", json={"target_recall": 0.8, "size": 50})
    assert "cannot pass" in forecast(review)["advice"]["statement"]


def test_a_sample_that_trained_the_model_is_cross_fitted(sqlite_api):
    """The labels have nothing to do with the words, so only a model that saw them could rank them."""
    rng = random.Random(0)
    words = [f"{a}{b}{c}" for a in "bcdfghjk" for b in "aeiou" for c in "lmnprstv"]
    noise = [each | {"text": " ".join(rng.sample(words, 20))} for each in DOCUMENTS]
    answer = forecast(sampled(sqlite_api, 300, control=False, made=noise), target_auc=0.9)
    assert answer["sample"]["scoring"] == "cross_fitted"
    assert answer["lift"][4]["gain"]["estimate"] < 0.7
    last = answer["learning_curve"]["points"][-1]
    assert last["score"] < 0.62 < 0.95 < last["training_score"]
    assert answer["learning_curve"]["size_needed"]["estimate"] is None


def test_a_stratified_sample_is_weighted(sqlite_api):
    """A box of 100 holds half of the relevant documents and gets half of the sample."""
    boxed = [
        each | {"box": "small" if each["topic"] == "safety" and number < 500 else "large"}
        for number, each in enumerate(DOCUMENTS)
    ]
    answer = forecast(sampled(sqlite_api, 160, made=boxed, stratify_by="box", allocation="equal"))
    assert answer["sample"]["hits"] > 80 and 150 < answer["relevant"]["expected"] < 260
    assert sum(band["documents"] for band in answer["lift"]) == pytest.approx(1_000)
    assert answer["lift"][2]["gain"]["estimate"] == 1


def test_a_platforms_scores_are_used_only_with_a_control_set(sqlite_api):
    review = sampled(sqlite_api, control=False)
    review.put_scores({each: random.Random(each).random() for each in sorted(review.all)[:900]})
    ours = forecast(review)
    assert ours["sample"]["scoring"] == "cross_fitted" and "own ranking" in ours["warnings"][-1]
    hold_out(review)
    theirs = forecast(review)
    assert (theirs["sample"]["scoring"], theirs["retraining"]) == ("platform", False)
    assert theirs["learning_curve"] is None
    reads = [each["targets"][2]["review"]["documents"]["expected"] for each in (ours, theirs)]
    assert reads[0] < 200 and reads[1] > 450


def test_a_corpus_read_to_the_end_has_nothing_left_to_cost(sqlite_api):
    review = sampled(sqlite_api)
    review.label(*review.all)
    answer = forecast(review)
    assert answer["recall"] == {"low": 1, "expected": 1, "high": 1} and answer["next_relevant"] is None
    assert {each["review"]["cost"]["high"] for each in answer["targets"]} == {0}
    assert answer["advice"]["action"] == "validate"


def test_a_sample_of_the_unread_without_a_hit_does_not_show_that_none_is_left(sqlite_api):
    review = Reviewing(sqlite_api, DOCUMENTS)
    review.label(*review.relevant)
    review.label(
        *sqlite_api.sample(review.corpus, size=20, population={"exclude_ids": [*review.relevant]})[1]
    )
    answer = forecast(review)
    assert answer["recall"]["low"] < 0.95 and "only 0 documents" in answer["warnings"][0]
    assert (answer["lift"], answer["learning_curve"]) == ([], None)
    assert answer["history"] == [{"labeled": 200, "found": 200}]


def test_sampled_documents_that_were_coded_before_the_draw_say_nothing_of_the_unread(api):
    """All the relevant documents were found earlier, and their words do not give them away."""
    rng = random.Random(0)
    review = Reviewing(api, [each | {"text": rng.choice(DOCUMENTS)["text"]} for each in DOCUMENTS[:400]])
    review.label(*review.relevant)
    first, ids = api.sample(review.corpus, size=100, seed=1)
    review.label(*ids)
    _, ids = api.sample(review.corpus, size=150, extends=first["id"])
    review.label(*ids)
    answer = forecast(review, miss_rate=0, false_hit_rate=0)
    assert (answer["sample"]["size"], answer["sample"]["labeled_before"]) == (150, answer["sample"]["hits"])
    assert answer["planning_recall"] > 0.95


def test_it_asks_for_what_it_lacks(api):
    review = Reviewing(api, DOCUMENTS[:300])
    assert "labels from ranked batches are biased. Draw one" in refusal(review)
    narrow, ids = api.sample(review.corpus, size=10, population={"where": {"topic": ["lunch"]}})
    review.label(*ids)
    assert "without 240 of the 290 unread documents. Draw one" in refusal(review)
    review.sample, ids = api.sample(review.corpus, size=60, seed=1, population={"exclude_ids": ids})
    review.label(*ids[:45])
    assert "no label yet for 15 of its 60" in refusal(review)
    review.label(*ids)
    assert refusal(review, sample_id=narrow["id"]).startswith("sample_id: ")
    hold_out(review)
    assert "at least 2 documents coded relevant outside the control sets" in refusal(review)
    selection = api.run(f"/v1/corpora/{review.corpus}/selections", json={"size": 5, "method": "random"})
    assert "not a probability sample" in refusal(review, sample_id=selection["id"])
    assert "targets[0]: is a fraction: write 0.8" in refusal(review, targets=[80])
    assert "power must be" in refusal(review, power=0.1)
