"""A matter by a richness sample, forecasts and one validation, through the client."""

import csv

from labelplan.review_client import ReviewClient
from tests.support.everything import EXAMPLE


def test_a_review_that_follows_its_forecast_passes_its_validation(sqlite_api, tmp_path):
    with EXAMPLE.open(newline="") as file:
        answers = {row["Control Number"]: row["Responsive"] for row in csv.DictReader(file)}

    def read(documents):
        return {each: answers[each] for each in client.ids(documents.ids_url)}

    with ReviewClient(sqlite_api.url, sqlite_api.key) as client:
        corpus = client.create_corpus("Pipe prices")
        client.upload(corpus.id, EXAMPLE)
        review = client.create_review(corpus.id, "Responsive")
        sample = client.sample(corpus.id, size=100, seed=1)
        client.hold_out(review.id, sample.id)
        client.label(review.id, read(sample))
        assert "of the 600 documents" in client.estimate(review.id, sample.id).statement
        selection = client.select(corpus.id, 20, seed=1, population={"exclude_samples": [sample.id]})
        client.label(review.id, read(selection))
        while True:
            codes = read(client.batch(review.id, 25, seed=1))
            counts = client.label(review.id, codes).counts
            forecast = client.forecast(review.id, target_recall=0.75, hourly_rate=60, currency="$")
            if forecast.advice.action == "validate" and "Responsive" not in codes.values():
                break

        validation = client.validate(review.id, target_recall=0.75)
        with (export := tmp_path / "export.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("Control Number", "Second look"), *read(validation).items()])
        verdict = client.label_validation(validation.id, export)

    assert (verdict.status, verdict.stale, verdict.found) == ("passed", False, counts.positive)
    assert 0.75 <= verdict.recall.low <= counts.positive / list(answers.values()).count("Responsive")
    assert counts.positive + counts.negative + verdict.size < len(answers) / 2
    assert verdict.plan.expected_recall == forecast.planning_recall
