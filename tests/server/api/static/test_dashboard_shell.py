"""Scopes, tabs and keys, on a server with keys."""

import re

import pytest
from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said, status
from tests.support.client import Api

ADMIN = "the-admin-key-of-the-shell-tests"


@pytest.fixture(scope="module")
def server(start_module_server):
    return start_module_server("--embedding-model", "/no/model", env={"REVERIE_ADMIN_KEY": ADMIN})


@pytest.fixture(scope="module")
def api(server):
    admin = Api(server.url, ADMIN)
    admin.remember(["acme", "maya"], said("I live in Oslo.", "2025-01-01"))
    admin.remember(["acme", "mayank"], "Another person.", wait=False)
    yield admin
    admin.close()


async def unlock(page, key):
    await page.get_by_label("Key", exact=True).fill(key)
    await page.keyboard.press("Enter")
    await expect(status(page, "Connection")).to_have_text("Live")


async def go_to(page, typed):
    await page.get_by_label("Go to a scope").fill(typed)
    await page.keyboard.press("Enter")


def tab(page, name):
    return page.get_by_role("navigation", name="Views").get_by_role("link", name=name)


async def test_adding_under_all_scopes_asks_for_one(page, server, audit, api):
    await page.goto(server.url)
    await expect(button(page, "Unlock")).to_be_visible()
    await audit()
    await unlock(page, ADMIN)
    dialog, told = page.get_by_role("dialog"), status(page, "Last action")
    where = dialog.get_by_role("combobox", name="Scope")

    await button(page, "Add memory").click()
    await dialog.get_by_label("Text").fill("for her")
    await where.fill(" / ")
    await where.press("Enter")
    await expect(dialog.get_by_role("alert")).to_have_text("Scope must be chosen.")
    await where.fill("MAYA")
    await where.press("Enter")
    await expect(dialog.get_by_role("alert")).to_contain_text("is new, but acme/maya exists")
    await where.click()
    await dialog.get_by_role("option", name="acme/maya", exact=True).click()
    await button(dialog, "Remember").click()
    await expect(told).to_have_text("Memory added to acme / maya.")
    assert "for her" in api.texts(["acme", "maya"])
    assert api.texts([]) == []

    await button(page, "Add memory").click()
    await dialog.get_by_label("Text").fill("for everyone")
    await dialog.get_by_label("every agent reads it").check()
    await button(dialog, "Remember").click()
    await expect(told).to_have_text("Memory added to the root scope.")
    assert api.texts([]) == ["for everyone"]

    await expect(tab(page, "Keys")).to_be_visible()
    await go_to(page, "maya")
    await expect(page.get_by_role("heading", level=1)).to_have_text("acmemaya")


async def test_a_reader_finds_scopes_and_takes_the_key_to_graphiql(page, server, api):
    await page.goto(server.url)
    await unlock(page, api.create_key(["acme"], "READ")[1])
    await expect(tab(page, "Memories")).to_have_text(re.compile(r"\d"))
    await expect(tab(page, "Graph")).to_have_text("Graph")
    await expect(tab(page, "Export")).to_be_visible()
    await expect(tab(page, "Keys")).to_have_count(0)
    await expect(page.get_by_role("button", name=re.compile("Select|Forget|Add"))).to_have_count(0)

    await go_to(page, "acme/maya")
    await expect(page).to_have_url(f"{server.url}/?scope=acme&scope=maya")
    entities = api.stats(["acme", "maya"], "entities")["entities"]
    await expect(tab(page, "Graph")).to_have_text(f"Graph{entities}")
    await go_to(page, "acme/nobody")
    await button(page, "Open acme/nobody anyway").click()
    await expect(page).to_have_url(f"{server.url}/?scope=acme&scope=nobody")

    await page.set_viewport_size({"width": 360, "height": 700})
    for link in await tab(page, "").all():
        await expect(link).to_be_in_viewport(ratio=1)
    await button(page, "Scopes").click()
    async with page.expect_popup() as opening:
        await page.get_by_role("link", name="GraphiQL").click()
    async with await opening.value as graphiql:
        await expect(graphiql.get_by_role("region", name="Query Editor")).to_contain_text("acme")
        await expect(graphiql.get_by_label("Key", exact=True)).to_be_hidden()


