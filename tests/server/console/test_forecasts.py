import pytest
from playwright.sync_api import expect

from tests.support.documents import documents

MAIL = documents(200)
RELEVANT = {each["id"] for each in MAIL if each["topic"] == "safety"}


@pytest.fixture
def corpus(console):
    return console.api.corpus(MAIL)


def all_but_one(console, corpus):
    """Draws a sample, and returns every ID but one that lies outside it."""
    _, sampled = console.api.sample(corpus, size=60, seed=1)
    ids = {each["id"] for each in MAIL}
    return sorted(ids - {min(ids - set(sampled))})


def test_forecast_shows_the_apis_figures_in_the_currency_typed(console, corpus):
    review = console.api.review(corpus)
    console.open(f"/reviews/{review}/forecast")
    console.press("Make a forecast")
    expect(console.main.locator("form .notice")).to_contain_text("Samples tab")

    _, sampled = console.api.sample(corpus, size=60, seed=1)
    read = {*sampled, *(each["id"] for each in MAIL[:70])}
    console.api.label(review, {each: each in RELEVANT for each in read})
    console.field("Billed").select_option("document")
    console.fill({"Rate a document": "£2"})
    console.press("Make a forecast")
    console.shows("Cost to finish")
    [summary] = console.api.ok("GET", f"/v1/reviews/{review}/forecasts")["items"]
    forecast = console.api.ok("GET", f"/v1/forecasts/{summary['id']}")
    finish = forecast["split"]["cheapest"]
    cost = 2 * (finish["review"] + finish["check"] + finish["validation"])
    expect(console.figure("Cost to finish")).to_have_text(f"£{cost}")
    assert forecast["request"]["currency"] == "£"
    expect(console.field("Rate a document")).to_have_value("£2")
    assert float(console.figure("Working days").inner_text()) == round(cost / 2 / 45 / 8 / 5, 1)
    console.shows("No first-pass label has been checked yet")
    top = forecast["lift"][0]
    assert f"{top['hits']} relevant of {top['sample']}" in console.read_chart("Lift by", "Home")
    assert "Forecast: " in console.read_chart("Relevant found by", "End")
    assert "AUC on the sample" in console.read_chart("AUC by", "End")
    console.assert_usable(whole="table:has(th:text-is('Cost to prove'))")
    expect(console.main).not_to_contain_text("The form has changed")
    console.fill({"Reviewers": "1"})
    console.page.reload()
    console.shows("The form has changed")


def test_forecast_of_a_review_with_one_document_left(console, corpus):
    review = console.api.review(corpus)
    console.api.label(review, {each: each in RELEVANT for each in all_but_one(console, corpus)})
    terms = {"target_recall": 0.9, "attempts": 3, "miss_rate": 0, "false_hit_rate": 0}
    console.api.run(f"/v1/reviews/{review}/forecasts", json=terms)
    console.open(f"/reviews/{review}/forecast")
    assert "Documents read: 200" in console.read_chart("Relevant found by", "End")
    console.assert_usable()
    console.follow("Start a validation")
    assert console.page.url.endswith("/validations?target_recall=0.9&confidence=0.95&attempts=3")


def test_forecast_says_what_the_running_proof_has_proved(console, corpus):
    review = console.api.review(corpus)
    url = f"/v1/reviews/{review}"
    console.api.label(review, {each: each in RELEVANT for each in all_but_one(console, corpus)}, final=True)
    console.api.ok("PUT", f"{url}/proof", json={"target_recall": 0.85})
    console.open(f"/reviews/{review}/forecast")
    expect(console.field("Recall target")).to_have_value("85%")
    console.press("Make a forecast")
    console.shows("The running proof proves at least")
    expect(console.figure("Cost to finish")).to_have_count(0)
    console.assert_usable()
