from playwright.sync_api import expect

MATTER = {"documents": 60_000, "richness": 0.04, "target_recall": 0.75, "confidence": 0.95, "reviewers": 5}
TYPED = {
    "Documents in the corpus": "60k",
    "Expected richness": "4",
    "Recall target": "0.75",
    "Confidence": "95",
}


def test_plan_is_the_apis_for_numbers_as_people_type_them(console):
    plan = console.api.ok("POST", "/v1/calc/budget", json=MATTER | {"currency": "$"})
    console.open("/")
    console.fill(TYPED)
    console.press("Update the plan")
    expect(console.figure("Expected cost")).to_have_text(f"${plan['total']['cost']['expected']:,.0f}")
    expect(console.field("Documents in the corpus")).to_have_value("60,000")
    expect(console.field("Recall target")).to_have_value("75%")
    console.shows(f"Draw {plan['validation']['documents']['expected']:,.0f} documents")
    console.shows(f"expected to cost ${plan['running_proof']['total']['cost']['expected']:,.0f} in all")

    assert f"${plan['curve'][-1]['cost']:,.0f}" in console.read_chart("Cost by recall target", "End")
    console.assert_usable()
    expect(console.open_tab("Print this plan").locator("body")).to_contain_text(plan["statement"])


def test_price_per_document_keeps_its_currency(console):
    console.open("/")
    console.fill(TYPED | {"Review rate": "€1.50"})
    console.field("Billed").select_option("document")
    console.press("Update the plan")
    console.shows("Reading all costs €90,000")
    console.unfold("More options")
    console.fill({"Name of the matter": "Smith & Jones"})
    printed = console.open_tab("Print this plan").locator("body")
    for text in ("Smith & Jones", "€90,000 for reading everything", "€1.50 a document"):
        expect(printed).to_contain_text(text)


def test_the_screen_and_the_printed_plan_round_alike(console):
    console.open("/")
    console.fill(TYPED | {"Documents in the corpus": "60,001", "Review rate": "$0.50"})
    console.field("Billed").select_option("document")
    console.press("Update the plan")
    console.shows("Reading all costs $30,000")
    expect(console.open_tab("Print this plan").locator("body")).to_contain_text("$30,000 for reading")


def test_ambiguous_entry_is_marked_and_takes_the_old_plan_away(console):
    console.open("/")
    console.fill({"Expected richness": "0.5"})
    console.press("Update the plan")
    richness = console.field("Expected richness")
    expect(richness).to_be_focused()
    expect(richness).to_have_attribute("aria-invalid", "true")
    console.shows("Is that 0.5% or 50%?")
    expect(console.figure("Expected cost")).to_have_count(0)


def test_refusal_by_the_api_lands_on_its_field(console):
    console.open("/")
    console.fill({"Reviewers": "0"})
    console.press("Update the plan")
    expect(console.field("Reviewers")).to_have_accessible_description("This must be at least 1.")


def test_each_calculator_answers(console):
    asked = {"population": 250_000, "sample": 2_400, "hits": 120}
    console.open("/calculators")
    buttons = console.page.get_by_role("button", name="Calculate")
    expect(buttons).to_have_count(4)
    for button in buttons.all():
        button.click()
    expect(console.page.locator(".statement")).to_have_count(4)
    console.shows(console.api.ok("POST", "/v1/calc/interval", json=asked)["statement"])
