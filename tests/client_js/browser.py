"""What the tests in Chromium share."""

import asyncio
import socket
import time
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

# A page there is not a secure context, like one on another machine of a network.
LAN_HOST = "lan.test"


@asynccontextmanager
async def launched(chromium):
    flags = [
        "--disable-gpu",
        "--no-proxy-server",
        f"--host-resolver-rules=MAP {LAN_HOST} 127.0.0.1",
    ]
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=flags) as browser,
    ):
        yield browser


@asynccontextmanager
async def opened(browser, url):
    """Fails the test if the page throws, breaks its security policy or has React complain."""
    faults = []

    def check(message):
        is_network = "net::ERR" in message.text or "Failed to load resource" in message.text
        if message.type == "error" and not is_network:
            faults.append(message.text)

    async with await browser.new_page() as page:
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", check)
        await page.goto(url)
        yield page
    assert faults == []


async def becomes(page, expression, expected, seconds=30):
    """Playwright's own waiting needs `eval`, which the page's policy forbids."""
    deadline = time.monotonic() + seconds
    while (found := await page.evaluate(expression)) != expected:
        assert time.monotonic() < deadline, (found, expected)
        await asyncio.sleep(0.02)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
