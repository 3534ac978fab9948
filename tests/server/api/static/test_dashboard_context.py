"""What the agent sees."""

from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, status, switch_to
from tests.support.graph import Graph


async def test_it_shows_an_agents_context_with_each_lines_source(page, visit, audit, api, scope):
    maya = Graph(api, [*scope, "maya"])
    maya.tell("I live in Munich.", 2020, session="first")
    await visit(view="context", scope=maya.scope, q="Where do I live?")
    await expect(items(page, "Profile")).to_contain_text(["I live in Munich."])

    berlin = maya.tell("I moved to Berlin.", 2021)
    await expect(items(page, "Recalled")).to_contain_text(["outdated] user: I live in Munich."])
    above = 'editBlock(scope: $scope, name: "tone", text: "<b>Brief</b>") { id }'
    block = Graph(api, scope).query(above, kind="mutation")
    await expect(items(page, "Pinned")).to_contain_text(["<b>Brief</b>"])
    await audit()

    built = maya.query('context(scope: $scope, query: "Where do I live?") { text tokens }')
    main = page.get_by_role("main")
    await expect(main).to_contain_text(f"{built['tokens']} of 2,000 tokens")
    await page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await button(page, "Copy").click()
    await expect(status(page, "Last action")).to_have_text("Copied.")
    assert await page.evaluate("navigator.clipboard.readText()") == built["text"]
    api.forget(block["id"])
    await expect(main).not_to_contain_text("Brief")

    await page.get_by_label("Session").fill("FIR")
    await page.get_by_role("option", name="first").click()
    await expect(items(page, "Latest turns")).to_contain_text(["I live in Munich."])
    await page.get_by_label("Budget").fill("-1")
    await expect(main.get_by_role("alert")).to_contain_text("a whole number")
    await page.get_by_label("Budget").fill("500")
    await expect(main).to_contain_text("of 500 tokens")
    await items(page, "Profile").get_by_role("link").click()
    assert page.url.endswith(f"session=first&tokens=500&open={berlin}")

    await switch_to(page, "Recall")
    await switch_to(page, "Context")
    await page.get_by_label("Question").fill("")
    await items(page, "Background").get_by_role("link", name="Munich").click()
    assert "view=timeline" in page.url
    assert f"episode={maya.episodes()[0]['id']}" in page.url
