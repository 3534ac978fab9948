"""After any kind of forgetting, the text is in no collection and in no replay."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from engine.core.rights import ALL_RIGHTS
from engine.jobs import JobKind
from engine.language.extraction import extract
from engine.memories import MemoryDraft
from engine.models.parser import load_parser
from engine.pipeline.linking import Linker
from tests.support.checks import collections_holding, eventually
from tests.support.graph import Graph

EVERYTHING = """kind cursor type node {
  ... on Memory { text speaker history { text } entities { name } episode { summary } }
  ... on Entity { name aliases }
  ... on Relation { subject { name } object { name } sources { text } }
  ... on Episode { title summary }
}"""

WAYS = {
    "forget": lambda api, scope, memory: api.forget(memory),
    "forgetMemories": lambda api, scope, memory: api.forget_memories(scope, tags=["secret"]),
    "forgetScope": lambda api, scope, memory: api.forget_scope(scope),
    "expiry": lambda api, scope, memory: api.revise(memory, expiresAt="2001-01-01"),
}


@pytest.fixture(scope="module")
def private(start_module_server):
    """A small database that is quick to scan, and a server that replays only from the oplog."""
    return [
        start_module_server(*flags, database="erasure").api
        for flags in ([], ["--feed-buffer-mb", 0.001])
    ]


@pytest.mark.parametrize("way", WAYS)
def test_erased_text_is_nowhere(private, mongo, scope, marker, way):
    api = private[0]
    graph, start = Graph(api, scope), api.page(scope)["changesCursor"]
    graph.say("Good morning.", session="s")
    memory = graph.say(f"I work at {marker} since last year.", session="s", tags=["secret"])
    api.revise(memory, text=f"I live in {marker} since last year.")
    graph.say(f"Ana moved to {marker}", None, sourceIds=[memory])
    # These push the secret out of the summary, whose earlier revisions still quote it.
    for city in ("Lisbon", "Oslo", "Lima"):
        graph.say(f"Last week I bought a house in {city} with my sister Bea.", session="s")
    assert marker in json.dumps(api.replay(scope, start, EVERYTHING, types=["EPISODE"]))
    assert {"entities", "memory_history"} <= {*collections_holding(mongo.erasure, marker)}

    WAYS[way](api, scope, memory)
    if way == "expiry":
        eventually(lambda: collections_holding(mongo.erasure, marker) == [])
    assert collections_holding(mongo.erasure, marker) == []
    assert mongo.erasure.vectors.count_documents({"_id": memory}) == 0
    for reader in private:
        replay = reader.replay(scope, start, EVERYTHING)
        assert {change["type"] for change in replay} == {"MEMORY", "ENTITY", "RELATION", "EPISODE"}
        assert marker.lower() not in json.dumps(replay).lower()


def test_a_name_that_a_user_replaced_is_not_replayed(api, graph, scope, marker):
    start = api.page(scope)["changesCursor"]
    memory = graph.say(f"We saw {marker} today", None)
    graph.revise(graph.entities()[marker]["id"], name="Someone", aliases=[])
    api.forget(memory)
    assert list(graph.entities()) == ["Someone"]
    assert marker not in json.dumps(api.replay(scope, start, EVERYTHING))


@pytest.mark.parametrize("whole_scope", [False, True])
async def test_a_job_in_flight_brings_nothing_back(
    engine, mongo, database_name, marker, whole_scope
):
    has_read, may_write = asyncio.Event(), asyncio.Event()

    class Held:
        async def extract(self, utterances, known):
            has_read.set()
            await may_write.wait()
            return extract(load_parser(), utterances, known)

    engine.jobs.handle(
        JobKind.LINK,
        Linker(engine.store, engine.jobs, engine.scope_settings, Held(), engine.reminders).run,
    )
    draft = MemoryDraft(text=f"I work at {marker}", speaker="Ana")
    writing = asyncio.create_task(
        engine.memories.remember(ALL_RIGHTS, [marker], [draft], wait=True)
    )
    await has_read.wait()
    if whole_scope:
        await engine.erasure.forget_scope(ALL_RIGHTS, [marker])
    else:
        await engine.erasure.forget(ALL_RIGHTS, await engine.store["memories"].distinct("_id"))
    may_write.set()
    await writing
    assert collections_holding(mongo[database_name], marker) == []


def test_an_erasure_cut_short_by_a_kill_finishes_when_repeated(
    start_server, mongo, database_name, scope, marker
):
    server, database = start_server("--embedding-model", "/no/model"), mongo[database_name]
    for batch in range(3):
        drafts = (
            {"text": f"Note {batch}.{n} on {marker}", "speaker": "Ana", "tags": ["secret"]}
            for n in range(500)
        )
        source = server.api.remember(scope, *drafts)[0]["id"]
        server.api.remember(scope, {"text": f"About {marker} {batch}", "sourceIds": [source]})

    with (
        ThreadPoolExecutor(1) as pool,
        database.memories.watch([{"$match": {"operationType": "delete"}}]) as deletes,
    ):
        pool.submit(WAYS["forgetMemories"], server.client(), scope, None)
        next(deletes)
        server.kill()
    assert 0 < database.memories.count_documents({}) < 1503

    WAYS["forgetMemories"](server.start().api, scope, None)
    assert collections_holding(database, marker) == []
    assert database.entities.count_documents({}) == database.episodes.count_documents({}) == 0
