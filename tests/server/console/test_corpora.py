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
    expect(console.page.get_by_role("row").nth(1)).to_contain_text("3Control NumberThe ID is repeated")
    assert "A1" in console.download("Download all faults as CSV")
    assert console.api.ok("GET", f"/v1/corpora/{corpus}")["document_count"] == 0
    console.assert_usable()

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
    console.shows("or tick “Leave out bad rows")
    console.shows("Tick “Replace documents that have the same ID”")
    expect(console.main).not_to_contain_text("options.")


def test_families_are_as_the_check_shows_them(console):
    def families(header, choose):
        corpus = console.api.corpus()
        console.open(f"/corpora/{corpus}")
        console.attach("Load file", "export.csv", f"{header}\nA1,valve leak,A1\nA2,lunch,A1\n")
        console.press("Upload")
        choose()
        console.press("Import the documents")
        expect(console.figure("Documents")).to_have_text("2")
        return console.api.ok("GET", f"/v1/corpora/{corpus}/profile")["families"]["count"]

    assert families("Ref,Text,Family ID", lambda: console.field("Document ID").select_option("Ref")) == 1
    assert families("ID,Text,Parent ID", lambda: console.field("Parent’s ID").select_option("None")) == 0
