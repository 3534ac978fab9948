"""The example app in Chromium, across a restart of its server."""

import subprocess

import pytest
from playwright.async_api import expect

from tests.client_js.browser import free_port, launched, opened
from tests.support.server import clean_environment


@pytest.fixture
def example(package, start_server):
    port = free_port()
    origin = f"http://127.0.0.1:{port}"
    server = start_server("--cors-origins", origin)
    environment = clean_environment(PORT=str(port), REVERIE_URL=server.url)
    command = ["node", package / "example/serve.js"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as serving:
        try:
            assert origin in serving.stdout.readline()
            yield origin, server
        finally:
            serving.terminate()


async def test_it_stays_live_across_a_restart(example, chromium):
    origin, server = example
    expect.set_options(timeout=60_000)
    server.api.remember(["ana"], *(f"Note {n}" for n in range(4)), wait=False)
    async with launched(chromium) as browser, opened(browser, origin) as page:
        memories, recall, profile = (
            page.get_by_role("region", name=name).locator("li span")
            for name in ("Memories", "Recall", "Profile")
        )
        connections = page.get_by_role("status")

        async def remember(text):
            await page.get_by_label("Something to remember").fill(text)
            await page.get_by_role("button", name="Remember").click()

        await expect(connections).to_have_text(["live"] * 3)
        await remember("I live in Munich.")
        await expect(memories.first).to_have_text("I live in Munich.")
        await expect(recall.first).to_have_text("I live in Munich.")
        await expect(profile).to_have_text(["Munich"])

        server.kill()
        await expect(connections).to_have_text(["reconnecting"] * 3)
        await expect(memories).to_have_count(5)
        await remember("I moved to Berlin.")
        server.start()
        await expect(connections).to_have_text(["live"] * 3)
        await expect(profile).to_have_text(["Berlin"])
        await expect(recall.first).to_have_text("I moved to Berlin.")
        await page.get_by_role("button", name="Show more").click()
        notes = [f"Note {n}" for n in (3, 2, 1, 0)]
        await expect(memories).to_have_text(["I moved to Berlin.", "I live in Munich.", *notes])

        await page.get_by_role("button", name="Forget").first.click()
        await expect(memories).to_have_text(["I live in Munich.", *notes])
        await expect(profile).to_have_text(["Munich"])
        await expect(page.get_by_role("alert")).to_have_count(0)
