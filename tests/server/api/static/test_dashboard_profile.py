"""The profile: what holds of a person."""

from playwright.async_api import expect

from engine.language.extraction.topics import PREDICATES
from tests.server.api.static.browsing import button, confirm, items, said
from tests.support.graph import Graph

WORDED = """async () => {
  const { TOPICS } = await import("/static/dashboard/views/relations/wording.js");
  return Object.entries(TOPICS).map(([topic, verbs]) => [topic.toLowerCase(), Object.keys(verbs)]);
}"""
AS_A_READER = """async () => {
  const { viewer } = await import("/static/dashboard/api/state.js");
  viewer.value = { ...viewer.value, role: "READ" };
}"""
MUNICH = "My name is Maya. I live in Munich."


async def test_it_shows_what_holds_and_follows_the_scopes_above(page, visit, audit, api, scope):
    maya = Graph(api, [*scope, "maya"])
    maya.tell(MUNICH, 2020)
    await visit(view="profile")
    await items(page, "Scopes below").get_by_role("link", name="maya").click()
    home = items(page, "Home")
    await expect(home).to_contain_text(["Maya lives in Munich"])

    maya.tell("<b>Hello</b>. I moved to Berlin.", 2021)
    await expect(home).to_contain_text(["Maya lives in Berlin"])
    await expect(home).to_contain_text(["Replaced Munich (Jan 1, 2020 to Jan 1, 2021)"])
    maya.tell("My kids and my aunt are visiting.", 2021)
    for line in ("Maya has kids", "Maya has an aunt"):
        await expect(items(page, "Family").filter(has_text=line)).to_have_count(1)
    api.remember(scope, "The <i>office</i> shuts at six.", wait=False)
    await expect(items(page, "Facts")).to_contain_text(["The <i>office</i> shuts at six."])
    maya.query('editBlock(scope: $scope, name: "tone", text: "Brief") { id }', kind="mutation")
    await expect(items(page, "Pinned")).to_contain_text(["Brief"])
    await audit()
    assert await page.evaluate(WORDED) == [[name, [*each]] for name, each in PREDICATES.items()]

    await button(items(page, "Pinned"), "Edit: tone").click()
    await page.get_by_role("dialog").get_by_label("Text").fill("Warm")
    await confirm(page, "Save")
    await expect(items(page, "Pinned")).to_contain_text(["Warm"])
    await items(page, "Facts").get_by_role("button", name="End").click()
    await confirm(page, "End")
    await expect(items(page, "Facts")).to_have_count(0)
    await home.get_by_role("link", name="I moved to Berlin").click()
    await expect(page.get_by_role("complementary", name="Details")).to_contain_text("<b>Hello</b>")
    await page.evaluate(AS_A_READER)
    await expect(page.get_by_role("main").get_by_role("button")).to_have_count(0)


async def test_a_speaker_is_chosen_and_has_more_lines_than_a_page(page, visit, api, scope):
    graph = Graph(api, scope)
    api.remember(scope, said("Hello.", None), said("I live in Oslo.", None) | {"speaker": "Bo"})
    await visit(view="profile")
    await page.get_by_role("main").get_by_role("link", name="Bo").click()
    await expect(items(page, "Home")).to_contain_text(["Bo lives in Oslo"])

    ana, bo = graph.ids("Ana", "Bo")
    relations = " ".join(
        f'r{n}: relate(scope: $scope, relation: {{subjectId: "{ana}", predicate: "p{n}",'
        f' objectId: "{bo}"}}) {{ id }}'
        for n in range(100)
    )
    assert "errors" not in api.post(f"mutation($scope: [String!]!) {{ {relations} }}", scope=scope)
    graph.relate(ana, "one_more", bo)
    await page.get_by_label("Person").select_option("Ana")
    await expect(items(page, "Other")).to_have_count(101)
