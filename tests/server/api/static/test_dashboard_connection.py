"""The dashboard through restarts, and on a server with keys."""

import asyncio
import re

from playwright.async_api import expect

from engine.jobs import JobState
from engine.store.layout import JOBS
from tests.support.server import REVERIE, clean_environment

ADMIN_KEY = "a-key-for-the-dashboard"
NO_MODEL = ("--embedding-model", "/no/model")


async def test_it_resumes_after_a_restart_and_reloads_when_its_cursor_has_expired(
    page, start_server, mongo_uri, database_name
):
    server = start_server(*NO_MODEL)
    heard = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda text: heard.append(text)))
    await page.goto(f"{server.url}/?view=activity")
    connection = page.get_by_role("status", name="Connection")
    feed = page.get_by_role("list", name="Changes")
    await expect(connection).to_have_text("Live")
    server.api.remember([], "before the restart")
    await expect(feed).to_contain_text("before the restart")

    server.kill()
    await expect(connection).to_have_text("Reconnecting")
    elsewhere = start_server(*NO_MODEL)
    elsewhere.api.remember([], "while it was away")
    elsewhere.kill()
    server.start()
    await expect(connection).to_have_text("Live")
    # Only a replay can put it in the feed; reading the memories again would not.
    await expect(feed.get_by_role("listitem")).to_have_text(
        [re.compile("while it was away"), re.compile("before the restart")]
    )

    flags = ["--mongo-uri", mongo_uri, "--database", database_name]
    reset = await asyncio.create_subprocess_exec(
        *REVERIE, "cursors", "reset", *flags, env=clean_environment()
    )
    assert await reset.wait() == 0
    await expect(page.get_by_text("Changes appear here")).to_be_visible()
    assert any("CURSOR_EXPIRED" in frame for frame in heard)
    await expect(connection).to_have_text("Live")
    server.api.remember([], "after the reset")
    await expect(feed).to_contain_text("after the reset")


async def test_it_asks_for_a_key_and_offers_only_what_the_key_allows(
    page, start_server, mongo, database_name
):
    server = start_server(*NO_MODEL, env={"REVERIE_ADMIN_KEY": ADMIN_KEY})
    server.api.remember(["acme", "alice"], "for the reader")
    server.api.remember(["acme", "bob"], "not for the reader")
    made = server.api(
        'mutation { createKey(scope: ["acme", "alice"], role: READ) { secret key { id } } }'
    )

    async def unlock(key):
        await page.get_by_label("Key").fill(key)
        await page.get_by_role("button", name="Unlock").click()

    await page.goto(server.url)
    await unlock("wrong")
    await expect(page.get_by_role("alert")).to_contain_text("unknown")
    await unlock(made["secret"])
    await page.get_by_text("for the reader").click()
    await page.reload()
    await expect(page.get_by_role("complementary")).to_contain_text("for the reader")
    await expect(page.get_by_role("status", name="Connection")).to_have_text("Live")
    await expect(page.get_by_role("navigation", name="Scopes")).to_contain_text("acme / alice")
    await expect(page.get_by_role("button", name=re.compile("Add|Edit|Forget"))).to_have_count(0)
    await page.get_by_role("link", name="Activity").click()
    await expect(page.get_by_role("region", name="Health")).to_contain_text("Healthy")
    assert made["secret"] not in page.url + await page.evaluate("JSON.stringify(localStorage)")

    server.api("mutation($id: ID!) { revokeKey(id: $id) { id } }", id=made["key"]["id"])
    await unlock(ADMIN_KEY)
    await expect(page.get_by_role("region", name="Health")).to_contain_text("/no/model")
    failure = {"state": JobState.FAILED, "error": "the endpoint refused"}
    mongo[database_name][JOBS].update_many({}, {"$set": failure})
    jobs = page.get_by_role("region", name="Jobs")
    await expect(jobs).to_contain_text("the endpoint refused")
    await jobs.get_by_role("button", name="Retry the failed").click()
    await expect(jobs).to_contain_text("0 failed")
    await page.get_by_role("link", name="Memories").click()
    await expect(page.get_by_text("not for the reader")).to_be_visible()
    await expect(page.get_by_role("status", name="Connection")).to_have_text("Live")
    await page.get_by_role("button", name="Lock").click()
    await expect(page.get_by_label("Key")).to_be_visible()
    assert await page.evaluate("sessionStorage.length") == 0
