from playwright.sync_api import expect

from tests.support.documents import documents


def test_example_goes_from_nothing_to_a_proved_claim(console):
    console.press("Load the example corpus")
    console.follow("Open the review “Price fixing”")
    console.press("Start the proof")
    console.shows("Likely cost to finish$")
    console.shows("Reading, for first-pass reviewers.")
    console.press("Run the example to its proof")
    expect(console.main).to_contain_text("80% recall is proved", timeout=300_000)

    proof = console.api.ok("GET", f"/v1/reviews/{console.record()['id']}/proof")
    console.shows(proof["statement"])
    shown = console.figure("Recall, at least").inner_text()
    assert 0 <= 100 * proof["recall"]["low"] - float(shown.removesuffix("%")) < 0.1
    assert console.read_chart("Recall, at least by", "End").endswith(shown)
    console.shows("Simulated B")
    console.shows("Sales director")
    console.assert_usable()
    expect(console.open_tab("Open the report").locator("body")).to_contain_text("Sales director")


def test_random_round_is_read_blind_by_keyboard_and_sent_as_final(console):
    mail = [each | {"Tag": "Not Responsive"} for each in documents(200)]
    answers = {each["id"]: each["topic"] == "safety" for each in mail}
    review = console.api.review(console.api.corpus(mail))
    url = f"/v1/reviews/{review}"
    console.api.label(review, answers)
    console.api.ok("PUT", f"{url}/proof", json={"target_recall": 0.6})
    while (batch := console.api.run(f"{url}/batches", json={"goal": "prove"}))["parameters"][
        "step"
    ] != "round":
        ids = console.api.ok("GET", batch["ids_url"])["ids"]
        console.api.label(review, {each: answers[each] for each in ids}, final=True)
    first, second, *rest = console.api.ok("GET", batch["ids_url"])["ids"]

    def read(document, key):
        expect(console.main.locator(".sheet:has(.document-text) h2")).to_have_text(document)
        console.page.keyboard.press(key)

    def warns_of_closing():
        return console.page.evaluate("!dispatchEvent(new Event('beforeunload', { cancelable: true }))")

    console.open(f"/reviews/{review}")
    console.shows(f"{len(rest) + 2} documents for the final reader")
    console.follow("Read it here")
    read(first, "u")
    read(second, "ArrowLeft")
    console.shows("topic")
    expect(console.main).not_to_contain_text("Not Responsive")
    read(first, "r")
    console.assert_usable()
    console.page.go_back()
    console.shows("1 code is not sent yet")
    assert warns_of_closing()
    console.press("Sign out")
    console.press("Cancel")
    # The session ends.
    console.page.context.clear_cookies()
    console.follow("Go back to them")
    console.sign_in()
    read(second, "u")
    console.fill({"Your name": "Counsel"})
    console.press("Send the coding")
    console.shows("These labels are final")
    expect(console.page.get_by_role("dialog")).not_to_contain_text("changed")
    console.press("Record the coding")
    console.shows(f"0 of {len(rest)} coded")
    assert not warns_of_closing()
    labels = console.api.ok("GET", f"{url}/labels?reviewer=Counsel&final=true")["items"]
    assert {each["id"]: each["value"] for each in labels} == {first: "positive", second: "neutral"}
    console.page.go_back()
    console.follow("Decide them")
    read(second, "n")
    console.page.keyboard.press("Enter")
    console.press("Record the coding")
    console.shows("Recall, at least")
    assert console.api.ok("GET", f"{url}/proof")["neutral"] == 0


def test_scope_shows_what_would_leave_before_it_changes(console):
    mail = documents(50)
    corpus = console.api.corpus(mail)
    review = console.api.review(corpus)
    safety = [each["id"] for each in mail if each["topic"] == "safety"]
    console.api.label(review, dict.fromkeys(safety[:3], True))
    console.open(f"/reviews/{review}")
    console.press("Change the scope")
    console.field("By the field").select_option("topic")
    console.field(f"safety ({len(safety)})").check()
    console.fill({"Reason": "Order 7"})
    console.press("See what would change")
    console.shows(f"Documents{50 - len(safety)}, from 50Coded relevant, and leaving3")
    assert console.record()["population"] == {}
    console.press("Change it on the record")
    console.shows("Coverstopic: not safety")
    assert console.record()["population"] == {"exclude_where": {"topic": ["safety"]}}

    source = console.api.ok("POST", f"/v1/corpora/{corpus}/reviews", json={"name": "Responsiveness"})["id"]
    console.api.label(source, {each["id"]: True for each in mail[:20]})
    console.page.reload()
    console.press("Change the scope")
    console.field("Change").select_option("coded")
    console.fill({"Reason": "Order 8"})
    console.press("See what would change")
    console.press("Change it on the record")
    console.shows("Coverstopic: not safety. Coded relevant in “Responsiveness”")
    console.open(f"/reviews/{source}/coding")
    console.press("Delete this review")
    console.press("Delete for good")
    console.shows("This review must stay")
    console.assert_usable()


def test_upload_and_first_batch_in_firefox_on_a_phone(firefox, tmp_path):
    export = tmp_path / "export.csv"
    export.write_text("ID,Text\n" + "".join(f"{each['id']},{each['text']}\n" for each in documents(40)))
    firefox.page.set_viewport_size({"width": 360, "height": 740})
    corpus = firefox.api.corpus()
    firefox.open(f"/corpora/{corpus}")
    firefox.field("Load file").set_input_files(export)
    firefox.press("Upload")
    expect(firefox.main.locator(".first-rows tbody tr")).to_have_count(5)
    export.write_text(export.read_text().replace("DOC", "BOX"))
    firefox.press("Import the documents")
    firefox.shows("export.csv has changed since its check")
    firefox.field("Load file").set_input_files(export)
    firefox.press("Upload")
    firefox.press("Import the documents")
    expect(firefox.figure("Documents")).to_have_text("40")

    review = firefox.api.review(corpus)
    firefox.open(f"/reviews/{review}")
    firefox.press("Start the proof")
    firefox.shows("Next step")
    firefox.press("Get the next batch")
    firefox.follow("Read it here")
    expect(firefox.main.locator(".document-text")).to_be_visible()
    firefox.page.keyboard.press("r")
    firefox.assert_usable()
    firefox.press("Send the coding")
    firefox.press("Record the coding")
    firefox.shows("1 label was recorded")
    assert firefox.api.ok("GET", f"/v1/reviews/{review}")["counts"]["positive"] == 1
