"""Changing a line of the profile, so that recall and context follow."""

import pytest
from playwright.async_api import expect

from tests.server.api.static.browsing import button, confirm, items, status
from tests.support.graph import Graph

MUNICH, BERLIN = "My name is Maya. I live in Munich.", "I moved to Berlin."


@pytest.fixture
def maya(api, scope):
    graph = Graph(api, scope)
    graph.tell(MUNICH, 2020)
    graph.tell(BERLIN, 2021)
    return graph


def served(graph, question="Where do I live?"):
    """What an agent gets: by each recalled text what supersedes it, and the context."""
    asked = f'scope: $scope, query: "{question}"'
    hits = graph.query(
        f"recall({asked}) {{ hits {{ memory {{ text }} supersededBy {{ text }} }} }}"
    )
    later = {h["memory"]["text"]: (h["supersededBy"] or {}).get("text") for h in hits["hits"]}
    return later, graph.query(f"context({asked}) {{ text }}")["text"]


async def change(page, verb, line, to=None, never=False):
    await button(page, f"{verb}: {line}").click()
    if to:
        await name_object(page, to)
    if never:
        await page.get_by_label("It was never true").check()
    await confirm(page, verb)


async def name_object(page, name):
    await page.get_by_label("Who or what").fill(name)
    await page.get_by_label("Who or what").press("Tab")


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
    for step in ("mutation End", "mutation Note"):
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
    assert later[BERLIN] == "No longer true: “Maya lives in Berlin”."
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
    assert "Maya dreams of Munich." not in str(served(maya))


async def test_an_ending_takes_one_line_and_can_be_undone(page, visit, maya):
    both = "I'm allergic to peanuts and shellfish."
    for text in ("My son Leo is 4.", "My son Max is 7.", both):
        maya.tell(text, 2022)
    await visit(view="profile")
    await change(page, "End", "Maya has a son, Leo")
    await change(page, "End", "Maya is allergic to peanuts", never=True)
    assert {("Maya", "has_son", "Max"), ("Maya", "allergic_to", "shellfish")} <= {*maya.triples()}
    await expect(items(page, "No longer true").filter(has_text="never true")).to_have_count(1)
    await expect(items(page, "Health")).not_to_contain_text(["Replaced"])

    denial = "Never true: “Maya is allergic to peanuts”."
    assert served(maya, "Am I allergic to shellfish?")[0][both] is None
    later, _ = served(maya, "Am I allergic to peanuts?")
    assert (next(iter(later)), later[both]) == (denial, denial)
    context = served(maya, "Fix this regex")[1]
    assert context.count(denial) == 1
    assert "No longer true" not in context

    await button(page, "True again: Maya is allergic to peanuts").click()
    await confirm(page, "Add")
    later, context = served(maya, "Am I allergic to peanuts?")
    assert (later[both], later[denial]) == (None, "Maya is allergic to peanuts.")
    assert all("outdated" in line for line in context.splitlines() if denial in line)


async def test_a_correction_outranks_a_repeat_and_later_words_end_it(page, visit, maya):
    first, repeat = "I work at Acme.", "I work at Acme, in the Rome office."
    maya.tell(first, 2022)
    maya.tell(repeat, 2023)
    await visit(view="profile")
    await change(page, "Correct", "Maya works at Acme", to="Globex", never=True)
    later, _ = served(maya, "Where do I work?")
    right = "Maya works at Globex."
    assert next(iter(later.items())) == (right, None)
    assert later[first] == later[repeat] == right

    maya.tell("I left Globex and joined Hooli.", 2024)
    jobs = [("2022", "Acme", "2022"), ("2022", "Globex", "2024"), ("2024", "Hooli", "")]
    assert maya.timeline("works_at") == jobs

    await items(page, "Work").get_by_role("link", name="Globex", exact=True).click()
    await button(page.get_by_role("complementary"), "Correct").click()
    await name_object(page, "Apex")
    await page.get_by_label("It was true, and then it changed").check()
    await button(page.get_by_role("dialog"), "Correct").click()
    await expect(page.get_by_role("alert")).to_contain_text("must be before it ended")
    await page.get_by_label("It was never true").check()
    await confirm(page, "Correct")
    assert {("2022", "Apex", "2024"), ("2024", "Hooli", "")} < {*maya.timeline("works_at")}
    past = "True from 2022-01-01 until 2024-01-01: “Maya works at Apex”."
    assert next(iter(served(maya, "Did I ever work at Apex?")[0])) == past


