import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.servers import need

# A job may be slow on a busy machine. Only a failing test waits this long.
PATIENCE_MS = 90_000
_FLAGS = ["--disable-background-networking", "--disable-gpu", "--disable-software-rasterizer"]
# Firefox otherwise asks Mozilla's servers for settings, updates and block lists, and reports to them.
_QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
# A name of the API, a mark around one, a route or a record's ID.
_API_SPELLING = re.compile(r"`|\boptions\.\w|/v1/|\b[a-z]+_[0-9a-f]{12}")
_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")


class Console:
    """A browser tab, driven by what a user sees in it."""

    def __init__(self, page, api):
        self.page, self.api, self.main = page, api, page.locator("main")

    def sign_in(self):
        self.page.get_by_label("API key").fill(self.api.key)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("button", name="Sign out")).to_be_visible()

    def open(self, path):
        self.page.goto(f"{self.api.url}/#{path}")
        # The page that is being left stays on show, and may have fields of the same names.
        self.page.evaluate("new Promise(requestAnimationFrame)")
        expect(self.main).not_to_have_attribute("aria-busy", "true")

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def fill(self, entries):
        for label, text in entries.items():
            self.field(label).fill(text)

    def attach(self, label, name, text):
        self.field(label).set_input_files({"name": name, "mimeType": "text/csv", "buffer": text.encode()})

    def paste(self, label, text):
        self.field(label).evaluate(
            """(input, text) => {
              const clipboardData = { getData: () => text };
              input.dispatchEvent(Object.assign(new Event("paste", { cancelable: true }), { clipboardData }));
            }""",
            text,
        )

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def shows(self, text):
        expect(self.main).to_contain_text(text)

    def figure(self, label):
        return self.page.locator(f".figures dt:text-is('{label}') + dd").first

    def download(self, button):
        with self.page.expect_download() as started:
            self.press(button)
        return started.value.path().read_text(encoding="utf-8-sig")

    def download_ids(self, button="Download the IDs"):
        self.press(button)
        self.field("Format").select_option("txt")
        return self.download("Download").splitlines()

    def unfold(self, summary):
        self.page.locator("summary", has_text=summary).first.click()

    def open_tab(self, button):
        with self.page.context.expect_page() as opened:
            self.press(button)
        return opened.value

    def record(self):
        """What the API says of the record that the page shows."""
        return self.api.ok("GET", "/v1" + self.page.url.partition("#")[2])

    def read_chart(self, name, key):
        """The tip after a key is pressed in the chart."""
        chart = self.page.get_by_role("group", name=name)
        expect(chart.locator("svg path").first).to_be_attached()
        chart.press(key)
        return chart.get_by_role("status").text_content()

    def assert_usable(self, whole=None):
        """The page fits a phone, every control has a label, and shows no missing value or API name.

        Tables may scroll sideways, except the one that `whole` selects.
        """
        assert not re.search(r"undefined|NaN|null|Infinity|\[object", self.main.inner_html())
        assert not _API_SPELLING.search(self.main.inner_text())
        assert self.page.evaluate(
            "[...document.querySelectorAll('input, select')].every(e => e.labels.length || e.ariaLabel)"
        )
        wide = self.page.viewport_size
        self.page.set_viewport_size({"width": 360, "height": 740})
        self.page.wait_for_function("() => innerWidth === 360 && document.documentElement.scrollWidth <= 360")
        if whole:
            assert self.main.locator(whole).evaluate("e => e.offsetWidth <= e.parentNode.offsetWidth")
        self.page.set_viewport_size(wide)


def _tab(browser, **options):
    context = browser.new_context(viewport={"width": 1000, "height": 700}, **options)
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


@pytest.fixture(scope="package")
def driver():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def page(driver):
    """One tab for all tests, since a new one costs more than most of them."""
    program = need(next(filter(None, map(shutil.which, _PROGRAMS)), None), "Chromium")
    with driver.chromium.launch(executable_path=program, args=_FLAGS) as browser:
        yield _tab(browser, reduced_motion="reduce")


@pytest.fixture
def firefox(driver, sqlite_api):
    """Signed in, in the system's Firefox. This channel drives it by WebDriver BiDi, so it needs no patch.

    Playwright is pinned to suit it: 1.66 sends a command that Firefox 153 does not know.
    """
    program = need(shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    with driver.firefox.launch(
        channel="moz-firefox", executable_path=program, firefox_user_prefs=_QUIET_FIREFOX
    ) as browser:
        console, faults = Console(_tab(browser), sqlite_api), []
        console.page.on("pageerror", lambda error: faults.append(error.message))
        console.open("/corpora")
        console.sign_in()
        yield console
    assert not faults


@pytest.fixture
def visit(page):
    """Call it for the tab on a service. A script error, a breach of the CSP or an outside request fails."""
    context, faults, own = page.context, [], ["data:"]
    watchers = {
        "weberror": lambda error: faults.append(error.error.message),
        "console": lambda line: "Content Security" in line.text and faults.append(line.text),
        "request": lambda request: request.url.startswith(tuple(own)) or faults.append(request.url),
    }

    def tab(api):
        own.extend((f"{api.url}/", f"blob:{api.url}/"))
        # Leaves the last test's page, and forgets its session.
        page.goto(f"{api.url}/console/icon.svg")
        page.evaluate("localStorage.clear(); sessionStorage.clear()")
        context.clear_cookies()
        for event, watcher in watchers.items():
            context.on(event, watcher)
        return Console(page, api)

    yield tab
    for event, watcher in watchers.items():
        context.remove_listener(event, watcher)
    for other in context.pages[1:]:
        other.close()
    context.set_offline(False)
    assert not faults


@pytest.fixture
def visitor(visit, sqlite_api):
    """Not signed in."""
    return visit(sqlite_api)


@pytest.fixture
def console(visitor):
    visitor.open("/corpora")
    visitor.sign_in()
    return visitor
