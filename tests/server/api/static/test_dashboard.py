"""The dashboard's views."""

import shlex
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said, switch_to

MARKUP = "<img src=x onerror=\"document.title='taken'\"><b>bold</b> &amp;"


@pytest.fixture(scope="module")
def server(start_module_server):
    """The shared one has more scopes than fit the first page of the tree."""
    return start_module_server()


async def test_an_empty_scope_shows_a_command_that_works_and_then_follows_changes(
    page, visit, api, scope
):
    scope.append("it's; $(odd)")
    await visit()
    _, url, _, header, _, body = shlex.split(
        (await page.get_by_text("curl ").inner_text()).replace("\\\n", "")
    )
    async with httpx.AsyncClient(trust_env=False) as client:
        await client.post(url, content=body, headers=[header.split(": ")])
    memories = items(page, "Memories")
    await expect(memories).to_contain_text(["Alice lives in Oslo."])

    [tea] = api.remember(scope, "Alice likes tea.")
    await expect(memories).to_contain_text(["likes tea", "lives in Oslo"])
    await expect(page.get_by_title("2 memories").last).to_be_visible()
    api.revise(tea["id"], text="Alice likes cocoa.")
    await expect(memories).to_contain_text(["likes cocoa", "lives in Oslo"])

    await memories.first.click()
    await switch_to(page, "Activity")
    await expect(items(page, "Changes").first).to_be_visible()
    await expect(page.get_by_role("main")).to_contain_text("likes cocoa")
    await expect(page.get_by_role("region", name="Health")).to_contain_text("Subscribers")
    await expect(page.get_by_role("region", name="Jobs")).to_contain_text("all done")
    await expect(page.get_by_role("img", name="memor").first).to_be_visible()
    api.forget(tea["id"])
    await expect(page.get_by_role("main")).to_contain_text("Memory deleted")
    assert "cocoa" not in await page.content()

    await page.go_back()
    await expect(page.get_by_role("complementary")).to_contain_text("may have been forgotten")
    await expect(memories).to_have_count(1)


async def test_adding_editing_and_forgetting_by_keyboard(page, visit, api, scope):
    await visit()
    dialog, details = page.get_by_role("dialog"), page.get_by_role("complementary")
    await button(page, "Add memory").press("Enter")
    await page.keyboard.type(" ")
    await dialog.get_by_label("Tags").press("Enter")
    await expect(dialog.get_by_role("alert")).to_contain_text("cannot be blank")
    await dialog.get_by_label("Text").fill("Bo lives in Turin.")
    await dialog.get_by_label("Tags").press("Enter")
    await expect(page.locator("dialog")).to_have_count(0)
    await items(page, "Memories").get_by_role("link").press("Enter")
    await expect(details).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(details).to_be_hidden()
    await page.keyboard.press("Enter")
    await expect(details.get_by_role("link", name="Turin", exact=True)).to_be_visible()

    [memory] = api.page(scope)["nodes"]
    await button(details, "Edit").press("Enter")
    await dialog.get_by_label("Text").fill("Bo lives in Genoa.")
    api.revise(memory["id"], tags=["set, elsewhere"])
    await button(dialog, "Save").press("Enter")
    await expect(dialog.get_by_role("alert")).to_contain_text("changed while you were editing")
    assert api.texts(scope) == ["Bo lives in Turin."]
    await button(dialog, "Overwrite with mine").press("Enter")
    await expect(page.locator("dialog")).to_have_count(0)
    await expect(details).to_contain_text("Revision 2")
    assert api.node(memory["id"], "text tags") == {
        "text": "Bo lives in Genoa.",
        "tags": ["set, elsewhere"],
    }

    await button(details, "Forget").press("Enter")
    await expect(button(dialog, "Cancel")).to_be_focused()
    await page.keyboard.press("Escape")
    await expect(page.locator("dialog")).to_have_count(0)
    assert api.texts(scope) == ["Bo lives in Genoa."]
    await button(details, "Forget").press("Enter")
    await button(dialog, "Forget").press("Enter")
    await expect(page.get_by_text("Nothing is remembered here yet")).to_be_visible()
    assert api.texts(scope) == []