async def test_adding_a_second_home_asks_about_the_first(page, visit, audit, maya):
    await visit(view="profile")
    for city, answer in (("Rome", "Both are true"), ("Porto", "The new one replaces that")):
        await button(page, "Add a line").click()
        await page.get_by_role("combobox", name="Relation").fill("Lives in")
        await name_object(page, city)
        before = maya.triples()
        await button(page.get_by_role("dialog"), "Add").click()
        await expect(page.get_by_role("dialog")).to_contain_text("Maya lives in Berlin")
        assert maya.triples() == before
        await page.get_by_label(answer).check()
        if city == "Rome":
            await audit()
        await confirm(page, "Add")
        homes = [home for *_, home in maya.triples()]
        assert homes == (["Berlin", "Rome"] if city == "Rome" else ["Porto"])

    await visit(open=maya.entities()["Porto"]["id"])
    await button(page.get_by_role("complementary"), "Forget").first.click()
    await confirm(page, "Forget")
    assert "Porto" not in str(served(maya))


async def test_a_backdated_job_asks_once_however_often_it_is_sent(page, network, visit, maya):
    maya.tell("I work at Acme.", 2024)
    await visit(view="profile")
    await button(page, "Add a line").click()
    dialog = page.get_by_role("dialog")
    await page.get_by_role("combobox", name="Relation").fill("works at")
    await name_object(page, "little shop")
    await dialog.get_by_label("True from").fill("2020-01-01")
    await button(dialog, "Add").click()
    await page.get_by_label("The new one replaces that").check()
    network.lose_answers("mutation")
    await button(dialog, "Add").click()
    await expect(dialog.get_by_role("alert")).to_contain_text("did not confirm")
    network.restore()
    await confirm(page, "Add")
    assert [each["object"]["name"] for each in maya.relations("works_at")] == ["little shop"]


async def test_an_endings_fact_goes_when_it_is_undone_replaced_or_about_nothing(page, visit, maya):
    for text in ("I am allergic to peanuts.", "Please keep answers short.", "I work at Acme."):
        maya.tell(text, 2022)
    await visit(view="profile")
    instruction = "Maya asks: keep answers short"
    await change(page, "End", instruction)
    await button(page, f"True again: {instruction}").click()
    await confirm(page, "Add")
    later, _ = served(maya, "Keep answers short?")
    assert later[f"No longer true: “{instruction}”."] == f"{instruction}."

    await button(page, "End: Maya works at Acme").click()
    await page.get_by_label("True until").fill("2999-01-01")
    await confirm(page, "End")
    await change(page, "Correct", "Maya works at Acme", to="Globex", never=True)
    await change(page, "End", "Maya is allergic to peanuts")
    await visit(open=maya.entities()["peanuts"]["id"])
    await button(page.get_by_role("complementary"), "Forget").first.click()
    await confirm(page, "Forget")
    texts = maya.api.texts(maya.scope, anyValidity=True)
    assert [each for each in texts if "true" in each] == [f"No longer true: “{instruction}”."]


async def test_forgetting_a_line_takes_its_corrections(page, visit, maya):
    for text in ("I have diabetes.", "I take metformin.", "Please keep answers short."):
        maya.tell(text, 2022)
    await visit(view="profile")
    await change(page, "End", "Maya has diabetes")
    await expect(items(page, "No longer true").filter(has_text="diabetes")).to_have_count(1)
    await change(page, "Forget", "Maya has diabetes")
    # Extraction reads the first of these facts, and not the second.
    for line, old, new in (
        ("takes", "metformin", "sertraline"),
        ("asks:", "keep answers short", "answer in rhyme"),
    ):
        await change(page, "Correct", f"Maya {line} {old}", to=new)
        await change(page, "Forget", f"Maya {line} {new}")
    left = str([maya.api.texts(maya.scope, anyValidity=True), maya.entities()])
    assert [word for word in ("diabetes", "sertraline", "rhyme") if word in left] == []
