import pytest
from playwright.sync_api import expect

from tests.support.documents import documents

MAIL = documents(200)
RELEVANT = {each["id"] for each in MAIL if each["topic"] == "safety"}
SCRIPT = "<script>alert(1)</script>"


def overlay(ids):
    rows = (f"{each},{'Responsive' if each in RELEVANT else 'Not Responsive'}\n" for each in ids)
    return "Control Number,Responsive\n" + "".join(rows)


def offer(console, text):
    console.attach("Coding file", "coding.csv", text)
    console.press("Upload the coding")


def upload(console, text):
    offer(console, text)
    console.press("Record the coding")


@pytest.fixture
def corpus(console):
    return console.api.corpus(MAIL)


def test_batch_out_and_its_coding_in(console, corpus):
    console.open(f"/corpora/{corpus}/reviews")
    console.fill({"Name": "Safety", "Likely words": "valve leak"})
    console.press("Start the review")
    console.fill({"Documents": "12"})
    console.press("Get the next batch")
    batch = console.download_ids()
    assert len(batch) == 12
    found = len(RELEVANT.intersection(batch))
    console.press("Upload its coding")
    offer(console, overlay(batch))
    expect(console.figure("Not relevant")).to_have_text(str(12 - found))
    console.shows("Column readResponsive")
    assert console.record()["ledger_position"] == 0
    console.press("Record the coding")
    console.shows("coding.csv was recorded: 12 added")
    console.follow("Coding")
    console.shows("Coding received")
    expect(console.figure("Relevant found")).to_have_text(str(found))
    assert console.read_chart("Relevant found by", "End") == f"Documents read: 12Relevant found: {found}"

    console.press("Get the next batch")
    assert not set(console.download_ids()) & set(batch)
    expect(console.main).not_to_contain_text("answer key")
    console.assert_usable()
    console.press("Release")
    console.press("Release the batch")
    console.shows("Batch 2, released")


def test_coding_file_with_unusual_columns_and_a_bad_row(console, corpus):
    console.open(f"/reviews/{console.api.review(corpus)}/coding")
    offer(console, "Ref,First pass,Second pass\nDOC000001,Yes,Maybe\nDOC000002,No,No\n")
    console.shows("“ID column”")
    console.field("ID column").select_option("Ref")
    console.field("Coding column").select_option("Second pass")
    console.press("Upload the coding")
    console.press("See the bad rows")
    expect(console.page.get_by_role("dialog").get_by_role("row").nth(1)).to_contain_text("'Maybe' is unknown")
    console.press("Close")
    console.press("Coding values")
    console.fill({"Value": "Maybe"})
    console.press("Save the value")
    console.shows("Choose one.")
    console.field("It means").select_option("Undecided")
    console.press("Save the value")
    console.shows("“Maybe” was added")
    console.press("Close")
    console.press("Upload the coding")
    console.press("Record the coding")
    console.shows("coding.csv was recorded: 2 added")
    expect(console.figure("Undecided")).to_have_text("1")


def test_a_failed_job_shows_on_its_own_review_alone(console, corpus):
    failing, other = (console.api.review(corpus) for _ in range(2))
    console.api.failed(f"/v1/reviews/{failing}/labels", files={"file": ("a.csv", overlay(["stranger"]))})
    console.open(f"/reviews/{failing}")
    console.shows("Reading coding failed")
    console.open(f"/reviews/{other}")
    expect(console.main).not_to_contain_text("failed")


def test_sample_to_an_estimate_by_stratum(console, corpus):
    review = console.api.review(corpus)
    console.open(f"/corpora/{corpus}/samples")
    console.field("Size by").select_option("size")
    console.fill({"Documents": "50"})
    console.field("Strata").select_option("field")
    console.field("Field").select_option("topic")
    console.press("Draw the sample")
    ids = console.download_ids()
    assert ids == console.api.ok("GET", console.record()["ids_url"])["ids"]
    console.assert_usable()

    console.open(f"/reviews/{review}/estimates")
    upload(console, overlay(ids[:-1]))
    console.shows("49 of 50 coded")
    assert console.download_ids("Download the uncoded IDs") == ids[-1:]
    upload(console, overlay(ids[-1:]))
    expect(console.figure("Richness")).to_have_text("20%")
    expect(console.page.get_by_role("row").nth(1)).to_contain_text("safety10 of 10")
    console.press("Make a control set")
    console.press("Hold it out for good")
    expect(console.main.locator(".badge")).to_have_text("Control set")
    console.assert_usable()


