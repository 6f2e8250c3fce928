import os

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
SCRIPT = "<script>alert(2)</script>"


def test_columns_and_faults_are_shown_before_anything_is_stored(console):
    corpus = console.api.corpus()
    console.open(f"/corpora/{corpus}")
    console.attach("Load file", "export.csv", "Control Number,Body\nA1,valve leak\nA1,again\nA2,lunch\n")
    console.press("Upload")
    expect(console.field("Document ID")).to_have_value("Control Number")
    expect(console.field("Body")).to_be_checked()
    expect(console.page.get_by_role("group", name="Text").get_by_role("checkbox").first).to_be_checked()
    expect(console.main.locator(".first-rows tbody tr")).to_have_text(["A1valve leak", "A2lunch"])
    console.shows("3Control NumberThe ID is repeated")
    assert "A1" in console.download("Download all faults as CSV")
    assert console.api.ok("GET", f"/v1/corpora/{corpus}")["document_count"] == 0
    console.assert_usable()

    console.follow("Corpora")
    console.follow("test")
    console.press("Import the documents")
    console.shows("export.csv has 1 bad row")
    console.field("Leave out bad rows and import the rest").check()
    console.press("Import the documents")
    expect(console.figure("Documents")).to_have_text("2")


def test_unrecognised_columns_are_chosen_by_hand_and_markup_stays_text(console):
    console.fill({"Name": MARKUP})
    console.press("Create the corpus")
    console.attach("Load file", f"{MARKUP}.csv", f"Ref,Words,{MARKUP}\nA1,valve leak,{SCRIPT}\n")
    console.press("Upload")
    console.field("Document ID").select_option("Ref")
    console.field("Words").check()
    console.press("Check these columns")
    expect(console.main.locator(".first-rows")).to_contain_text(SCRIPT)
    console.press("Import the documents")
    expect(console.figure("Documents")).to_have_text("1")
    expect(console.main.locator("h1, h3, .bars dt")).to_have_text([MARKUP, MARKUP, SCRIPT])
    expect(console.main.locator("img, script")).to_have_count(0)


def test_deleting_asks_first(console):
    console.open(f"/corpora/{console.api.corpus()}")
    console.press("Delete this corpus")
    console.page.keyboard.press("Enter")
    assert len(console.api.ok("GET", "/v1/corpora")["items"]) == 1
    console.press("Delete this corpus")
    console.press("Delete for good")
    console.shows("No corpora yet")


def test_refusals_speak_of_the_forms_own_controls_and_keep_the_files_name(console):
    console.open(f"/corpora/{console.api.corpus([{'id': 'A1', 'text': 'valve leak'}])}")
    console.attach("Load file", "paths.csv", "Control Number,Extracted Text\nA2,TEXT\\001\\A2.txt\n")
    console.press("Upload")
    expect(console.field("ZIP of text files")).to_be_focused()
    console.shows("Choose a ZIP of those files here")

    console.attach("Load file", "load_file.csv", "MAIL0001,valve leak\nMAIL0002,lunch\n")
    console.press("Upload")
    console.shows("load_file.csv has no header")
    expect(console.field("Column names")).to_be_visible()

    console.attach("Load file", "again.csv", "id,text\nA1,other words\n")
    console.press("Upload")
    console.press("Import the documents")
    console.shows("turn on “Leave out bad rows")
    console.assert_usable()


def test_families_are_as_the_check_shows_them(console):
    def families(header, choose):
        corpus = console.api.corpus()
        console.open(f"/corpora/{corpus}")
        console.attach("Load file", "export.csv", f"{header}\nA1,valve leak,A1\nA2,lunch,A1\n")
        console.press("Upload")
        choose()
        console.press("Check these columns")
        console.press("Import the documents")
        expect(console.figure("Documents")).to_have_text("2")
        return console.api.ok("GET", f"/v1/corpora/{corpus}/profile")["families"]["count"]

    assert families("Ref,Text,Family ID", lambda: console.field("Document ID").select_option("Ref")) == 1
    assert families("ID,Text,Parent ID", lambda: console.field("Parent’s ID").select_option("None")) == 0


def test_changed_columns_or_a_changed_file_need_a_new_check(console, tmp_path):
    export = tmp_path / "export.csv"
    export.write_text("ID,Box,Text\nA1,B1,valve leak\nA2,B1,lunch\n")
    console.open(f"/corpora/{console.api.corpus()}")
    console.field("Load file").set_input_files(export)
    console.press("Upload")
    expect(console.figure("To add")).to_have_text("2")
    console.field("Document ID").select_option("Box")
    expect(console.figure("To add")).to_be_hidden()
    console.press("Check these columns")
    expect(console.main.locator(".first-rows tbody tr")).to_have_text(["B1ID: A1valve leak"])
    expect(console.figure("To add")).to_have_text("1")

    export.write_text("ID,Box,Text\nA1,B1,valve leak\nA2,B2,lunch at noon\n")
    os.utime(export, (0, 10**9))
    console.press("Import the documents")
    console.shows("export.csv has changed since its check")


def test_documents_are_read_updated_and_removed_and_the_corpus_is_archived(console):
    texts = {"A1": SCRIPT, "A2": "memo", "A3": "memo"}
    corpus = console.api.corpus([{"id": each, "text": text} for each, text in texts.items()])
    console.open(f"/corpora/{corpus}")
    console.attach("Load file", "overlay.csv", "id,Custodian\nA1,Roe\n")
    console.page.get_by_role("checkbox", name="Update").check()
    console.press("Upload")
    expect(console.figure("To update")).to_have_text("1")
    console.press("Import the documents")
    console.shows("1 corrected")

    console.press("Remove documents")
    console.fill({"IDs": "A2\n", "Reason": "Clawback"})
    console.press("See what would go")
    console.shows("1 exact copy will stay")
    assert console.record()["document_count"] == 3
    console.press("Erase for good")
    console.shows("1 document was erased")
    console.press("Rename this corpus")
    console.fill({"New name": "Acme"})
    console.press("Rename")
    expect(console.page.get_by_role("heading", level=1)).to_have_text("Acme")
    console.assert_usable()

    console.press("Archive this corpus")
    with console.page.expect_download() as archive:
        console.press("Download the archive")
    console.open("/corpora")
    console.unfold("Restore an archive")
    console.field("Archive").set_input_files(archive.value.path())
    console.press("Restore")
    console.follow("Documents")
    expect(console.main.locator("tbody tr")).to_have_text(["A3", "A1Roe"])
    console.press("A1")
    expect(console.main.locator(".document-text")).to_have_text(SCRIPT)
    event = console.api.ok("GET", "/v1/audit")["items"][0]
    assert event["action"] == "read_text" and corpus not in event["path"]
