from playwright.sync_api import expect

STRATA = [
    {"name": "Finance", "population": 1_000, "sample": 250, "hits": 25},
    {"name": "Legal", "population": 9_000, "sample": 2_250, "hits": 112},
]


def test_every_calculator_starts_empty_and_answers_its_example(console):
    console.open("/calculators")
    links = console.page.get_by_role("navigation", name="Calculators").get_by_role("link")
    expect(links).to_have_count(10)
    for title in links.all_inner_texts():
        console.follow(title)
        expect(console.page).to_have_title(
            "Planner · labelplan" if title == "Budget" else f"{title} · Calculators · labelplan"
        )
        expect(console.main.locator(".statement")).to_have_count(0)
        console.press("Fill in an example")
        expect(console.main.locator(".statement")).to_be_visible()
        assert "-sided" in console.main.inner_text()
        assert console.main.locator(".beside").count() == (title != "Budget")
        console.assert_usable()


def test_approximate_size_stands_beside_the_exact_one(console):
    console.open("/calculators")
    console.fill({"Margin of error": "2%", "Documents": "60k"})
    console.press("Calculate")
    expect(console.figure("Documents to sample")).to_have_text("2,353")
    expect(console.figure("Normal approximation")).to_have_text("2,309")
    console.press("Clear")
    console.page.reload()
    console.shows("No answer yet")
    expect(console.field("Documents")).to_have_value("")


def test_pasted_table_replaces_the_example_and_the_copied_sentence_has_its_counts(console):
    console.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    console.open("/calculators?name=stratified")
    console.press("Fill in an example")
    console.shows("Operations")
    sheet = (
        "Sample of May\t\t\t\r\nDepartment\tSampled\tDocuments\tResponsive\r\n"
        "Finance\t250\t1,000\t25\r\n\t\t\t\r\nLegal\t2 250\t9,000\t112\r\nTotal\t2,500\t10,000\t137\r\n"
    )
    console.paste("Stratum, row 1 of Strata", sheet)
    console.press("Calculate")
    statement = console.api.ok("POST", "/v1/calc/stratified", json={"strata": STRATA})["statement"]
    console.shows(statement)
    console.press("Copy")
    console.shows("Copied.")
    copied = console.page.evaluate("navigator.clipboard.readText()")
    assert copied.endswith(
        f"112 relevant in a random sample of 2,250 from 9,000 documents (Legal). {statement}"
    )


def test_impossible_counts_are_marked_in_the_consoles_words(console):
    console.open("/calculators?name=recall")
    console.fill({"Relevant found": "100"})
    console.paste("Documents, row 1 of Discard pile", "1000\t100\t1\n1000\t10\t20")
    console.press("Calculate")
    expect(console.main.locator("fieldset .fault:visible")).to_have_text(
        "Row 2: A sample of 10 cannot hold 20 relevant documents."
    )
    console.paste("Stratum, row 1 of Discard pile", "A\t1000\t100\t1\nB\t500\t50\t0\n\t1500\t150\t1")
    console.press("Calculate")
    console.shows("Row 3 is the sum of those above")
    console.open("/calculators?name=interval")
    console.fill({"Documents": "50", "Sampled": "100", "Relevant in sample": "1"})
    console.press("Calculate")
    expect(console.field("Sampled")).to_have_accessible_description(
        "A sample of 100 cannot be drawn from 50 documents."
    )
