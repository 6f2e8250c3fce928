from playwright.sync_api import expect

from tests.support.servers import eventually

MATTER = {"documents": 60_000, "richness": 0.04, "target_recall": 0.75, "confidence": 0.95, "reviewers": 5}
TYPED = {
    "Documents in the corpus": "60k",
    "Expected richness": "4",
    "Recall target": "0.75",
    "Confidence": "95",
}


def plan_for(console, typed):
    console.open("/")
    console.fill(TYPED | typed)
    console.press("Update the plan")


def test_plan_is_the_apis_for_numbers_as_people_type_them(console):
    errors = {"miss_rate": 0.15, "false_hit_rate": 0.02, "currency": "$"}
    plan = console.api.ok("POST", "/v1/calc/budget", json=MATTER | errors)
    plan_for(console, {"Miss rate": "15%", "False-hit rate": "2%"})
    for label, route in (("With a validation", plan), ("With a running proof", plan["running_proof"])):
        expect(console.figure(label)).to_have_text(f"${route['total']['cost']['expected']:,.0f}")
    expect(console.field("Documents in the corpus")).to_have_value("60,000")
    expect(console.field("Recall target")).to_have_value("75%")
    console.shows("reject 15% of the relevant documents")
    assert f"${plan['curve'][-1]['cost']:,.0f}" in console.read_chart("Cost by recall target", "End")
    console.assert_usable()

    console.fill({"Documents in the corpus": "1m"})
    console.shows("What follows is for the earlier numbers")
    printed = console.open_tab("Print this plan")
    expect(printed.locator("body")).to_contain_text(plan["statement"])
    printed.set_viewport_size({"width": 360, "height": 740})
    assert printed.locator("table").evaluate_all("all => all.every(e => e.scrollWidth <= 360 - e.offsetLeft)")


def test_hourly_rate_is_never_read_as_a_price_per_document(console):
    console.open("/")
    console.fill(TYPED | {"Rate an hour": "$55"})
    console.field("Billed").select_option("document")
    console.press("Update the plan")
    expect(console.field("Rate a document")).to_have_accessible_description("Fill this in.")

    console.unfold("More options")
    console.fill(
        {"Rate a document": "€0.125", "Documents in the corpus": "60,004", "Name of the matter": "A & B"}
    )
    console.press("Update the plan")
    expect(console.figure("Reading everything")).to_have_text("€7,500")
    printed = console.open_tab("Print this plan").locator("body")
    for text in ("A & B", "€7,500 for reading everything", "€0.125 a document"):
        expect(printed).to_contain_text(text)


def test_ambiguous_entry_is_marked_and_takes_the_old_plan_away(console):
    plan_for(console, {})
    expect(console.figure("Reading everything")).to_be_visible()
    console.fill({"Expected richness": "0.5"})
    console.press("Update the plan")
    richness = console.field("Expected richness")
    expect(richness).to_be_focused()
    expect(richness).to_have_attribute("aria-invalid", "true")
    console.shows("Is that 0.5% or 50%?")
    expect(console.figure("Reading everything")).to_have_count(0)


def test_refusal_by_the_api_lands_on_its_field(console):
    plan_for(console, {"Reviewers": "0"})
    expect(console.field("Reviewers")).to_have_accessible_description("This must be at least 1.")


def test_correction_typed_during_a_request_is_answered_and_the_old_answer_dropped(console):
    page, held = console.page, []
    page.route("**/calc/budget", lambda route: held.append(route), times=1)
    plan_for(console, {"Documents in the corpus": "45,000"})
    eventually(lambda: page.evaluate("true") and held)
    console.fill({"Documents in the corpus": "90,000"})
    console.press("Update the plan")
    expect(console.figure("Reading everything")).to_have_text("$120,000")
    with page.expect_event("requestfinished"):
        held[0].continue_()
    page.wait_for_timeout(300)
    expect(console.figure("Reading everything")).to_have_text("$120,000")


def test_plan_outlives_a_reload_and_back_but_not_a_sign_out_in_another_tab(console, sqlite_service):
    plan_for(console, {"Documents in the corpus": "45,000"})
    expect(console.figure("Reading everything")).to_have_text("$60,000")
    console.follow("Corpora")
    console.shows("No corpora yet")
    console.page.reload()
    console.page.go_back()
    expect(console.figure("Reading everything")).to_have_text("$60,000")

    other = console.page.context.new_page()
    other.goto(console.api.url)
    other.get_by_role("button", name="Sign out").click()
    with sqlite_service.client("another firm") as console.api:
        console.sign_in()
    expect(console.page.locator("#tenant")).to_have_text("another firm")
    console.shows("No plan yet")
    expect(console.field("Documents in the corpus")).to_have_value("")
    assert "45,000" not in console.page.evaluate("JSON.stringify(sessionStorage)")
