"""The scope's user as an entity, and whose words make entities."""

import pytest

from tests.support.checks import collections_holding, refused
from tests.support.graph import Graph

STORY = "I live in Paris with Pierre. Pierre works at Norvik, far from Munich."


@pytest.fixture
def graph(api, scope):
    return Graph(api, scope)


def test_messages_and_bare_facts_share_one_user(graph):
    graph.tell("I live in Munich.")
    graph.tell("I have asthma.", role="Human")
    graph.tell("Works at Norvik.", role=None)
    graph.tell("I live in Rome.", role=None, kind="DOCUMENT")
    graph.tell("Tomas wrote this:\n> I work at Initech. I prefer window seats.")
    assert graph.triples() == [
        ("user", "has_condition", "asthma"),
        ("user", "lives_in", "Munich"),
        ("user", "works_at", "Norvik"),
    ]
    types = {name: entity["type"] for name, entity in graph.entities().items()}
    assert (types["user"], types["Munich"], types["Norvik"]) == ("person", "place", "organization")


def test_a_stated_name_lasts_as_long_as_its_message(graph, marker, shared_database):
    graph.tell("I live in Munich.", 2020)
    user_id = graph.entities()["user"]["id"]
    later = graph.tell(f"Call me {marker}.", 2022)
    earlier = graph.tell("My name is Maya.", 2021)
    user = graph.entities()[marker]
    assert (user["id"], user["aliases"]) == (user_id, ["Maya"])
    graph.tell("Maya works at Norvik.", role=None)
    assert (marker, "works_at", "Norvik") in graph.triples()

    graph.api.forget(later)
    assert graph.entities()["Maya"]["aliases"] == []
    assert collections_holding(shared_database, marker) == []
    graph.api.forget(earlier)
    assert graph.entities()["user"]["id"] == user_id


@pytest.mark.parametrize("order", [list, reversed])
def test_a_speaker_who_gives_a_name_is_one_entity(graph, order):
    for text, speaker in order([("I met Joana today.", "Bo"), ("My name is Joana.", "jo_92")]):
        graph.say(text, speaker)
    entities = graph.entities()
    assert entities.keys() == {"Bo", "jo_92"}
    assert (entities["jo_92"]["aliases"], entities["jo_92"]["mentionCount"]) == (["Joana"], 2)


def test_a_namesake_who_is_someone_else_stays_apart(graph):
    graph.say("Hello.", "Maya")
    graph.tell("My friend Jo lives in Oslo.")
    graph.tell("My name is Maya.")
    graph.tell("Call me Jo.")
    assert graph.entities().keys() == {"Maya", "Jo", "Oslo", "user"}
    assert ("Jo", "lives_in", "Oslo") in graph.triples()


@pytest.mark.parametrize("role", ["assistant", "tool"])
def test_an_assistant_links_to_known_entities_and_makes_none(graph, role):
    graph.tell("I live in Munich.")
    graph.tell(STORY, role=role)
    counts = {name: entity["mentionCount"] for name, entity in graph.entities().items()}
    assert counts == {"user": 1, "Munich": 2}
    assert len(graph.relations()) == 1


def test_a_setting_lets_an_assistant_make_entities(graph):
    configure = "configureScope(scope: $scope, settings: {extractAssistantEntities: true})"
    graph.query(f"{configure} {{ extractAssistantEntities }}", kind="mutation")
    graph.tell(STORY, role="assistant")
    assert graph.entities().keys() == {"Paris", "Pierre", "Norvik", "Munich"}
    assert graph.triples() == [("Pierre", "works_at", "Norvik")]


def test_a_callers_type_replaces_a_guessed_one(graph):
    graph.tell("I work at Norvik.")
    guessed = graph.entities()["Norvik"]
    stated = graph.upsert("Norvik", type="company")
    assert (stated["id"], stated["type"]) == (guessed["id"], "company")
    assert graph.upsert("Norvik", type="town")["id"] != guessed["id"]


def test_a_plural_is_the_same_noun_but_not_the_same_name(graph):
    for text in ("I work at Apple.", "I love apples.", "I like peanuts.", "I love the peanut."):
        graph.tell(text)
    assert graph.entities().keys() == {"user", "Apple", "apples", "peanuts"}


def test_the_user_and_its_endings_survive_an_export(graph):
    graph.tell("My name is Maya and I work at Acme.", 2020)
    ending = "I left Acme."
    graph.tell(ending, 2021)
    api, copy = graph.api, Graph(graph.api, [*graph.scope, "copy"])
    file = api.http.get("/export", params={"scope": graph.scope}).text
    assert '"finished":true' in api.http.post(
        "/import", params={"scope": copy.scope}, content=file
    ).text.replace(" ", "")

    copy.tell("I like jazz.")
    assert copy.triples() == [("Maya", "likes", "jazz")]
    api.forget(*(m["id"] for m in api.page(copy.scope)["nodes"] if m["text"] == ending))
    assert copy.timeline("works_at") == [("2020", "Acme", "")]


@pytest.mark.parametrize("batches", [[[0], [1]], [[1], [0]], [[0, 1]]])
def test_a_friend_with_the_users_name_is_someone_else(graph, batches):
    graph.tell("I live in Oslo.", 2020)
    texts = ["My name is Alex.", "My friend Alex lives in Rome."]
    for batch in batches:
        graph.api.remember(graph.scope, *({"text": texts[n], "role": "user"} for n in batch))
    profile = graph.query("profile(scope: $scope) { relations { predicate object { name } } }")
    assert [(each["predicate"], each["object"]["name"]) for each in profile["relations"]] == [
        ("lives_in", "Oslo"),
        ("has_friend", "Alex"),
    ]


def test_a_stated_name_is_erased_from_a_user_that_a_caller_has_edited(graph):
    naming = graph.tell("My name is Maya.")
    graph.revise(graph.entities()["Maya"]["id"], metadata={"plan": "pro"}, aliases=["M"])
    graph.api.forget(naming)
    assert graph.entities()["user"]["aliases"] == ["M"]


def test_a_guessed_type_neither_allows_nor_prevents_a_rename(graph):
    for text in ("I live in Gothem.", "I moved to Gotham.", "I love Metropolis."):
        graph.tell(text)
    typo = graph.entities()["Gothem"]["id"]
    for name in ("Gotham", "Metropolis"):
        with refused("CONFLICT", "mergeEntities"):
            graph.revise(typo, name=name)
    assert graph.revise(typo, name="Gotham", type="place")["type"] == "place"


def test_a_speakers_export_restores_without_claims_on_what_it_leaves_out(graph, shared_database):
    graph.say("My name is Anastasia and I live in Oslo.", "Ana")
    graph.revise(graph.entities()["Ana"]["id"], name="Someone", aliases=[])
    file = graph.api.http.get("/export", params={"scope": graph.scope, "speaker": "Ana"}).text
    graph.api.http.post("/import", params={"scope": [*graph.scope, "copy"]}, content=file)
    assert shared_database.memories.find_one({"scope": f"/{graph.scope[0]}/copy/"})["claims"] == []
