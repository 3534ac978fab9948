"""The Export tab."""

import gzip
import json
from pathlib import Path

from playwright.async_api import expect

from tests.server.api.static.browsing import button

ORIGINAL = "Zoë likes tea."


async def choose(page, content):
    file = {"name": "backup.jsonl", "mimeType": "text/plain", "buffer": content}
    await page.get_by_label("Choose an export file").set_input_files(file)


def exported(api, scope):
    return api.http.get("/export", params={"scope": scope}).content


async def test_a_scope_is_exported_and_imported_where_the_page_says(page, visit, audit, api, scope):
    source, target = [*scope, "a/b"], [*scope, "copy"]
    api.remember(source, ORIGINAL, wait=False)
    await visit(view="transfer", scope=source)
    async with page.expect_download() as saving:
        await button(page, "Export to a file").click()
    saved = Path(await (await saving.value).path()).read_text()  # noqa: ASYNC240
    await expect(page.get_by_role("region", name="Export")).to_contain_text("Exported")

    await visit(view="transfer", scope=target)
    card = page.get_by_role("region", name="Import")
    await choose(page, saved.replace("\n", "\r").encode("utf-16"))
    await expect(card).to_contain_text(f"It will go into {' / '.join(target)},")
    await audit()
    await button(card, "Import").press("Enter")
    await expect(card.get_by_role("status")).to_contain_text(f"into {' / '.join(target)}.")
    assert api.texts(target) == [ORIGINAL]
    assert await page.evaluate("document.activeElement !== document.body")


async def test_an_export_that_is_cut_off_is_not_saved(page, visit, api, scope):
    api.remember(scope, ORIGINAL, wait=False)
    whole = exported(api, scope).decode()
    start = whole[: whole.rindex('{"type":"end"')]
    failure = {"errors": [{"message": "it took too long", "extensions": {"code": "UNAVAILABLE"}}]}
    saved = []
    page.on("download", lambda download: saved.append(download))
    await visit(view="transfer")
    for body, cause in (
        (start, "cut off before its end. Nothing was saved."),
        (start + json.dumps(failure) + "\n", "It took too long. Nothing was saved."),
        (whole[:-9], "cut off before its end. Nothing was saved."),
    ):
        await page.route("**/export?*", lambda route, _, body=body: route.fulfill(body=body))
        await button(page, "Export to a file").click()
        await expect(page.get_by_role("alert")).to_contain_text(cause)
    assert saved == []


async def test_an_import_that_fails_names_the_cause(page, visit, api, scope):
    source, target = [*scope, "source"], [*scope, "target"]
    api.remember(source, {"text": ORIGINAL, "key": "drink"}, wait=False)
    api.remember(target, {"text": "Likes milk.", "key": "drink"}, wait=False)
    whole = exported(api, source)
    await visit(view="transfer", scope=target)
    alert, start = page.get_by_role("alert"), button(page, "Import")
    for content, cause in (
        (b'{"role": "user", "content": "Hi"}', "not a Reverie export"),
        (b"", "empty"),
        (gzip.compress(whole), "compressed"),
        (whole.decode().encode("utf-32"), "save it as UTF-8"),
        (whole.partition(b"\n")[2], "first line is missing"),
    ):
        await choose(page, content)
        await expect(alert).to_contain_text(cause)
        await expect(start).to_have_count(0)
    for content, cause in (
        (whole.replace(b"tea", b"gin"), "the checksum does not match"),
        (whole[:-9], "cut short"),
        (whole, "clashes with what that scope already holds"),
    ):
        await choose(page, content)
        await start.click()
        await expect(alert).to_contain_text(cause)
        await expect(alert).to_contain_text("Nothing was imported.")

    await page.get_by_label("A scope below").check()
    await page.get_by_label("Its name").fill("copy")
    await page.route("**/import?*", lambda route: None)
    await start.click()
    await expect(page.get_by_role("progressbar")).to_be_visible()
    await button(page, "Stop").click()
    await expect(alert).to_contain_text("You stopped the import.")
    unfinished = json.dumps({"scope": target, "total": 2, "new": 1, "finished": False})
    await page.route("**/import?*", lambda route: route.fulfill(body=unfinished))
    await start.click()
    await expect(alert).to_contain_text("connection ended before the import did. Part of it")
    await page.unroute_all(behavior="ignoreErrors")
    await start.click()
    await expect(page.get_by_text("Imported")).to_be_visible()
    assert api.texts([*target, "copy"]) == [ORIGINAL]
    assert api.texts(target) == ["Likes milk."]
