"""An index loads from stored segments, which never outlive or misstate a memory."""

import asyncio
import json
from hashlib import sha256
from itertools import pairwise

import bson
import pytest

from engine.assembly import EngineSettings, open_engine
from engine.core import clock
from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach
from engine.memories import MemoryDraft, MemoryPatch
from engine.recall import RecallMode, RecallRequest, RecallSettings, candidates
from engine.recall.index import loading, posting_keys, segment, stored_segments
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.index.segment import FIELDS, SegmentBuilder
from engine.recall.index.stored_segments import StoredSegments
from engine.recall.ranking import shortlist
from engine.recall.ranking.speakers import find_speakers
from engine.store.layout import SCOPES, SEGMENTS
from engine.tenancy.settings import ScopeSettings
from tests.support.server import PROJECT

SCOPE = ["a"]


@pytest.fixture
async def engine(mongo_uri, database_name, monkeypatch):
    monkeypatch.setattr(loading, "SEGMENT_ROWS", 10)
    monkeypatch.setattr(loading, "MIN_SAVED_ROWS", 5)
    settings = EngineSettings(recall=RecallSettings("/no/model", update_model="none"))
    async with open_engine(mongo_uri, database_name, settings) as opened:
        yield opened


async def saved(engine):
    await asyncio.gather(*engine.recall.search.indexes._loader._background._tasks)


@pytest.fixture
async def memories(engine):
    """Thirty, in three segments that writing them has saved."""
    drafts = [MemoryDraft(text=f"walking crate{n}", session="s") for n in range(30)]
    stored = await engine.memories.remember(ALL_RIGHTS, SCOPE, drafts, wait=False)
    await saved(engine)
    assert await engine.store[SEGMENTS].count_documents({}) == 3
    return stored


@pytest.fixture
def reload(engine, monkeypatch):
    """Loads the index afresh. Gives a query's hits, and how many passages were analyzed."""
    analyzed, analyze = [], segment.analyze_passage
    monkeypatch.setattr(segment, "analyze_passage", lambda *a: analyzed.append(a) or analyze(*a))

    async def run(query, first=100):
        engine.recall.search.indexes.on_reset()
        analyzed.clear()
        request = RecallRequest(query, mode=RecallMode.KEYWORD, first=first)
        recalled = await engine.recall.recall(ALL_RIGHTS, SCOPE, Reach.EXACT, request)
        await saved(engine)
        return sorted(hit.memory.text for hit in recalled.hits), len(analyzed)

    return run


async def test_a_load_analyzes_only_what_has_changed(engine, memories, reload):
    await engine.memories.revise(ALL_RIGHTS, memories[3].id, MemoryPatch(text="a barrel"), None)
    await engine.memories.remember(ALL_RIGHTS, SCOPE, [MemoryDraft(text="barrels")], wait=False)
    assert await reload("barrel crate3 crate4") == (["a barrel", "barrels", "walking crate4"], 2)


async def test_erasure_takes_the_segment_and_a_load_saves_the_rest(engine, memories, reload):
    erased = memories[3].id
    await engine.memories.revise(ALL_RIGHTS, erased, MemoryPatch(text="a barrel"), None)
    await engine.erasure.forget(ALL_RIGHTS, [erased])
    left = await engine.store.documents(SEGMENTS, {})
    assert len(left) == 2
    assert not any(erased.encode() in bson.encode(each) for each in left)
    assert await reload("barrel crate3 crate4") == (["walking crate4"], 9)
    assert await reload("barrel crate3 crate4") == (["walking crate4"], 0)
    await engine.erasure.forget_scope(ALL_RIGHTS, SCOPE)
    assert not await engine.store.documents(SEGMENTS, {})


@pytest.mark.parametrize("whole_scope", [False, True])
async def test_an_erasure_deletes_few_segments_in_each_transaction(
    engine, memories, monkeypatch, whole_scope
):
    """Hundreds of them are more than MongoDB's cache lets one transaction delete."""
    stored, write = engine.store[SEGMENTS], engine.store._attempt
    twin = await stored.find_one() | {"rows": bytes(400_000)}
    await stored.insert_many([twin | {"_id": f"twin{n}"} for n in range(120)])
    left = [123]

    async def counted(*arguments):
        result = await write(*arguments)
        left.append(await stored.count_documents({}))
        return result

    monkeypatch.setattr(engine.store, "_attempt", counted)
    if whole_scope:
        assert (await engine.erasure.forget_scope(ALL_RIGHTS, SCOPE)).count == 30
    else:
        assert (
            await engine.erasure.forget(ALL_RIGHTS, [each.id for each in memories[::10]])
        ).count == 3
    assert left[-1] == 0
    assert max(before - after for before, after in pairwise(left)) <= 50


