import re

from playwright.sync_api import expect

from labelplan.access.keys import revoke_key
from tests.support.documents import documents
from tests.support.inprocess import running_service


def test_sign_in_keeps_the_address_and_leaves_no_key_in_the_browser(visitor):
    visitor.open("/corpora")
    visitor.fill({"API key": "lp_mistyped"})
    visitor.press("Sign in")
    visitor.shows("unknown or revoked")
    visitor.sign_in()
    visitor.shows("No corpora yet")
    assert visitor.page.evaluate("document.cookie") == ""
    assert visitor.api.key not in str(visitor.page.context.storage_state())

    visitor.press("Sign out")
    expect(visitor.field("API key")).to_be_focused()
    assert visitor.page.context.cookies() == []


def test_revoked_key_leads_back_to_sign_in(console, sqlite_service):
    with sqlite_service.runtime.transaction() as db:
        revoke_key(db, console.api.key_id)
    console.page.reload()
    console.shows("Your session has ended")


def test_read_only_key_is_offered_nothing_that_writes(visit, sqlite_api, sqlite_service):
    corpus = sqlite_api.corpus(documents(20))
    review = sqlite_api.review(corpus)
    sqlite_api.ok("PUT", f"/v1/reviews/{review}/proof", json={"target_recall": 0.8})
    sqlite_api.run(f"/v1/reviews/{review}/batches", json={"goal": "prove"})
    with sqlite_service.client(sqlite_api.tenant, "read") as api:
        console = visit(api)
        console.open("/corpora")
        console.sign_in()
        offered = console.main.locator("button:visible, .button:visible")
        for path, buttons in {
            "/corpora": [],
            f"/corpora/{corpus}": [re.compile("Open the review")],
            f"/reviews/{review}/coding": ["Download the IDs"],
            f"/reviews/{review}": ["Download the IDs"],
        }.items():
            console.open(path)
            expect(offered).to_have_text(buttons)
        assert console.download_ids()


def test_missing_record_and_unknown_address_say_so(console):
    for path in ("/corpora/corpus_00", "/corpora/ID", "/nowhere"):
        console.open(path)
        console.shows("There is nothing at this address")
        console.follow("Go to the corpora")
        console.shows("No corpora yet")


def test_lost_connection_keeps_what_was_typed(console):
    console.fill({"Name": "Kept"})
    console.page.context.set_offline(True)
    console.press("Create the corpus")
    console.shows("The service did not answer")
    console.page.context.set_offline(False)
    console.press("Create the corpus")
    expect(console.page.get_by_role("heading", level=1)).to_have_text("Kept")


def test_every_section_of_an_empty_corpus_says_what_to_do(console):
    console.open(f"/corpora/{console.api.corpus()}")
    for section in ("Selections", "Samples", "Reviews", "Studies"):
        console.follow(section)
        expect(console.page).to_have_title(f"{section} · test · labelplan")
        console.shows("Upload a load file first")


def test_console_and_api_reference_share_a_session_under_a_path_prefix(visit, tmp_path):
    """`visit` fails any request that leaves the prefix."""
    with running_service(tmp_path, work=False, path_prefix="/tools/plan") as service:
        service.url += "/tools/plan"
        with service.client() as api:
            corpus, console = api.corpus(), visit(api)
            console.open("/corpora")
            console.sign_in()
            console.follow("test")
            console.shows("Add documents")
            assert [cookie["path"] for cookie in console.page.context.cookies()] == ["/tools/plan"]

            console.follow("API")
            console.page.locator("#operations-tag-Corpora").click()
            operation = console.page.locator("#operations-Corpora-list_corpora")
            operation.locator(".opblock-summary-control").click()
            console.press("Try it out")
            console.press("Execute")
            expect(operation.locator(".live-responses-table")).to_contain_text(corpus)

            console.open("/")
            console.press("Sign out")
            expect(console.field("API key")).to_be_visible()
            assert console.page.context.cookies() == []
