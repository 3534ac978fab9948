"""The profile: what holds of a person, and changing it so that recall and context follow."""

import pytest
from playwright.async_api import expect

from engine.language.extraction.topics import PREDICATES
from tests.server.api.static.browsing import button, items, said, status
from tests.support.graph import Graph

WORDED = """async () => {
  const { TOPICS } = await import("/static/dashboard/views/relations/wording.js");
  return Object.entries(TOPICS).map(([topic, verbs]) => [topic.toLowerCase(), Object.keys(verbs)]);
}"""
AS_A_READER = """async () => {
  const { viewer } = await import("/static/dashboard/api/state.js");
  viewer.value = { ...viewer.value, role: "READ" };
}"""
MUNICH, BERLIN = "My name is Maya. I live in Munich.", "I moved to Berlin."


@pytest.fixture
def maya(api, scope):
    graph = Graph(api, scope)
    graph.tell(MUNICH, 2020)
    graph.tell(BERLIN, 2021)
    return graph


def served(graph):
    """What an agent gets: by each recalled text what supersedes it, and the context."""
    asked = 'scope: $scope, query: "Where do I live?"'
    hits = graph.query(
        f"recall({asked}) {{ hits {{ memory {{ text }} supersededBy {{ text }} }} }}"
    )
    later = {h["memory"]["text"]: (h["supersededBy"] or {}).get("text") for h in hits["hits"]}
    return later, graph.query(f"context({asked}) {{ text }}")["text"]


async def confirm(page, verb):
    await button(page.get_by_role("dialog"), verb).click()
    await expect(page.get_by_role("dialog")).to_have_count(0)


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


async def test_a_correction_survives_failures_and_is_what_an_agent_gets(
    page, network, visit, audit, maya
):
    maya.tell("I live in Berlin.", 2022)
    await visit(view="profile")
    await button(page, "Correct: Maya lives in Berlin").click()
    dialog = page.get_by_role("dialog")
    await button(dialog, "Correct").click()
    await expect(dialog.get_by_role("alert")).to_have_text("Who or what is the same as before.")
    await audit()
    await dialog.get_by_label("Who or what").fill("Bern")
    await dialog.get_by_label("Who or what").press("Tab")
    await dialog.get_by_label("It was never true").check()
    for step in ("mutation EndAndNote", "mutation Relate"):
        network.lose_answers(step)
        async with page.expect_event("requestfailed", lambda r, s=step: s in (r.post_data or "")):
            await button(dialog, "Correct").click()
        await expect(dialog.get_by_role("alert")).to_contain_text("did not confirm")
    network.restore()
    await confirm(page, "Correct")

    await expect(items(page, "Home")).to_contain_text(["Replaced Berlin (never true)"])
    assert maya.timeline("lives_in") == [
        ("2020", "Munich", "2021"),
        ("2021", "Berlin", "2021"),
        ("2021", "Bern", ""),
    ]
    later, context = served(maya)
    right = "Maya lives in Bern."
    assert later == {right: None} | dict.fromkeys((MUNICH, BERLIN, "I live in Berlin."), right)
    assert context.count(right) == 1
    assert all("outdated" in line for line in context.splitlines() if "Berlin" in line)


async def test_an_ending_is_dated_and_states_nothing_new(page, visit, audit, maya):
    maya.tell("I love jazz.", 2020)
    await visit(view="profile")
    await button(page, "End: Maya likes jazz").click()
    await confirm(page, "End")
    await button(page, "End: Maya lives in Berlin").press("Enter")
    dialog = page.get_by_role("dialog")
    await dialog.get_by_label("True until").fill("2019-06-01")
    await button(dialog, "End").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("cannot be before it began")
    await audit()
    await dialog.get_by_label("True until").fill("2023-06-01")
    await confirm(page, "End")

    await expect(items(page, "No longer true")).to_contain_text(
        ["jazz", "to Jun 1, 2023", "Munich"]
    )
    await expect(page.locator("body")).not_to_be_focused()
    assert maya.triples() == []
    later, context = served(maya)
    assert later[BERLIN] == "Maya no longer lives in Berlin."
    assert f"outdated] user: {BERLIN}" in context


async def test_forgetting_takes_the_words_unless_they_are_kept(page, visit, audit, maya):
    both = "I love jazz and I'm allergic to peanuts."
    maya.tell(both)
    await visit(view="profile")
    await button(page, "Forget: Maya likes jazz").click()
    dialog = page.get_by_role("dialog")
    await expect(dialog).to_contain_text("It also says: Maya is allergic to peanuts")
    await audit()
    await dialog.get_by_label("Also erase").uncheck()
    await expect(dialog).to_contain_text("An agent can still recall these words")
    await confirm(page, "Forget")
    await button(page, "Forget: Maya lives in Berlin").click()
    await confirm(page, "Forget")

    await expect(items(page, "Home")).to_contain_text(["Maya lives in Munich"])
    assert maya.triples() == [("Maya", "allergic_to", "peanuts"), ("Maya", "lives_in", "Munich")]
    assert "Berlin" not in str(served(maya)) + await page.content()


async def test_a_line_is_added_and_its_fact_ends_with_it(page, visit, audit, maya):
    await visit(view="profile")
    await button(page, "Add a line").click()
    dialog = page.get_by_role("dialog")
    await dialog.get_by_role("combobox", name="Relation").fill("born")
    await dialog.get_by_role("option", name="born in").click()
    await dialog.get_by_role("combobox", name="Relation").fill("dreams of")
    await dialog.get_by_label("Who or what").fill("mun")
    await dialog.get_by_role("option", name="Munich").click()
    await dialog.get_by_label("True from").fill("2022-06-01")
    await audit()
    await confirm(page, "Add")
    await expect(items(page, "Other")).to_contain_text(["since Jun 1, 2022"])
    assert "Maya dreams of Munich." in served(maya)[1]

    await button(page, "End: Maya dreams of Munich").click()
    await confirm(page, "End")
    await expect(status(page, "Last action")).to_have_text("Ended.")
    assert "Maya dreams of Munich" not in str(served(maya))
