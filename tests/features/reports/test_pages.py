from html.parser import HTMLParser

from tests.support.matters import Matter

SCRIPT = "</title><script>alert(1)</script>"
BUDGET = {"documents": 500_000, "richness": 0.03, "target_recall": 0.8, "hourly_rate": 60}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "link", "img", "iframe", "b")
        assert not {"src", "href"}.intersection(dict(attributes))

    def handle_data(self, data):
        self.text += data


def test_the_page_holds_the_record_and_no_document_text(finished):
    report, html = finished.report(), finished.download("report", format="html").decode()
    text, explanation = Page(html).text, report["explanation"]
    for expected in (
        *(report[name] for name in ("statement", "nonce", "population_hash", "commitment", "digest")),
        *(each["population_hash"] for each in report["strata"]),
        *(each["id"] for each in report["draw"] + report["other_validations"]),
        *(step["command"] for step in explanation["redo"]),
        *report["cautions"],
        *explanation["method"],
        *explanation["assumptions"],
        explanation["meaning"],
        str(report["seed"]),
    ):
        assert expected in text
    assert not any(each["text"][:25] in f"{html}{report}" for each in finished.matter.documents)


def test_names_and_ids_stay_text(api):
    matter = Matter(api, size=40, found=4, rejected=0, ids=["a", "b", "c", "d", "<b>{{ 6 * 7 }}"])
    matter.new_review(SCRIPT)
    draw = matter.draw(size=36)
    draw.label(value="positive")
    response = api.get(f"{draw.url}/report", headers={"Accept": "text/html,*/*"})
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert SCRIPT in Page(response.text).text
    assert "<b>{{ 6 * 7 }}" in Page(response.text).text


def test_every_state_prints(sqlite_api):
    matter = Matter(sqlite_api)
    for design in ("two_sided", "elusion", "blind", "sequential"):
        draw = matter.draw(design=design, confidence=0.6)
        for step in (draw.now, lambda draw=draw: draw.label(draw.ids[:3]), draw.abandon, draw.label):
            assert step()["statement"] in Page(draw.download("report", format="html").decode()).text


def test_a_pass_that_needed_no_sample_says_so(sqlite_api):
    draw = Matter(sqlite_api, size=80, found=60).draw()
    assert "No document had to be read" in Page(draw.download("report", format="html").decode()).text


def test_the_budget_plan_prints_the_calculators_answer(sqlite_api):
    for body in (BUDGET, BUDGET | {"budget": 50_000, "auc": 0.9}, BUDGET | {"documents": 5, "richness": 0.5}):
        answer = sqlite_api.ok("POST", "/v1/calc/budget", json=body)
        text = Page(sqlite_api.post("/v1/calc/budget/report", params={"title": SCRIPT}, json=body).text).text
        for expected in (SCRIPT, answer["statement"], *(f"{each['cost']:,.0f}" for each in answer["curve"])):
            assert expected in text
