"""The Keys tab, and what other tabs do with the keys that it makes."""

import pytest
from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, status, switch_to
from tests.support.client import ApiError
from tests.support.server import NO_PARSER

NO_MODELS = ("--embedding-model", "/no/model", "--parser-dir", NO_PARSER)
VIEWER = "{ viewer { role scope readsAncestors } }"
STORED = "JSON.stringify([localStorage, sessionStorage, history.state, location.href])"


async def test_from_an_open_server_to_a_revoked_key(page, audit, start_server):
    server = start_server(*NO_MODELS, "--max-import-bytes", "2000")
    server.api.remember(["acme", "maya"], "Likes tea. " * 200, wait=False)
    export = server.api.http.get("/export", params={"scope": "acme"}).content
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"], origin=server.url)
    await page.goto(f"{server.url}/?view=keys&scope=acme&scope=maya")
    keys, dialog = items(page, "Keys"), page.get_by_role("dialog")
    shown = page.get_by_role("dialog", name="Save the new key")

    async def take_secret(closing_button):
        await button(shown, "Copy").click()
        await expect(shown).to_contain_text("Copied.")
        secret = await page.evaluate("navigator.clipboard.readText()")
        assert secret not in await page.evaluate(STORED)
        await shown.get_by_label("I have saved it").check()
        await button(shown, closing_button).click()
        await expect(page.locator("dialog")).to_have_count(0)
        assert secret not in await page.content()
        return secret

    await button(page, "Create a key").click()
    await expect(dialog).to_contain_text("locked out, this page too")
    await button(dialog, "Create and lock").click()
    await expect(page.get_by_text("This Reverie needs a key")).to_be_visible()
    await button(shown, "Done").click()
    for _ in range(3):
        await page.keyboard.press("Escape")
    await expect(shown).to_be_visible()
    await audit()
    admin = server.client(await take_secret("Unlock this tab"))
    assert admin(VIEWER) == {"role": "ADMIN", "scope": [], "readsAncestors": False}
    await expect(status(page, "Connection")).to_have_text("Live")

    await button(page, "Revoke Admin").click()
    await expect(dialog).to_contain_text("the only admin key")
    await button(dialog, "Revoke").click()
    await expect(dialog).to_contain_text("It was not revoked.")
    await button(dialog, "Cancel").click()

    await button(page, "Create a key").click()
    await dialog.get_by_label("Name").fill("<b>Reader</b>")
    await dialog.get_by_label("Also read").check()
    await audit()
    await button(dialog, "Create").click()
    reader = server.client(await take_secret("Done"))
    assert reader(VIEWER) == {"role": "READ", "scope": ["acme", "maya"], "readsAncestors": True}
    assert reader.key not in await page.evaluate(STORED)
    await expect(keys).to_contain_text(["Admin", "<b>Reader</b>"])

    await switch_to(page, "Export")
    file = {"name": "acme.jsonl", "mimeType": "text/plain", "buffer": export}
    await page.get_by_label("Choose an export file").set_input_files(file)
    await button(page, "Import").click()
    await expect(page.get_by_role("alert")).to_contain_text("larger than 2000 bytes")

    create = "mutation($name: String) { createKey(scope: [], role: ADMIN, name: $name) { secret } }"
    others = [admin(create, name=f"n{number}")["secret"] for number in range(19)]
    await switch_to(page, "Keys")
    await button(page, "Next").click()
    await button(page, "Revoke n18").click()
    await expect(dialog).to_contain_text("the page will be locked")
    await button(dialog, "Revoke").click()
    await expect(keys).to_contain_text(["Revoked"])
    await button(page, "Previous").click()
    await button(page, "Revoke Admin").click()
    await expect(dialog).to_contain_text("the page will be locked")
    await button(dialog, "Revoke").click()
    await page.get_by_label("Key", exact=True).fill(reader.key)
    with pytest.raises(ApiError, match="revoked"):
        admin(VIEWER)

    await button(page, "Unlock").click()
    await switch_to(page, "Export")
    async with page.expect_download():
        await button(page, "Export to a file").click()
    await expect(page.get_by_role("region", name="Import")).to_have_count(0)
    await expect(page.get_by_role("link", name="Keys")).to_have_count(0)
    assert [each for each in addresses if "rvk_" in each] == []

    token = server.client(others[0])("mutation { createToken(scope: [], role: ADMIN) { secret } }")
    await button(page, "Lock (read key)").click()
    await page.get_by_label("Key", exact=True).fill(token["secret"])
    await button(page, "Unlock").click()
    await expect(page.get_by_role("region", name="Import")).to_be_visible()
    await expect(page.get_by_role("link", name="Keys")).to_have_count(0)


async def test_a_first_key_whose_answer_is_lost_says_how_to_get_in(page, network, start_server):
    server = start_server(*NO_MODELS)
    await page.goto(f"{server.url}/?view=keys")
    await button(page, "Create a key").click()
    network.lose_answers("createKey")
    await button(page, "Create and lock").click()
    await expect(page.get_by_text("This Reverie needs a key")).to_be_visible()
    await expect(page.get_by_role("dialog")).to_contain_text("reverie keys create --role admin")
