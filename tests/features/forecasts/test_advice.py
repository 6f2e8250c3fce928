"""The advice with reviewers who err, at the end of a review, and once the target is proved."""

import csv
import random
from pathlib import Path

import pytest

from tests.features.forecasts.test_forecast_routes import forecast, refusal, sampled
from tests.support.batches import Reviewing
from tests.support.documents import documents

EXAMPLE = Path(__file__).parents[3] / "examples" / "mail.csv"


class Fallible(Reviewing):
    """Its first pass rejects 18% of the relevant documents, and codes 2% of the others relevant."""

    def __init__(self, api, made):
        super().__init__(api, made)
        self.codes = {}
        # Exact shares, so that a forecast that is told the rates is told the truth.
        self.slips = {
            each
            for side, rate in ((self.relevant, 0.18), (self.all - self.relevant, 0.02))
            for each in random.Random(0).sample(sorted(side), round(rate * len(side)))
        }

    def label(self, *ids, final=False):
        for each in ids:
            self.codes[each] = (each in self.relevant) != (each in self.slips and not final)
        labels = [{"id": each, "value": "positive" if self.codes[each] else "negative"} for each in ids]
        self.api.ok("POST", f"{self.url}/labels", json={"labels": labels, "final": final})

    @property
    def recall(self):
        return sum(self.codes.get(each, False) for each in self.relevant) / len(self.relevant)


@pytest.mark.slow
def test_false_hits_are_not_taken_for_documents_left_to_find_and_checks_are_advised(sqlite_api):
    made = documents(5_000)
    rare = [each for number, each in enumerate(made) if each["topic"] != "safety" or number < 350]
    review = Fallible(sqlite_api, rare)
    review.label(*sqlite_api.sample(review.corpus, size=900, seed=1)[1])
    for _ in range(2):
        review.label(*review.batch(40))
    before = forecast(review, target_recall=0.85)
    assert before["first_pass"]["recall_as_coded"]["expected"] < review.recall - 0.1
    assert before["recall"]["low"] <= review.recall <= before["recall"]["high"]
    assert before["advice"]["check_first"] and before["advice"]["statement"].startswith("First check")
    told = forecast(review, miss_rate=0.18, false_hit_rate=0.02)
    assert told["recall"]["expected"] == pytest.approx(review.recall, abs=0.07)

    review.label(*review.batch(before["advice"]["check_first"], goal="check"), final=True)
    after = forecast(review, target_recall=0.85)
    assert after["recall"]["expected"] == pytest.approx(review.recall, abs=0.05)
    assert (after["advice"]["action"], after["first_pass"]["checked"]) == ("validate", 100)
    assert "miss_rate must be" in refusal(review, miss_rate=0.82)


@pytest.mark.slow
def test_the_stopping_point_does_not_recede_once_everything_is_found(sqlite_api):
    with EXAMPLE.open(newline="") as file:
        rows = list(csv.DictReader(file))
    topics = {"Responsive": "safety"}
    made = [
        {
            "id": row["Control Number"],
            "text": row["Text"],
            "topic": topics.get(row["Responsive"], ""),
        }
        for row in rows
    ]
    review = sampled(sqlite_api, 100, made=made)
    while sqlite_api.ok("GET", review.url)["counts"]["positive"] < len(review.relevant):
        review.label(*review.batch(25))
    made = [forecast(review, target_recall=0.9, attempts=3)]
    while made[-1]["advice"]["action"] == "review":
        review.label(*review.batch(made[-1]["split"]["cheapest"]["review"]))
        made.append(forecast(review, target_recall=0.9, attempts=3))
    advised = [each["split"]["cheapest"] for each in made]
    assert len(made) <= 2
    assert (
        sum(each["review_cost"] for each in advised) + advised[-1]["validation_cost"]
        <= made[0]["split"]["options"][0]["cost"]
    )


def test_a_passed_validation_ends_the_advice_until_the_production_changes(sqlite_api):
    review = sampled(sqlite_api)
    review.label(*review.relevant)
    validation = sqlite_api.run(f"{review.url}/validations", json={"target_recall": 0.8, "size": 200})
    ids = sqlite_api.ok("GET", validation["ids_url"])["ids"]
    labels = [{"id": each, "value": "positive" if each in review.relevant else "negative"} for each in ids]
    sqlite_api.ok("POST", f"/v1/validations/{validation['id']}/labels", json={"labels": labels})
    answer = forecast(review)
    assert (answer["advice"]["action"], answer["proved"]["by"]) == ("proved", "validation")
    assert answer["recall"]["low"] >= answer["proved"]["recall"] >= 0.8
    assert forecast(review, target_recall=0.99)["advice"]["action"] != "proved"
    review.label(min(review.relevant), value="negative")
    assert forecast(review)["proved"] is None


def test_a_running_proof_that_is_done_needs_no_sample_and_no_more_labels(sqlite_api):
    review = Fallible(sqlite_api, documents(300))
    review.label(*review.relevant, final=True)
    sqlite_api.ok("PUT", f"{review.url}/proof", json={"target_recall": 0.8})
    assert "The running proof needs no validation" in refusal(review)
    while sqlite_api.ok("GET", f"{review.url}/proof")["status"] != "proved":
        review.label(*review.batch(None, goal="prove"), final=True)
    assert refusal(review).startswith("Stop: no more labels are needed. The running proof shows")
    review.label(*sqlite_api.sample(review.corpus, size=30, seed=1)[1], final=True)
    answer = forecast(review)
    assert (answer["advice"]["action"], answer["first_pass"]) == ("proved", None)
