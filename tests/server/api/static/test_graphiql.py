import json

from playwright.async_api import expect

KEY = "a-key-for-the-headers-pane"


async def run_tab(page, name):
    await page.get_by_role("tab", name=name).get_by_role("button", name=name).click()
    await expect(page.get_by_role("region", name="Query Editor")).to_contain_text(f" {name} {{")
    await page.get_by_role("button", name="Execute query").click()
    return page.get_by_role("region", name="Result Window")


async def test_the_starter_tabs_run_as_they_are(page, start_server):
    server = start_server()
    await page.goto(f"{server.url}/graphql")
    await expect(await run_tab(page, "Remember")).to_contain_text('"kind": "FACT"')

    result = await run_tab(page, "Recall")
    await expect(result).to_contain_text('"excerpt": "Alice is allergic to peanuts."')

    result = await run_tab(page, "Subscribe")
    await expect(result).to_contain_text("CHECKPOINT")
    await expect(result).to_contain_text("SNAPSHOT")
    server.api.remember(["demo"], "<b>Told</b> from elsewhere")
    await expect(result).to_contain_text("<b>Told</b> from elsewhere")

    await page.get_by_role("button", name="Show Documentation Explorer").click()
    await expect(page.get_by_role("link", name="MemoryInput", exact=True)).to_be_visible()


async def test_the_headers_pane_carries_the_key_to_subscriptions_too(page, start_server):
    server = start_server(env={"REVERIE_ADMIN_KEY": KEY})
    await page.goto(f"{server.url}/graphql")
    for tab, refusal, answer in [
        ("Remember", "UNAUTHENTICATED", '"kind": "FACT"'),
        ("Subscribe", "under Headers", "CHECKPOINT"),
    ]:
        result = await run_tab(page, tab)
        await expect(result).to_contain_text(refusal)
        await page.get_by_role("button", name="Headers", exact=True).click()
        await page.get_by_role("region", name="Headers").click()
        await page.keyboard.insert_text(json.dumps({"Authorization": f"Bearer {KEY}"}))
        await page.get_by_role("button", name="Execute query").click()
        await expect(result).to_contain_text(answer)
    assert KEY not in await page.evaluate("JSON.stringify(localStorage)")
