"""The panes of an entity and of a relation, and editing in them."""

from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said
from tests.server.api.static.graphs import make_entities, pane, relate

ENTITIES = "query($scope: [String!]!) { entities(scope: $scope) { nodes { name type aliases } } }"


async def test_statements_come_before_a_hundred_mentions_and_each_list_has_pages(
    page, visit, api, scope
):
    ana, *others = make_entities(api, scope, "Ana", *(f"Thing {n}" for n in range(101)))
    sources = [each["id"] for each in api.remember(scope, *map(str, range(11)), wait=False)]
    relate(api, scope, ana, [("lives_in", others[0])], sourceIds=sources)
    relate(api, scope, ana, [("owns", other) for other in others[1:11]])
    relate(api, scope, ana, [("mentioned_with", other) for other in others])
    await visit(open=ana)
    await expect(pane(page).get_by_role("heading", level=3)).to_have_text(
        ["Relations 11", "Mentioned with 101"]
    )
    stated, mentioned, cited = (
        page.get_by_role("region", name=name) for name in ("Relations", "Mentioned with", "Sources")
    )
    await expect(mentioned.get_by_role("link")).to_have_count(20)
    first_page = await mentioned.get_by_role("link").all_inner_texts()
    await button(mentioned, "Next").click()
    await expect(mentioned.get_by_role("link").first).not_to_have_text(first_page[0])
    await expect(items(page, "Relations")).to_have_count(10)
    await button(stated, "Next").click()
    await expect(stated.get_by_role("link")).to_contain_text(["Ana lives in Thing 0"])
    await expect(button(stated, "Next")).to_be_focused()

    await stated.get_by_role("link").click()
    await expect(items(page, "Sources")).to_have_count(10)
    await button(cited, "Next").click()
    await expect(items(page, "Sources")).to_have_count(1)


async def test_entities_are_renamed_merged_and_forgotten(page, visit, api, scope, audit):
    api.remember(scope, said("My friend Tom Becker called.", "2025-01-01"))
    tommy, _ = make_entities(api, scope, "Tommy", "Herr Müller")
    dialog, name = page.get_by_role("dialog"), pane(page).locator(".lead")

    def stored():
        found = api(ENTITIES, scope=scope)["nodes"]
        return {each["name"]: (each["type"], sorted(each["aliases"])) for each in found}

    await visit(view="graph", open=tommy)
    await button(pane(page), "Rename").click()
    await dialog.get_by_label("Name", exact=True).fill("<b>Thomas</b>")
    await dialog.get_by_label("Type").fill("person")
    await dialog.get_by_label("Also called").fill("Becker, T.\n")
    api.remember(scope, "Yesterday Tommy called.")
    await expect(pane(page)).to_contain_text("1 memory")
    await button(dialog, "Save").click()
    await expect(name).to_have_text("<b>Thomas</b>")
    assert stored()["<b>Thomas</b>"] == ("person", ["Becker, T.", "Tommy"])

    await button(pane(page), "Rename").click()
    await dialog.get_by_label("Name", exact=True).fill("tom becker")
    await page.keyboard.press("Enter")
    await expect(dialog).to_contain_text("Name is already that of another entity.")
    await audit()
    await button(dialog, "Merge the two…").click()
    await expect(dialog).to_contain_text("Tom Becker takes over the mentions and relations of <b>")
    await expect(dialog).to_contain_text("cannot be undone")
    await audit()
    await button(dialog, "Merge").click()
    await expect(name).to_have_text("Tom Becker")
    assert await page.evaluate("document.activeElement !== document.body")

    await button(pane(page), "Merge").click()
    await dialog.get_by_label("The other entity").fill("muller")
    await page.keyboard.press("Enter")
    await dialog.get_by_label("The one to keep").select_option(index=1)
    assert "Herr Müller" in stored()
    await button(dialog, "Merge").click()
    await expect(pane(page)).to_contain_text("Herr Müller")
    assert stored().keys() == {"Ana", "Tom Becker"}
    assert {"Herr Müller", "Tommy"} <= set(stored()["Tom Becker"][1])

    await button(pane(page), "Forget").first.click()
    await expect(dialog).to_contain_text("Other memories that mention it stay")
    await button(dialog, "Forget").click()
    await expect(page.get_by_role("heading", name="Graph 1 entity")).to_be_visible()
    await expect(pane(page)).to_have_count(0)
    assert stored().keys() == {"Ana"}


async def test_relations_are_added_corrected_ended_and_forgotten(page, visit, api, scope):
    [ana] = make_entities(api, scope, "Ana")
    dialog, relations = page.get_by_role("dialog"), items(page, "Relations")
    await visit(open=ana)
    await button(page, "Add a relation").click()
    await dialog.get_by_label("Relation", exact=True).fill("works at")
    await dialog.get_by_label("Who or what").fill("Acme")
    await page.keyboard.press("Enter")
    await expect(relations).to_contain_text(["Ana works at Acme"])

    await button(relations, "Correct").click()
    await dialog.get_by_label("Who or what").fill("Globex")
    await page.keyboard.press("Enter")
    await expect(relations.get_by_role("link")).to_contain_text(["Ana works at Globex"])
    await expect(relations).to_have_count(1)

    await relations.get_by_role("link").click()
    await expect(pane(page).locator(".lead")).to_have_text("Ana works at Globex")
    await button(pane(page), "End").click()
    await button(dialog, "End").click()
    await expect(pane(page)).to_contain_text("Was true")
    await button(pane(page), "Forget").click()
    await button(dialog, "Forget").click()
    await expect(pane(page)).to_have_count(0)