async def test_paging_filters_and_the_scope_tree(page, visit, api, scope):
    notes = [{"text": f"note {n}.", "tags": ["odd"] if n % 2 else []} for n in range(110)]
    api.remember([*scope, "a/b"], *notes, wait=False)
    api.remember([*scope, "other"], said("elsewhere", "2024-03-01T12:00Z"))
    await visit(scope=[*scope, "a/b"])
    memories = items(page, "Memories")
    await expect(memories).to_have_count(50)
    for first in ("note 59.", "note 9."):
        await button(page.get_by_role("main"), "Next").click()
        await expect(memories.first).to_contain_text(first)
    await expect(memories).to_have_count(10)

    await page.get_by_label("Tag").fill("odd")
    await expect(page.get_by_role("heading", name="55 memories")).to_be_visible()
    await expect(memories.first).to_contain_text("note 109.")
    assert parse_qs(urlsplit(page.url).query) == {"scope": [*scope, "a/b"], "tag": ["odd"]}

    tree = page.get_by_role("navigation", name="Scopes")
    await tree.get_by_role("link", name=f"{scope[0]} 111").click()
    await page.get_by_label("To", exact=True).fill("2024-03-02")
    await expect(memories).to_contain_text(["elsewhere"])
    await expect(memories).to_have_count(1)
    await page.get_by_label("Reach").select_option("EXACT")
    await expect(page.get_by_role("heading", name="0 memories")).to_be_visible()
    await page.get_by_label("Go to a scope").fill(f"{scope[0]} / other")
    await page.keyboard.press("Enter")
    await expect(memories).to_contain_text(["elsewhere"])


async def test_recall_is_ranked_again_as_memories_arrive(page, visit, api, scope):
    api.remember(scope, "The kettle is blue.", "我下周去杭州出差")
    await visit(view="recall")
    await page.get_by_label("Question").fill("Who repairs the kettles?")
    best = items(page, "Hits").first
    await expect(best.locator("mark")).to_have_text(["kettle"])
    api.remember(scope, "Ana repaired our kettle.")
    await expect(best.locator("mark")).to_have_text(["repaired", "kettle"])
    await page.get_by_label("Question").fill("杭州")
    await expect(best.locator("mark")).to_have_text(["杭州"])


async def test_the_timeline_opens_into_conversations_on_a_narrow_screen(page, visit, api, scope):
    api.remember(
        scope,
        said("I planted tulips.", "2025-03-01T10:00Z", "garden"),
        said("I sold the piano.", "2025-04-01T10:00Z", "music"),
    )
    await page.set_viewport_size({"width": 360, "height": 700})
    await visit(view="timeline")
    conversation = page.get_by_role("region", name="Conversation")
    await expect(items(page, "Timeline")).to_contain_text(["piano", "tulips"])
    await items(page, "Timeline").last.click()
    api.remember(scope, said("And then it rained.", "2025-03-01T10:01Z", "garden"))
    await expect(conversation.get_by_role("listitem")).to_contain_text(["tulips", "it rained"])

    await page.get_by_role("link", name="Back to the timeline").click()
    await button(page, "Sessions").click()
    await items(page, "Timeline").filter(has_text="music").click()
    await expect(conversation.get_by_role("listitem")).to_contain_text(["piano"])
    assert await page.evaluate("document.documentElement.scrollWidth") == 360

    await button(page, "Scopes").click()
    await page.get_by_label("Theme").select_option("dark")
    await page.reload()
    await expect(page.locator("html")).to_have_css("color-scheme", "dark")


async def test_markup_stays_text_in_every_view(page, visit, api, scope):
    scope.append(MARKUP)
    await visit(view="activity", q="bold")
    labels = dict.fromkeys(("text", "speaker", "session", "key"), MARKUP)
    api.remember(scope, labels | {"tags": [MARKUP], "metadata": {MARKUP: MARKUP}})
    main = page.get_by_role("main")
    for view in ("Activity", "Overview", "Recall", "Timeline", "Memories"):
        await switch_to(page, view)
        await expect(main).to_contain_text(MARKUP)
        await expect(main.locator("img, b:text('bold')")).to_have_count(0)
    await items(page, "Memories").click()
    await expect(page.get_by_role("complementary")).to_contain_text(MARKUP)
    await expect(page.locator("img[src=x]")).to_have_count(0)

    policy = api.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


async def test_blocks_reminders_and_conflicts(page, visit, api, scope):
    await visit(view="mind")
    api.remember(scope, "Ana lives in Oslo", "Ana lives in Rome")
    api(
        """mutation($s: [String!]!, $text: String!) {
          editBlock(scope: $s, name: "persona", text: $text) { id }
          remind(scope: $s, reminder: {text: $text, onEvent: "login"}) { id }
          consolidate(scope: $s) { conflicts }
        }""",
        s=scope,
        text=MARKUP,
    )
    reminders, conflicts = items(page, "Reminders"), items(page, "Conflicts")
    await expect(items(page, "Blocks")).to_contain_text([MARKUP])
    await expect(reminders).to_contain_text(["Waiting"])
    await expect(conflicts).to_have_count(2)

    api('mutation($s: [String!]!) { fireEvent(scope: $s, name: "login") { id } }', s=scope)
    await expect(reminders).to_contain_text(["Fired"])
    await button(reminders, "Dismiss").click()
    await button(conflicts.first, "This one holds").click()
    await expect(reminders).to_have_count(0)
    await expect(conflicts).to_have_count(0)
    assert api.texts(scope, kinds=["FACT"]) == ["Ana lives in Rome"]
