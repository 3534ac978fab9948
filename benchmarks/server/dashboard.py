"""The dashboard's size and speed at 1,000 memories, under a bulk import, and at 100,000.

uv run python -m benchmarks.server.dashboard
"""

import shutil
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.server import Server

SCOPE = ["bulk"]
FEW, MANY, BATCH = 1_000, 100_000, 500
TRIES = 5
START = datetime(2024, 1, 1, tzinfo=UTC)
# What follows a write would measure the server's jobs, not the page.
NO_JOBS = """mutation($scope: [String!]!) {
  configureScope(scope: $scope, settings: {extractEntities: false, formEpisodes: false})
  { formEpisodes }
}"""


def store_messages(api, start, stop):
    for first in range(start, stop, BATCH):
        batch = [
            {
                "text": f"Message {n} of a long conversation, about as long as people write them.",
                "speaker": ("Ana", "Bo")[n % 2],
                "session": f"session {n // 50}",
                "occurredAt": (START + timedelta(minutes=5 * n)).isoformat(),
            }
            for n in range(first, first + BATCH)
        ]
        api.remember(SCOPE, *batch, wait=False)


def measure(name, page, api):
    def until_first_row(test):
        began = time.perf_counter()
        # While a page loads there is no row, which must not count as another one.
        row = "document.querySelector('.rows .text')"
        page.wait_for_function(f"() => {row} && {row}.textContent {test}")
        return 1000 * (time.perf_counter() - began)

    appear, turn = [], []
    for attempt in range(TRIES):
        text = f"{name} {attempt}"
        api.remember(SCOPE, text, wait=False)
        appear.append(until_first_row(f"=== '{text}'"))
        page.get_by_role("button", name="Next").dispatch_event("click")
        turn.append(until_first_row(f"!== '{text}'"))
        page.get_by_role("button", name="Previous").dispatch_event("click")
        until_first_row(f"=== '{text}'")
        time.sleep(1)
    browser = page.context.new_cdp_session(page)
    browser.send("HeapProfiler.collectGarbage")
    heap = browser.send("Runtime.getHeapUsage")["usedSize"] / 2**20
    print(
        f"{name:>16}: {page.locator('*').count()} elements, {heap:.1f} MB of heap, "
        f"a write shows in {statistics.median(appear):.0f} ms, "
        f"a page turns in {statistics.median(turn):.0f} ms",
        flush=True,
    )


def compare(server):
    api = server.api
    api(NO_JOBS, scope=SCOPE)
    store_messages(api, 0, FEW)
    with sync_playwright() as playwright, ThreadPoolExecutor() as pool:
        found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
        page = playwright.chromium.launch(executable_path=found).new_page()
        page.goto(f"{server.url}/?scope={SCOPE[0]}")
        page.get_by_text("Live", exact=True).wait_for()
        measure(f"{FEW:,}", page, api)
        importing = pool.submit(store_messages, server.client(), FEW, MANY)
        while api.stats(SCOPE)["memories"] < MANY / 2 and not importing.done():
            page.wait_for_timeout(2000)
        measure("under import", page, api)
        while not importing.done():
            page.wait_for_timeout(2000)
        importing.result()
        measure(f"{MANY:,}", page, api)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--data-dir", Path(folder, "data"), "--embedding-model", "/no/model"]
        with closing(Server(flags, Path(folder, "log"))) as server:
            compare(server.start())