async def test_what_was_erased_while_it_was_analyzed_is_not_saved(engine, memories):
    builder = SegmentBuilder(ScopeSettings())
    for document in await engine.store.documents("memories", {}, FIELDS):
        list(builder.add(document))
    await engine.erasure.forget(ALL_RIGHTS, [memories[0].id])
    await StoredSegments(engine.store, "/a/", ScopeSettings()).save(builder.build())
    assert await engine.store[SEGMENTS].count_documents({}) == 2


async def test_a_late_deletion_of_segments_leaves_a_forgotten_scope_forgotten(engine, memories):
    ids = await engine.store[SEGMENTS].distinct("_id")
    await engine.erasure.forget_scope(ALL_RIGHTS, SCOPE)
    await StoredSegments(engine.store, "/a/", ScopeSettings()).delete(ids)
    assert not await engine.store.documents(SCOPES, {"scope": "/a/"})


async def test_segments_of_another_analysis_and_repeated_ones_are_replaced(
    engine, memories, reload, monkeypatch
):
    twin = await engine.store[SEGMENTS].find_one() | {"_id": "twin"}
    await engine.store[SEGMENTS].insert_one(twin)
    assert await reload("walked") == (sorted(memory.text for memory in memories), 0)
    await engine.scope_settings.configure(ALL_RIGHTS, SCOPE, {"stemming_language": "none"})
    assert await reload("walked") == ([], 30)
    monkeypatch.setattr(stored_segments, "ANALYSIS_VERSION", 0)
    assert await reload("crate7") == (["walking crate7"], 30)
    assert await engine.store[SEGMENTS].count_documents({}) == 3


def test_a_change_of_the_analysis_raises_its_version():
    builder = SegmentBuilder(ScopeSettings())
    for path in sorted((PROJECT / "benchmarks/recall/histories").glob("*[0-9].jsonl")):
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
            given = json.loads(line)
            own = {"_id": str(number), "revision": 1, "sort_key": f"{number:04x}", "metadata": ""}
            occurred = {"occurred_at": clock.parse_time(given["occurredAt"])}
            list(builder.add({"kind": "MESSAGE"} | given | own | occurred))
    assert builder.size > 1000
    stored = sha256(bson.encode(stored_segments.to_document(builder.build()))).hexdigest()[:12]
    assert (stored_segments.ANALYSIS_VERSION, stored) == (1, "ba3d3c082b8b"), (
        "Stored segments no longer match. Raise ANALYSIS_VERSION, and put both values here."
    )


async def test_the_latest_win_a_tie_though_a_load_adds_older_ones_last(
    engine, memories, reload, monkeypatch
):
    monkeypatch.setattr(shortlist, "SEEDS", 6)
    monkeypatch.setattr(candidates, "SHORTLIST_SIZE", 6)
    drafts = [MemoryDraft(text=f"shipped crate{n}") for n in range(30)]
    oldest, *_ = await engine.memories.remember(ALL_RIGHTS, SCOPE, drafts, wait=False)
    await saved(engine)
    await engine.erasure.forget(ALL_RIGHTS, [oldest.id])
    assert await reload("shipped", first=3) == ([f"shipped crate{n}" for n in (27, 28, 29)], 9)


def test_a_nickname_goes_by_the_latest_greetings_though_a_load_adds_older_ones_last():
    index, builder = ScopeIndex(0), SegmentBuilder(ScopeSettings())
    for start, greeted in ((200, "Melanie"), (0, "Melvin")):
        for number in range(start, start + 100):
            speaker, text = (greeted, "Hello.") if number % 2 else ("Ana", "Hi Mel!")
            said = {"kind": "MESSAGE", "session": greeted, "speaker": speaker, "text": text}
            own = {"_id": str(number), "revision": 1, "sort_key": f"{number:04x}"}
            list(builder.add(said | own | {"occurred_at": clock.EPOCH}))
    index.append(builder.build())
    index.link_all()
    [named] = find_speakers("Where does Mel live?", index.analyzer, [index])
    assert named.key == posting_keys.label("speaker or role", "Melanie")
