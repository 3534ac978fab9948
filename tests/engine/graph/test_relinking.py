"""What version 0.1.0 linked gains a user and statements, and nothing comes back.

That version exported the chat, after a caller had forgotten the entities Norvik, Leeds, jazz and
diabetes, the relation of Lena to Porto and the second episode, had ended Priya's home, and had
merged Tommy into Tomas.
"""

import json
from pathlib import Path

import pytest

from tests.release import database as stored
from tests.release import files, sample
from tests.support.checks import eventually
from tests.support.graph import Graph

CHAT = Path(__file__).with_name("chat-version-1.jsonl")
LINES = [json.loads(line) for line in CHAT.read_text().splitlines()]


@pytest.fixture(scope="module")
def graph(server, mongo):
    graph = Graph(server.api, ["relinked"])
    graph.api.http.post("/import", params={"scope": graph.scope}, content=CHAT.read_bytes())
    memories = mongo.shared.memories
    eventually(lambda: memories.distinct("link_version", {"scope": "/relinked/"}) == [1])
    return graph


def test_it_gains_what_is_true_now_and_no_more(graph):
    assert graph.triples() == [
        ("Maya", "allergic_to", "peanuts"),
        ("Maya", "has_brother", "Tomas"),
        ("Maya", "has_condition", "asthma"),
        ("Maya", "has_sister", "Lena"),
        ("Maya", "lives_in", "Berlin"),
        ("Maya", "uses", "Vim"),
        ("Tomas", "lives_in", "Oslo"),
        ("Tomas", "works_at", "Initech"),
    ]


def test_every_stored_entity_stays_and_none_comes_back(graph):
    stored_names = {line["name"] for line in LINES if line["type"] == "entity"}
    assert graph.entities().keys() == stored_names | {"peanuts", "asthma"}


def test_a_forgotten_episode_stays_forgotten(graph):
    assert len(graph.episodes()) == sum(line["type"] == "episode" for line in LINES)


def test_an_upgrade_keeps_assistants_entities_only_where_there_are_memories(
    start_server, mongo, database_name
):
    def is_on(scope):
        selection = "scopeSettings(scope: $scope) { extractAssistantEntities }"
        return Graph(api, scope).query(selection)["extractAssistantEntities"]

    stored.load(mongo[database_name], files.RELEASES[0] / "database")
    api = start_server(env={"REVERIE_ADMIN_KEY": sample.ADMIN_KEY}).api
    assert [*map(is_on, (sample.MAIN, sample.PENDING, sample.ROOT, ["new"]))] == [1, 1, 0, 0]

    api.forget(*(memory["id"] for memory in api.page(sample.PENDING)["nodes"]))
    assert not is_on(sample.PENDING)
    assert not mongo[database_name].scopes.find_one({"scope": "/pending/"})
