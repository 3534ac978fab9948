"""The map, and finding one's way to an entity."""

import time
from itertools import combinations, pairwise

from playwright.async_api import expect

from tests.server.api.static.browsing import button, items, said, status, switch_to
from tests.server.api.static.graphs import drawing, drawn, make_entities, pane, relate

SETTLED_EDGES = """!cy.nodes().some((node) => node.animated())
    && cy.edges('[label != ""]')
    .map((edge) => `${edge.data("label")} ${edge.target().data("label")}`).sort()"""
LABELS = """cy.width() === cy.container().clientWidth && !cy.elements().some((e) => e.animated())
  && cy.elements('[label != ""]').map((each) => {
    const only = { includeNodes: false, includeEdges: false, includeOverlays: false };
    const { x1, x2, y1, y2 } = each.renderedBoundingBox(only);
    // Cytoscape adds a margin to what it measures.
    const [x, y] = [(x1 + x2) / 2, (y1 + y2) / 2];
    const size = each.numericStyle("font-size") * cy.zoom();
    const w = x2 - x1 - 8 * cy.zoom();
    const isInside = x > w / 2 && y > size / 2
      && x + w / 2 < cy.width() && y + size / 2 < cy.height();
    return { text: each.data("label"), size, x, y, w, isInside };
  })"""


async def until_drawn(page, expression, is_right):
    deadline = time.monotonic() + 30
    while not is_right(value := await drawn(page, expression)):
        assert time.monotonic() < deadline, value
    return value


async def test_the_graph_grows_and_goes_back_in_time(page, visit, api, scope):
    api.remember(scope, said("I live in Oslo.", "2024-01-01"))
    await visit(view="graph")

    async def shows(*edges):
        await until_drawn(page, SETTLED_EDGES, lambda labels: labels == sorted(edges))

    await shows("lives in Oslo")
    api.remember(scope, said("I just moved to Berlin. My sister Bea helped.", "2025-01-01"))
    await shows("lives in Berlin", "has sister Bea")

    ana = await drawn(page, "cy.$('[label = \"Ana\"]').renderedPosition()")
    await drawing(page).click(position=ana)
    relations = items(pane(page), "Relations")
    await expect(relations.filter(has_text="Ana lives in Berlin")).to_be_visible()
    await page.get_by_role("slider").press("Home")
    await shows("lives in Oslo")
    await expect(relations).to_contain_text(["Ana lives in Oslo"])
    await expect(relations).to_have_count(1)
    await page.get_by_role("link", name="Back to now").click()
    await shows("lives in Berlin", "has sister Bea")

    await relations.get_by_role("link", name="lives in Berlin").click()
    await expect(pane(page).locator("blockquote")).to_contain_text("moved to Berlin")
    await expect(items(page, "Sources")).to_contain_text(["My sister Bea helped."])
    await button(page, "Close").click()
    await button(page, "List").click()
    await expect(items(page, "Relations").filter(has_text="Ana lives in Berlin")).to_be_visible()


async def test_labels_are_legible_and_begin_with_the_user(page, visit, api, scope):
    # The shape of a long chat: one person with many statements, and a web of passing mentions.
    maya, peanuts, berlin = make_entities(api, scope, "Maya", "peanuts", "Berlin")
    things = make_entities(api, scope, *(f"{'kayaking ' * (n % 4)}trip {n}" for n in range(26)))
    sights = make_entities(api, scope, *(f"Botanical Garden {n}" for n in range(12)))
    relate(api, scope, maya, [("allergic_to", peanuts), ("lives_in", berlin)])
    relate(api, scope, maya, zip(("plans", "graduated_from") * 13, things, strict=True))
    relate(api, scope, things[-1], [("is_near", sights[0]), ("is_like", things[-2])])
    for sight in sights[:2]:
        relate(api, scope, sight, [("mentioned_with", other) for other in sights[2:]])

    await visit(view="overview")
    for view in ("Overview", "Graph"):
        await switch_to(page, view)
        await expect(page.locator(f"main.view-{view.lower()}")).to_be_visible()
        for width in (390, 1366):
            await page.set_viewport_size({"width": width, "height": 800})
            await page.evaluate("new Promise((done) => requestAnimationFrame(() => done()))")
            labels = await until_drawn(page, LABELS, bool)
            assert min(label["size"] for label in labels) >= 11
            assert [label["text"] for label in labels if not label["isInside"]] == []
            assert [
                (a["text"], b["text"])
                for a, b in combinations(labels, 2)
                if abs(a["x"] - b["x"]) < (a["w"] + b["w"]) / 2
                and abs(a["y"] - b["y"]) < (a["size"] + b["size"]) / 2
            ] == []
            texts = [label["text"] for label in labels]
            assert {"Maya", "allergic to", "peanuts", "lives in", "Berlin"} <= set(texts)
            assert len(texts) > 20

    # One that had no room is drawn when it is asked for.
    await page.set_viewport_size({"width": 390, "height": 800})
    await visit(view="graph", expand=sights[1])
    names = "cy.nodes().map((node) => node.id())"
    await until_drawn(page, names, lambda ids: set(sights[1:]) <= set(ids))


async def test_a_parent_leads_to_graphs_and_any_word_finds_an_entity(
    page, visit, api, scope, audit
):
    api.remember([*scope, "a-plain"], "it rained", wait=False)
    below = [*scope, "team", "maya"]
    api.remember(below, "it snowed", wait=False)
    make_entities(api, below, "Tom Becker", "Berlin-Neukölln", "Beckerath")
    await visit(view="graph")
    await expect(page.get_by_role("main")).to_contain_text("The scopes below it hold 3 entities")
    await expect(items(page, "Scopes with a graph")).to_have_text(["team / maya"])
    find = page.get_by_role("combobox", name="Find an entity")
    await find.fill("becker")
    suggestions = page.get_by_role("listbox", name="Suggestions").get_by_role("option")
    await expect(suggestions).to_contain_text(["Beckerath", "Tom Becker"])
    await audit()
    await suggestions.last.click()
    await expect(pane(page).locator(".lead")).to_have_text("Tom Becker")
    await expect(page.get_by_role("heading", name="Graph 3 entities")).to_be_visible()

    await page.go_back()
    await items(page, "Scopes with a graph").get_by_role("link").click()
    await expect(drawing(page)).to_be_visible()
    await find.fill("Neukolln")
    await find.press("Enter")
    await expect(pane(page).locator(".lead")).to_have_text("Berlin-Neukölln")
    await find.fill("Nobody")
    await find.press("Enter")
    await expect(status(page, "Last action")).to_contain_text("No entity was found")


async def test_expanding_an_entity_brings_in_what_the_first_view_left_out(page, visit, api, scope):
    names = [f"Zq{a}{b}" for a in "bcdfghj" for b in "hjklmnprst"]
    api.remember(scope, *[f"{a} works with {b}." for a, b in pairwise(names)])
    await visit(view="graph")
    await button(page, "List").click()
    await expect(page.get_by_role("heading", name="of 70 entities")).to_be_visible()
    listed = "".join(await items(page, "Relations").all_inner_texts())
    left_out = next(name for name in names if name not in listed)
    await page.get_by_label("Find an entity").fill(left_out.lower())
    await page.keyboard.press("Enter")
    await button(page, "Close").click()
    await expect(items(page, "Relations").filter(has_text=left_out).first).to_be_visible()
