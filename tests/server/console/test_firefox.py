from playwright.sync_api import expect

from tests.support.documents import documents


def test_main_path_at_desktop_and_phone_widths(firefox):
    corpus = firefox.api.corpus(documents(100))
    for width, size in ((1200, 10), (360, 5)):
        firefox.page.set_viewport_size({"width": width, "height": 740})
        firefox.follow("Planner")
        firefox.fill({"Documents in the corpus": f"{size * 9}k", "Expected richness": "5%"})
        firefox.press("Update the plan")
        expect(firefox.figure("Reading everything")).to_have_text(f"${size * 12_000:,}")
        assert "With a running proof: $" in firefox.read_chart("Cost by recall target", "End")
        firefox.assert_usable()

        firefox.open("/calculators?name=stratified")
        firefox.paste("Stratum, row 1 of Strata", f"Sales\t1,000\t100\t{size}\nLegal\t1,000\t100\t{size}")
        firefox.press("Calculate")
        firefox.shows(f"Estimate {size}%")
        firefox.assert_usable()

        firefox.open(f"/corpora/{corpus}/selections")
        firefox.fill({"Documents to select": str(size)})
        firefox.press("Select documents")
        expect(firefox.main.locator(".map circle")).to_have_count(size)
        firefox.assert_usable()
