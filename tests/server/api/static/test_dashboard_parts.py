"""What every view gets: honest reads, dialogs, focus, pages, suggestions and accessibility."""

import pytest
from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said, status, switch_to

LARGE = 1234567890123456789
SUGGESTING = """async (names) => {
  const load = (file) => import(`/static/dashboard/${file}.js`);
  const [{ html }, { matching }, { Combobox }, { Field }, { FormDialog }, { openDialog }] =
    await Promise.all(["vendor/preact", "matching", "parts/combobox", "parts/field",
      "parts/form-dialog", "parts/dialog-host"].map(load));
  const source = async (typed) => matching(names, typed).map((value) => ({ value }));
  openDialog(html`<${FormDialog} title="Pick" verb="Pick" action=${async ({ name }) => name}>
    <${Field} as=${Combobox} name="name" label="Name" source=${source} /><//>`);
}"""


async def test_old_rows_never_pass_for_current_ones(page, network, visit, api, scope):
    texts = [{"text": "first secret", "tags": ["a"]}, "second secret", "kept"]
    first, second, _ = api.remember(scope, *texts, wait=False)
    await visit()
    main, memories = page.get_by_role("main"), items(page, "Memories")
    await expect(memories).to_have_count(3)

    network.hold("query Memories")
    await page.get_by_label("Tag").fill("a")
    await expect(main).to_contain_text("Loading")
    await expect(memories).to_have_count(0)
    network.restore()
    await expect(memories).to_contain_text(["first secret"])

    network.hold("query Memories")
    api.forget(first["id"])
    await expect(main).not_to_contain_text("first secret")
    network.restore()
    await page.get_by_role("link", name="Clear filters").press("Enter")
    await expect(page.get_by_role("search")).to_be_focused()
    await expect(memories).to_have_count(2)

    network.fail("query Memories")
    api.forget(second["id"])
    await expect(main.get_by_role("alert")).to_have_text("The server cannot be reached.")
    await expect(status(page, "Connection")).to_have_text("Not up to date")
    assert "secret" not in await page.content()
    network.restore()
    api.remember(scope, "new", wait=False)
    await expect(memories).to_contain_text(["new", "kept"])
    await expect(status(page, "Connection")).to_have_text("Live")


async def test_a_blocked_websocket_is_admitted(page, server, scope):
    await page.route_web_socket("**/graphql", lambda socket: socket.close())
    await page.goto(f"{server.url}/?scope={scope[0]}&view=activity")
    await expect(status(page, "Connection")).to_have_text("No live updates")
    await expect(page.get_by_role("region", name="Health")).to_contain_text("Not connected")


async def test_a_save_that_is_refused_lost_or_slow(page, network, visit, audit, api, scope):
    await visit()
    dialog, told = page.get_by_role("dialog"), status(page, "Last action")
    text = dialog.get_by_label("Text")

    async def add(words):
        await button(page, "Add memory").click()
        await text.fill(words)
        await button(dialog, "Remember").click()

    await add(" ")
    await expect(text).to_have_accessible_description("Text cannot be blank.")
    await expect(text).to_have_attribute("aria-invalid", "true")
    await expect(text).to_be_focused()
    await audit()

    network.lose_answers("mutation")
    await text.fill("once")
    await button(dialog, "Remember").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("may have been done")
    network.restore()
    await button(dialog, "Remember").click()
    await expect(told).to_have_text("Memory added.")
    assert api.texts(scope) == ["once"]

    network.lose_answers("mutation")
    await add("tpyo")
    await expect(dialog.get_by_role("alert")).to_contain_text("may have been done")
    network.restore()
    await text.fill("typo")
    await button(dialog, "Remember").click()
    await expect(told).to_contain_text("Your earlier try, which differed, may have been done too.")

    for words in ("slow", " "):
        network.hold("mutation")
        await add(words)
        await page.keyboard.press("Escape")
        await expect(told).to_contain_text("cannot be cancelled")
        network.restore()
        await expect(told).to_have_text("Memory added." if words.strip() else "")
    await expect(text).to_have_value(" ")
    await expect(text).to_be_focused()
    assert sorted(api.texts(scope)) == ["once", "slow", "tpyo", "typo"]


