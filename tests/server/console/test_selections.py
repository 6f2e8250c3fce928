from playwright.sync_api import expect

from tests.support.documents import documents
from tests.support.inprocess import running_service


def test_example_corpus_to_a_mapped_selection_and_its_ids(console):
    console.press("Load the example corpus")
    expect(console.figure("Documents")).to_have_text("600")
    console.follow("Selections")
    console.fill({"Documents to select": "601"})
    console.press("Select documents")
    expect(console.field("Documents to select")).to_have_attribute("aria-invalid", "true")
    console.fill({"Documents to select": "25"})
    console.press("Select documents")
    expect(console.figure("Selected")).to_have_text("25")

    selection = console.record()
    ids = console.api.ok("GET", selection["ids_url"])["ids"]
    assert console.download_ids() == ids
    expect(console.main.locator(".map circle")).to_have_count(25)
    leftmost = min(console.api.ok("GET", selection["map_url"])["picks"], key=lambda pick: pick["x"])
    assert f"{leftmost['id']}Stands for {leftmost['stands_for']} " in console.read_chart("Map of the", "Home")
    page, dialog = console.page, console.page.get_by_role("dialog")
    page.keyboard.press("Enter")
    query = {"id": leftmost["id"], "include_text": True}
    [read] = console.api.ok("GET", f"/v1/corpora/{selection['corpus_id']}/documents", params=query)["items"]
    expect(dialog).to_contain_text(read["text"])
    console.press("Close")
    console.main.locator(".map circle").first.click(force=True)
    expect(dialog.locator(".document-text")).to_be_visible()
    console.press("Close")
    console.press(ids[0])
    expect(dialog).to_have_accessible_name(ids[0])
    console.press("Close")
    assert "Documents picked: 25This selection" in console.read_chart("Coverage by", "End")
    console.field("Colour by").select_option("Department")
    expect(console.main.locator(".map .legend")).to_contain_text("Finance")
    console.assert_usable()


def test_selection_keeps_to_its_population_and_adds_to_earlier_ones(console):
    mail = documents(50)
    corpus = console.api.corpus(mail)
    safety = {each["id"] for each in mail if each["topic"] == "safety"}
    earlier = console.api.select(corpus, size=4, method="random", population={"where": {"topic": ["safety"]}})
    console.open(f"/corpora/{corpus}/selections")
    console.fill({"Documents to select": "6"})
    console.field("Method").select_option("random")
    console.field("Add to the earlier selections, with no repeats").check()
    expect(console.field("Keep the latest one’s limit. topic: safety")).to_be_checked()
    console.press("Select documents")
    assert set(console.download_ids()) == safety - set(earlier)
    console.shows("Limited totopic: safetyAdds to4 earlier documents")


def test_field_with_hundreds_of_values_can_be_the_limit(console):
    mail = [each | {"box": f"Box {number:03}"} for number, each in enumerate(documents(210))]
    console.open(f"/corpora/{console.api.corpus(mail)}/selections")
    console.fill({"Documents to select": "2"})
    console.field("Method").select_option("random")
    console.unfold("More options")
    console.field("Limit to").select_option("box")
    console.field("Box 000 (1)").check()
    console.fill({"Values to keep, if not listed": "box 209"})
    console.page.reload()
    console.press("Select documents")
    assert set(console.download_ids()) == {mail[0]["id"], mail[209]["id"]}


def test_job_is_picked_up_after_a_reload_and_can_be_cancelled(visit, tmp_path):
    with running_service(tmp_path, work=False) as idle, idle.client() as api:
        console = visit(api)
        console.open("/corpora")
        console.sign_in()
        console.press("Load the example corpus")
        console.shows("Waiting for a worker")
        console.page.reload()
        console.follow("Example matter")
        console.shows("Waiting for a worker")
        console.press("Cancel")
        expect(console.main).not_to_contain_text("Reading a file")
        assert [job["status"] for job in api.ok("GET", "/v1/jobs")["items"]] == ["cancelled"]


def test_corpus_of_one_vector_and_no_text_can_be_selected_from(console):
    corpus = console.api.corpus([{"id": "A1", "vector": [1, 0]}])
    console.open(f"/corpora/{corpus}/selections")
    console.press("Select documents")
    expect(console.main.locator(".map circle")).to_have_count(1)
    console.assert_usable()
