"""Recall, Activity and the Timeline say what is so."""

import re

from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said, status, switch_to


async def test_recall_reads_what_an_agent_would_until_told_otherwise(page, visit, api, scope):
    [office] = api.remember(scope, "The office kettle is blue.", wait=False)
    api.remember([*scope, "team", "maya"], "Maya's kettle is red.", wait=False)
    await visit(scope=[*scope, "team"], view="overview", q="kettle")
    hits, main = items(page, "Hits"), page.get_by_role("main")
    shared, private = hits.filter(has_text="office kettle"), hits.filter(has_text="Maya's kettle")
    await expect(shared).to_be_visible()
    for choice in ("EXACT", "WITH_DESCENDANTS"):
        await page.get_by_label("Reach").select_option(choice)
    await switch_to(page, "Recall")
    await expect(main).to_contain_text("and the scopes above it, as an agent would")
    await expect(main).to_contain_text("no memories of its own")
    reach = page.get_by_label("Reach").locator(":checked")
    await expect(reach).to_have_text("As an agent")
    await expect(shared).to_be_visible()
    await expect(private).to_have_count(0)

    await page.get_by_role("link", name="Search the scopes below").click()
    await expect(main).to_contain_text("and the scopes below it")
    await expect(reach).to_have_text("With scopes below")
    await expect(private).to_be_visible()
    await expect(shared).to_have_count(0)
    await page.get_by_role("link", name="Read as an agent would").click()
    await shared.get_by_role("link").click()
    details = page.get_by_role("complementary")
    await expect(details).to_contain_text("office kettle")
    api.forget(office["id"])
    # Sooner than the pane would read again by itself.
    await expect(details).not_to_contain_text("office kettle", timeout=20_000)


async def test_a_hit_gives_its_reasons_and_leads_to_what_replaced_it(
    page, visit, audit, api, scope
):
    _, move = api.remember(
        scope,
        said("I live in Oslo.", "2024-01-01"),
        said("I just moved to Berlin.", "2025-01-01"),
    )
    await visit(view="recall", q="Where does Ana live?")
    old = items(page, "Hits").filter(has_text="I live in Oslo.")
    await expect(old).to_contain_text("Superseded")
    await expect(old.locator("summary")).to_contain_text(re.compile("^Has the question's words"))
    await old.locator("summary").press("Enter")
    await expect(old.get_by_role("row", name="Has the question's words helps")).to_be_visible()
    await expect(page.get_by_role("main")).not_to_contain_text("%")
    await audit()

    await old.get_by_role("link", name="Replaced on").click()
    await expect(page.get_by_role("complementary")).to_contain_text("I just moved to Berlin.")
    api.forget(move["id"])
    await expect(page.locator("body")).not_to_contain_text("Berlin")
    await expect(old).not_to_contain_text("Superseded")


async def test_each_change_shows_the_text_that_it_left(page, visit, api, scope):
    await visit(view="activity")
    await page.get_by_label("Type of record").select_option("MEMORY")
    changes = items(page, "Changes")
    api.remember([*scope, "below"], "kept below", wait=False)
    [note] = api.remember(scope, "likes tea", wait=False)
    for text in ("likes cocoa", "likes milk"):
        api.revise(note["id"], text=text)
    rows = ["updated.*likes milk", "updated.*likes cocoa", "created.*likes tea"]
    rows = [re.compile(row) for row in rows]
    await expect(changes).to_have_text([*rows, re.compile("kept below")])

    await page.get_by_label("Reach").select_option("EXACT")
    await page.get_by_label("Type of record").select_option("MEMORY")
    await expect(page.get_by_role("main")).to_contain_text("Watching these scopes since")
    await expect(changes).to_have_text(rows)
    api.forget(note["id"])
    await expect(changes).to_contain_text(["No longer stored"] * 4)
    assert "likes" not in await page.content()


async def test_a_websocket_that_never_answers_is_not_called_ok(page, server, scope):
    await page.route_web_socket("**/graphql", lambda socket: None)
    await page.goto(f"{server.url}/?scope={scope[0]}&view=activity")
    await expect(page.get_by_role("region", name="Health")).to_contain_text("FeedConnecting")


async def test_a_message_is_found_deep_in_its_episode_and_the_place_is_kept(
    page, network, visit, api, scope
):
    talk = [said(f"ok {n}.", f"2025-03-01T10:{n // 60:02}:{n % 60:02}Z") for n in range(140)]
    wanted = api.remember(scope, *talk)[125]["id"]
    episode = api.node(wanted, "episode { id }")["episode"]["id"]
    await visit(view="timeline", episode=episode, message=wanted)
    conversation = page.get_by_role("region", name="Conversation")
    marked = conversation.locator("[aria-current=true]")
    await expect(marked).to_contain_text("ok 125.")
    await expect(marked).to_be_in_viewport(ratio=1)
    await expect(marked).to_be_focused()
    await button(conversation, "Previous").click()
    await expect(conversation.get_by_role("listitem").first).to_contain_text("ok 0.")

    # With no episode chosen, the latest is shown.
    await switch_to(page, "Timeline")
    place = conversation.get_by_text("ok 60.")
    await place.scroll_into_view_if_needed()
    api.remember(scope, said("I sold the piano.", "2025-04-01T10:00Z", "music"))
    await expect(items(page, "Timeline")).to_have_count(2)
    await expect(place).to_be_in_viewport()

    network.fail("query Episode(")
    api.forget(wanted)
    await expect(conversation.get_by_role("alert")).to_be_visible()
    network.restore()
    api.remember(scope, "a note", wait=False)
    await expect(status(page, "Connection")).to_have_text("Live")
    await expect(place).to_be_in_viewport()

    api.forget_memories(scope, session="talk")
    await expect(conversation.get_by_role("listitem")).to_contain_text(["piano"])
