"""Adding and editing with dates, finding memories and scopes, and a memory's details."""

from contextlib import asynccontextmanager
from urllib.parse import parse_qs, urlsplit

from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said, status


@asynccontextmanager
async def living_in(page, zone):
    tools = await page.context.new_cdp_session(page)
    await tools.send("Emulation.setTimezoneOverride", {"timezoneId": zone})
    yield
    await tools.send("Emulation.setTimezoneOverride", {"timezoneId": ""})


def in_url(page):
    return parse_qs(urlsplit(page.url).query)


async def test_dates_and_a_slot_keep_the_users_day(page, visit, audit, api, scope):
    kept = {"key": "k", "speaker": "Ana", "tags": ["a, b"], "confidence": 0.25, "slot": "home"}
    [oslo] = api.remember(scope, {"text": "Oslo", "occurredAt": "2024-01-01"} | kept, wait=False)
    dialog, details = page.get_by_role("dialog"), page.get_by_role("complementary")
    told = status(page, "Last action")

    async def fill(opener, **values):
        await button(page, opener).click()
        await dialog.get_by_text("Dates and slot").click()
        for name, value in values.items():
            await dialog.locator(f"[name={name}]").fill(value)

    async with living_in(page, "America/Los_Angeles"):
        await visit(open=oslo["id"])
        evening, past = "2025-03-01T23:30", "2020-01-01T00:00"
        await fill("Add memory", text="Rome", slot="home", occurredAt=evening, expiresAt=past)
        await dialog.get_by_text("Dates and slot").click()
        await button(dialog, "Remember").click()
        await expect(dialog.get_by_label("Erase on")).to_be_focused()
        await audit()
        await dialog.get_by_label("Erase on").fill("")
        await button(dialog, "Remember").click()
        await expect(items(page, "Replaced by")).to_contain_text(["Rome"])
        [rome] = api.page(scope)["nodes"]
        assert api.node(rome["id"], "occurredOn slot") == {
            "occurredOn": "2025-03-01",
            "slot": "home",
        }

        # A memory with a key is written again, which must not pass over another writer either.
        await fill("Edit", occurredAt="2023-05-05T23:00", validTo="2026-01-01T00:00")
        api.revise(oslo["id"], text="Oslo, Norway")
        await button(dialog, "Save").click()
        await expect(dialog.get_by_role("alert")).to_contain_text("Oslo, Norway")
        assert api.node(oslo["id"], "occurredOn") == {"occurredOn": "2024-01-01"}
        await button(dialog, "Overwrite with mine").click()
        await expect(told).to_contain_text("It ends on Mar 1, 2025")
        expected = kept | {"text": "Oslo, Norway", "occurredOn": "2023-05-05"}
        assert api.node(oslo["id"], " ".join(expected)) == expected

        await items(page, "Replaced by").click()
        await expect(details.locator(".lead")).to_have_text("Rome")
        await fill("Edit", validTo="2025-06-01T12:00", expiresAt="2999-01-01T00:00")
        await expect(dialog).to_contain_text("cannot be changed, and when it was said")
        await button(dialog, "Save").click()
        await expect(told).to_have_text("Memory saved.")
        times = api.node(rome["id"], "validTo expiresAt").values()
        assert [time[:16] for time in times] == ["2025-06-01T19:00", "2999-01-01T08:00"]


async def test_a_date_filter_means_the_same_in_every_zone(page, visit, api, scope):
    times = {"early": "2025-02-28T20:00Z", "late": "2025-03-01T20:00Z"}
    api.remember(scope, *[said(text, time) for text, time in times.items()], wait=False)
    texts = items(page, "Memories").locator(".text")
    async with living_in(page, "Asia/Tokyo"):
        await visit(to="2025-03-01")
        await expect(texts).to_have_text(["early"])
        await page.get_by_role("link", name="Clear filters").click()
        for end, name in {"From": "since", "To": "until"}.items():
            await page.get_by_label(end, exact=True).fill("2025-03-01")
            await page.wait_for_url(f"**{name}=*")
    async with living_in(page, "America/Los_Angeles"):
        await page.reload()
        await expect(texts).to_have_text(["early"])
        await expect(page.get_by_label("To", exact=True)).to_have_value("2025-03-01")
        await expect(page.get_by_role("search")).to_contain_text("yours: since Feb 28, 2025, 7:00")
        await visit(**{"from": "2025-03-01"})
        await expect(texts).to_have_text(["late"])


async def test_filters_suggest_whatever_the_case_accent_or_word(page, visit, api, scope):
    api.remember(
        scope,
        {"text": "one", "speaker": "Jonas Becker", "tags": ["Berlin Neukölln"]},
        {"text": "two", "role": "user", "session": "Trip to Köln"},
        wait=False,
    )
    await visit()
    texts, search = items(page, "Memories").locator(".text"), page.get_by_role("search")
    for label, typed, name, value, text in [
        ("Speaker or role", "jon", "speaker", "Jonas Becker", "one"),
        ("Speaker or role", "USER", "role", "user", "two"),
        ("Session", "koln", "session", "Trip to Köln", "two"),
    ]:
        await search.get_by_label(label).fill(typed)
        await page.keyboard.press("Enter")
        await expect(search.get_by_label(label)).to_have_value(value)
        await expect(texts).to_have_text([text])
        assert in_url(page)[name] == [value]
    await search.get_by_role("link", name="Clear filters").click()
    await search.get_by_label("Tag").fill("neukolln")
    await search.get_by_role("option", name="Berlin Neukölln").click()
    await expect(texts).to_have_text(["one"])
    await search.get_by_label("Tag").fill("")
    await expect(texts).to_have_count(2)


async def test_the_lists_of_a_memory_can_be_paged(page, visit, api, scope):
    [message] = api.remember(scope, said("Hello.", "2025-01-01"))
    facts = [{"text": f"fact {n}.", "sourceIds": [message["id"]]} for n in range(21)]
    api.remember(scope, *facts, wait=False)
    await visit(open=message["id"])
    derived = page.get_by_role("region", name="Derived from it")
    for first in ("fact 10.", "fact 20."):
        await button(derived, "Next").press("Enter")
        await expect(derived.get_by_role("listitem").first).to_contain_text(first)
    await expect(button(derived, "Next")).to_be_focused()
    await page.get_by_role("complementary").locator("dd a").click()
    assert in_url(page)["message"] == [message["id"]]