def test_validation_to_a_verdict_and_a_styled_report(console, corpus):
    review = console.api.ok("POST", f"/v1/corpora/{corpus}/reviews", json={"name": SCRIPT})["id"]
    console.api.label(review, dict.fromkeys(RELEVANT, True))
    console.open(f"/reviews/{review}/validations")
    console.press("Plan the sample")
    console.shows("If it fails, that is for good")
    console.page.keyboard.press("Enter")
    assert console.api.ok("GET", f"/v1/reviews/{review}/validations")["items"] == []
    console.press("Plan the sample")
    console.press("Draw the sample")
    ids = console.download_ids()
    console.assert_usable()
    upload(console, overlay(ids[:5]))
    expect(console.figure("Coded")).to_have_text("5")
    assert console.download_ids() == ids[5:]
    offer(console, overlay(ids[5:]))
    console.shows("This completes the sample, and the verdict is final.")
    assert console.record()["status"] == "awaiting_labels"
    console.press("Record the coding")
    console.shows("Passed")
    statement = console.record()["statement"]
    console.shows(statement)
    console.assert_usable()

    report = console.open_tab("Open the report")
    expect(report.locator("body")).to_contain_text(statement)
    expect(report.locator("body")).to_contain_text(SCRIPT)
    assert report.evaluate("document.styleSheets.length") == 1

    console.api.label(review, {min(RELEVANT): False})
    console.page.reload()
    expect(console.main.locator(".badge")).to_have_text("Passed, but stale")
    console.follow("Validations")
    expect(console.main.locator("td .badge")).to_have_text("Passed, but stale")


def test_forecasts_terms_reach_a_validation_whose_misses_can_be_read_and_adopted(console, corpus):
    review = console.api.review(corpus)
    console.api.label(review, dict.fromkeys(sorted(RELEVANT)[:10], True))
    console.open(f"/reviews/{review}/validations?target_recall=0.9&confidence=0.9&attempts=3")
    console.unfold("More options")
    console.fill({"Sample size": "60", "Precision target": "50%", "Misses that the reader recognises": "99%"})
    console.field("Limits for each value of").select_option("topic")
    console.field("Each error found gets a second look").check()
    console.press("Plan the sample")
    console.press("Draw the sample")
    ids = console.download_ids()
    terms = {"target_recall": 0.9, "declared_confidence": 0.9, "attempts": 3, "target_precision": 0.5}
    assert console.record().items() >= (terms | {"sensitivity": 0.99, "stratify_by": "topic"}).items()
    upload(console, overlay(ids))
    console.shows("Take a second look")
    missed = console.download_ids()
    console.follow("Read it here")
    for each in missed:
        expect(console.main.locator(".sheet:has(.document-text) h2")).to_have_text(each)
        console.page.keyboard.press("r")
    console.press("Send the coding")
    console.press("Record the coding")
    console.shows("By group")
    assert console.download("Download them all").splitlines() == console.record()["verdict"]["missed"]
    console.press(missed[0])
    console.shows(next(each["text"] for each in MAIL if each["id"] == missed[0]))
    console.press("Close")
    console.assert_usable()
    console.press("Adopt the labels")
    console.press("Record the coding")
    console.shows("The review has adopted")
    assert console.api.ok("GET", f"/v1/reviews/{review}")["counts"]["positive"] == 10 + len(missed)
    console.open(f"/reviews/{review}")
    console.shows("A validation")


def test_sequential_validation_asks_for_the_next_documents_only_and_can_be_abandoned(console, corpus):
    review = console.api.review(corpus)
    console.api.label(review, dict.fromkeys(RELEVANT, True))
    request = {"target_recall": 0.7, "design": "sequential"}
    validation = console.api.run(f"/v1/reviews/{review}/validations", json=request)
    console.open(f"/validations/{validation['id']}")
    draw = console.api.ok("GET", validation["ids_url"])["ids"]
    assert console.download_ids() == draw[: validation["progress"]["needed"]] != draw
    console.press("Abandon this validation")
    console.shows("no later draw of this review can pass")
    console.press("Abandon for good")
    console.shows("Abandoned")