async def test_a_key_changes_only_its_own_scope_and_a_draft_outlasts_it(page, server, api):
    [shared] = api.remember(["firm"], "The office is shut.", wait=False)
    api.remember(["firm", "Jon"], "His own.", wait=False)
    rights = 'scope: ["firm", "Jon"], role: ADMIN, readsAncestors: true'
    first, second = (
        api(f"mutation {{ createKey({rights}) {{ secret key {{ id }} }} }}") for _ in range(2)
    )
    await page.goto(f"{server.url}/?reach=WITH_ANCESTORS&open={shared['id']}")
    await unlock(page, first["secret"])
    pane, dialog = page.get_by_role("complementary", name="Details"), page.get_by_role("dialog")
    await expect(pane).to_contain_text("The office is shut.")
    await expect(button(pane, "Forget")).to_have_count(0)
    await button(page, "Select").click()
    await page.get_by_label("This page").check()
    await expect(page.get_by_text("1 selected")).to_be_visible()

    await button(page, "Add memory").click()
    await dialog.get_by_label("Text").fill("A draft")
    api("mutation($id: ID!) { revokeKey(id: $id) { id } }", id=first["key"]["id"])
    await expect(dialog).to_be_hidden()
    await page.get_by_label("Key", exact=True).fill(second["secret"])
    await page.keyboard.press("Enter")
    await button(dialog, "Remember").click()
    await expect(items(page, "Memories").first).to_contain_text("A draft")

    await page.goto(f"{server.url}/?scope=acme")
    await expect(page.get_by_role("main")).to_contain_text("which reaches firm / Jon and below")


async def test_a_new_key_is_not_made_for_a_mistyped_scope(page, server, api):
    await page.goto(f"{server.url}/?scope=acme&reach=EXACT")
    await unlock(page, ADMIN)
    await expect(tab(page, "Keys")).to_be_visible()
    await expect(page.get_by_role("heading", name="0 memories")).to_be_visible()
    await tab(page, "Keys").click()
    await button(page, "Create a key").click()
    dialog = page.get_by_role("dialog")
    where = dialog.get_by_role("combobox", name="Scope")
    await where.fill("Acme/Maya")
    await where.press("Enter")
    await expect(dialog.get_by_role("alert")).to_contain_text("is new, but acme/maya exists")
    await where.click()
    await dialog.get_by_role("option", name="acme/maya", exact=True).click()
    await button(dialog, "Create").click()
    await expect(page.get_by_role("dialog", name="Save the new key")).to_contain_text("acme / maya")


async def test_a_whole_scope_is_forgotten_by_name_with_its_keys(page, server, audit, api):
    scope = ["acme", "leaver"]
    api.remember(scope, "one", wait=False)
    api.remember([*scope, "notes"], "two", wait=False)
    key_id, _ = api.create_key(scope, "WRITE")
    await page.goto(f"{server.url}/?scope=acme&scope=leaver&reach=EXACT")
    await unlock(page, ADMIN)
    await expect(items(page, "Memories")).to_have_count(1)
    dialog = page.get_by_role("dialog")
    await button(page, "Forget scope…").click()
    await expect(dialog).to_contain_text("2 memories")
    await page.keyboard.press("Enter")
    await expect(dialog.get_by_role("alert")).to_contain_text("must be “leaver”")
    await audit()
    await dialog.get_by_label("revoke its 1 key").check()
    await dialog.get_by_label("The scope's name").fill("leaver")
    await page.keyboard.press("Enter")
    await expect(status(page, "Last action")).to_contain_text("its 2 memories")
    await expect(page.get_by_text("Nothing is remembered here yet")).to_be_visible()
    await expect(page.get_by_role("main")).to_be_focused()
    await audit()
    assert api.texts(scope, "WITH_DESCENDANTS") == []
    keys = api("{ keys { nodes { id scope revokedAt } } }")["nodes"]
    assert [key["id"] for key in keys if key["revokedAt"] and "acme" in key["scope"]] == [key_id]