async def test_an_edit_keeps_large_numbers_and_overwrites_only_when_told_to(
    page, network, visit, audit, api, scope
):
    [memory] = api.remember(scope, {"text": "mine", "metadata": {"n": [LARGE], "k": "old"}})
    await visit(open=memory["id"])
    dialog, details = page.get_by_role("dialog"), page.get_by_role("complementary")
    await expect(details).to_contain_text(str(LARGE))
    await button(details, "Edit").click()
    metadata = dialog.get_by_label("Metadata")
    typed = await metadata.input_value()
    await metadata.fill("{")
    await button(dialog, "Save").click()
    await expect(metadata).to_have_attribute("aria-invalid", "true")
    await metadata.fill(typed.replace("old", "new"))
    await dialog.get_by_label("Text").fill("edited")

    for theirs in ("theirs", "theirs again"):
        api.revise(memory["id"], text=theirs)
        await button(dialog, "Save").press("Enter")
        await expect(dialog.get_by_role("alert").get_by_text(theirs, exact=True)).to_be_visible()
        await page.keyboard.press("Enter")
    assert api.texts(scope) == ["theirs again"]
    await audit()

    network.lose_answers("mutation")
    await button(dialog, "Overwrite with mine").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("may have been done")
    network.restore()
    await button(dialog, "Save").click()
    await expect(status(page, "Last action")).to_have_text("Memory saved.")
    assert api.node(memory["id"], "text metadata") == {
        "text": "edited",
        "metadata": {"n": [LARGE], "k": "new"},
    }

    await button(details, "Forget").press("Enter")
    await expect(button(dialog, "Cancel")).to_be_focused()
    await audit()
    await button(dialog, "Forget").press("Enter")
    await expect(page.get_by_role("main")).to_be_focused()


async def test_a_page_can_be_shared_and_focus_outlives_its_row(page, visit, api, scope):
    for start in (0, 80):
        api.remember(scope, *[f"note {n}." for n in range(start, start + 80)], wait=False)
    await visit()
    main, memories = page.get_by_role("main"), items(page, "Memories")
    await memories.nth(49).get_by_role("link").focus()
    api.remember(scope, "note 160.", wait=False)
    await expect(memories.first).to_contain_text("note 160.")
    await expect(memories.last.get_by_role("link")).to_be_focused()

    for first in (110, 60, 10):
        await expect(button(main, "Next")).to_be_enabled()
        await button(main, "Next").press("Enter")
        await expect(memories.first).to_contain_text(f"note {first}.")
    await expect(button(main, "Next")).to_be_disabled()
    await expect(button(main, "Next")).to_be_focused()

    await page.reload()
    await expect(memories.first).to_contain_text("note 10.")
    await button(main, "Previous").click()
    await expect(memories.first).to_contain_text("note 60.")
    await page.get_by_label("Order").select_option("OLDEST_FIRST")
    await expect(memories.first).to_contain_text("note 0.")
    await page.go_back()
    await expect(memories.first).to_contain_text("note 60.")
    await expect(main).to_contain_text("Page 3")


async def test_suggestions_match_any_case_accent_or_word(page, visit, audit):
    await visit()
    await page.evaluate(SUGGESTING, ["Rebecker", "Jonas Becker", "Neukölln", "Straße"])
    name, options = page.get_by_role("combobox", name="Name"), page.get_by_role("dialog")
    options = options.get_by_role("option")
    for typed, found in {"NEUKOLLN": "Neukölln", "strasse": "Straße"}.items():
        await name.fill(typed)
        await options.filter(has_text=found).click()
        await expect(name).to_have_value(found)
    await name.fill("becker")
    await expect(options).to_have_text(["Jonas Becker", "Rebecker"])
    await name.press("Escape")
    await expect(options).to_have_count(0)
    await name.press("ArrowDown")
    await expect(options).to_have_count(2)
    await name.press("ArrowDown")
    await audit()
    await name.press("Enter")
    await name.press("Enter")
    await expect(status(page, "Last action")).to_have_text("Jonas Becker")


async def test_axe_finds_nothing_serious_in_any_view(page, visit, audit, api, scope):
    homes = {"Oslo": "2024-01-01", "Berlin": "2025-01-01"}
    api.remember(scope, *[said(f"I live in {city}.", day) for city, day in homes.items()])
    await visit(q="Where does Ana live?")
    await items(page, "Memories").first.click()
    await expect(page.get_by_role("complementary")).to_contain_text("Importance")
    await audit()
    for view in ("Overview", "Recall", "Graph", "Timeline", "Mind", "Activity"):
        await switch_to(page, view)
        await expect(page.locator(f".view-{view.lower()} .card").first).to_be_visible()
        await expect(page.locator(".loading")).to_have_count(0)
        await audit()

    await page.evaluate("document.querySelector('main').append(document.createElement('button'))")
    with pytest.raises(AssertionError, match="button-name"):
        await audit()
