"""A page in real Chromium. The sync API would leave an event loop running under later tests."""

import os
import shutil
from urllib.parse import urlsplit

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright, expect

# The headless shell draws no browser around the page, which saves a third of the work.
BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
TIMEOUT_MS = 30_000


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
            await page.evaluate("localStorage.clear()")
    assert faults == []
