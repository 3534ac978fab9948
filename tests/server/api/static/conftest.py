"""A page in real Chromium. The sync API would leave an event loop running under later tests."""

import os
import shutil
from urllib.parse import urlencode, urlsplit

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

from tests.js.project import HERE as NPM_PROJECT
from tests.js.project import install_packages
from tests.server.api.static.browsing import Network, status

# The headless shell draws no browser around the page, which saves a third of the work.
BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
TIMEOUT_MS = 30_000
# A theme changes only colours, so one of the two needs no other rules.
SERIOUS_FINDINGS = """async (onlyColours) => {
  const rules = onlyColours ? { runOnly: ["color-contrast", "link-in-text-block"] } : {};
  const { violations } = await axe.run({ preload: false, resultTypes: ["violations"], ...rules });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
}"""


@pytest.fixture(scope="session")
def chromium():
    found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if not found:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("No Chromium on PATH; install it, or set CHROMIUM to its path.")
    return found


def pytest_itemcollected(item):
    """A page works only on the event loop of its browser."""
    if "page" in item.fixturenames:
        item.add_marker(pytest.mark.asyncio(loop_scope="module"), append=False)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def window(chromium):
    """A module's tests share one, since opening it takes longer than most of them do."""
    async with async_playwright() as playwright:
        # With no graphics card, emulating one costs more than drawing without.
        launched = await playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu"]
        )
        context = await launched.new_context()
        await context.new_page()  # The window would close with its last tab.
        yield context
        await launched.close()


@pytest_asyncio.fixture(loop_scope="module")
async def page(window):
    """Fails the test if the page throws, breaks its security policy or asks another host."""
    faults = []

    def check_host(request):
        if urlsplit(request.url).hostname not in (None, "127.0.0.1"):
            faults.append(f"request to {request.url}")

    def check_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    expect.set_options(timeout=TIMEOUT_MS)
    async with await window.new_page() as page:
        page.on("request", check_host)
        page.on("websocket", check_host)
        page.on("console", check_console)
        page.on("pageerror", lambda error: faults.append(str(error)))
        yield page
        if page.url.startswith("http"):
            # GraphiQL stores its tabs on a timer, which must not fill the storage again.
            await page.evaluate("localStorage.clear(); Storage.prototype.setItem = () => {}; null")
    assert faults == []


@pytest.fixture
def visit(page, server, scope):
    """Opens the dashboard on the test's scope, with these URL parameters."""

    async def open_view(**query):
        await page.goto(f"{server.url}/?{urlencode({'scope': scope} | query, doseq=True)}")
        await expect(status(page, "Connection")).to_have_text("Live")

    return open_view


@pytest_asyncio.fixture(loop_scope="module")
async def network(page):
    between = Network()
    await page.route("**/graphql", between.carry)
    yield between
    between.restore()
    await page.unroute_all(behavior="ignoreErrors")


@pytest.fixture(scope="session")
def axe_source(tmp_path_factory):
    install_packages(tmp_path_factory.getbasetemp().parent / "npm-clients.lock")
    return (NPM_PROJECT / "node_modules/axe-core/axe.min.js").read_text()


@pytest.fixture
def audit(page, axe_source):
    """Fails on what axe-core finds serious or critical in the page as it is, light or dark."""

    async def run():
        if not await page.evaluate("'axe' in window"):
            await page.evaluate(axe_source)
        for theme in ("dark", "light"):
            await page.emulate_media(color_scheme=theme, reduced_motion="reduce")
            await expect(page.locator("html")).to_have_attribute("data-theme", theme)
            assert await page.evaluate(SERIOUS_FINDINGS, theme == "dark") == [], theme

    return run
