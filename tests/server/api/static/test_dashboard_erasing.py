"""Forgetting a selection, or what a filter matches."""

from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, status


async def test_a_selection_is_counted_and_forgotten(page, visit, audit, api, scope):
    secrets = [f"secret {n}" for n in range(50)]
    gone, *_ = api.remember(scope, "gone already", *secrets, "kept", wait=False)
    await visit()
    dialog = page.get_by_role("dialog")
    await expect(items(page, "Memories")).to_have_count(50)
    await button(page, "Select").click()
    await page.get_by_label("This page").check()
    await page.get_by_role("checkbox", name="kept").uncheck()
    await button(page.get_by_role("main"), "Next").click()
    await expect(items(page, "Memories")).to_have_count(2)
    await page.get_by_label("This page").check()
    api.forget(gone["id"])
    await button(page, "Forget selected…").press("Enter")
    await expect(dialog).to_contain_text("erases the 50 memories")
    await audit()
    await button(dialog, "Forget").press("Enter")
    await expect(status(page, "Last action")).to_have_text("Forgot 50 memories.")
    await expect(page.locator("main :focus, main:focus")).to_have_count(1)
    await expect(page.locator("body")).not_to_contain_text("secret")
    assert api.texts(scope) == ["kept"]


async def test_a_filter_erases_what_was_counted(page, visit, audit, api, scope):
    below, old = [*scope, "below"], {"tags": ["old"]}
    api.remember(scope, {"text": "above"} | old, wait=False)
    api.remember([*below, "further"], {"text": "further"} | old, wait=False)
    ended = {"text": "ended", "validTo": "2020-01-01"}
    api.remember(below, {"text": "match"} | old, ended | old, "kept", wait=False)
    dialog, forget = page.get_by_role("dialog"), button(page, "Forget matches…")

    # Neither validity alone, nor a filter of which a part cannot be read, selects what to erase.
    for unsafe in ({"tag": "", "valid": "now"}, {"tag": "old", "until": "soon"}):
        await visit(**unsafe)
        await expect(items(page, "Memories").first).to_be_visible()
        await expect(page.get_by_role("button", name="Forget")).to_have_count(0)

    await visit(scope=below, tag="old", valid="now", reach="WITH_ANCESTORS")
    await forget.click()
    await expect(dialog).to_contain_text("erases 2 memories")
    await expect(dialog).to_contain_text("includes 1 memory that “True now” hides")
    api.remember(below, {"text": "late"} | old, wait=False)
    await button(dialog, "Forget").click()
    await expect(dialog).to_contain_text("erases 3 memories")
    await audit()
    await button(dialog, "Forget").press("Enter")
    await expect(dialog.get_by_role("checkbox")).to_be_focused()
    assert api.stats(below, "memories") == {"memories": 4}
    await dialog.get_by_role("checkbox").check()
    await button(dialog, "Forget").click()
    await expect(status(page, "Last action")).to_have_text("Forgot 3 memories.")
    left = api.texts(scope, "WITH_DESCENDANTS", anyValidity=True)
    assert sorted(left) == ["above", "further", "kept"]
