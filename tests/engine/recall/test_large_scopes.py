"""What recall does differently in a large scope gives the same answers."""

import asyncio
import threading
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach
from engine.memories import MemoryDraft, MemoryFilter
from engine.memories.filters import MetadataCondition
from engine.recall import RecallMode, RecallRequest, candidates
from engine.recall.index import loading
from engine.recall.ranking import corpus, shortlist
from engine.recall.unindexed import UnindexedFilter
from engine.recall.updates import similar

THINGS = ["lemons", "a ladder", "paint", "train tickets", "a kettle", "socks"]


def notes(count):
    return [
        MemoryDraft(
            text=f"I bought {THINGS[n % 6]} at stall {n}.",
            session=f"s{n // 5}",
            metadata={"even": n % 2 == 0, "socks": n % 6 == 5, "n": n},
        )
        for n in range(count)
    ]


async def recall(engine, query, mode=RecallMode.BALANCED, **conditions):
    tests = [MetadataCondition(path=[name], eq=value) for name, value in conditions.items()]
    request = RecallRequest(query, MemoryFilter(metadata=tests or None), mode, first=3)
    return (await engine.recall.recall(ALL_RIGHTS, ["a"], Reach.EXACT, request)).hits


async def test_threads_and_sampling_change_no_hit_and_writes_go_on(engine, monkeypatch):
    await engine.memories.remember(ALL_RIGHTS, ["a"], notes(60), wait=True)
    monkeypatch.setattr(shortlist, "SEEDS", 8)
    monkeypatch.setattr(candidates, "SHORTLIST_SIZE", 8)
    expected = {hit.memory.id: hit.score for hit in await recall(engine, "citrus fruit")}
    for module, name, value in (
        (corpus, "LARGE", 0),
        (candidates, "LARGE", 0),
        (loading, "MAX_INLINE_ROWS", 0),
        (shortlist, "_SAMPLE_STEP", 3),
    ):
        monkeypatch.setattr(module, name, value)
    engine.recall.search.indexes.on_reset()
    found = {hit.memory.id: hit.score for hit in await recall(engine, "citrus fruit")}
    assert found == pytest.approx(expected, abs=1e-3)

    paint = notes(240)[2::6]

    async def write():
        for _ in range(3):
            added = await engine.memories.remember(ALL_RIGHTS, ["a"], paint, wait=False)
            await recall(engine, "paint")
            await engine.erasure.forget(ALL_RIGHTS, [memory.id for memory in added])

    writing = asyncio.create_task(write())
    while not writing.done():
        assert "lemons" in (await recall(engine, "lemons", even=True))[0].memory.text
    await writing


async def test_a_filter_that_many_pass_is_not_listed_whole(engine, monkeypatch):
    await engine.memories.remember(ALL_RIGHTS, ["a"], notes(120), wait=False)
    for name, value in (("MAX_LISTED", 10), ("TESTED", (8, 30)), ("MIN_PASSING", 6)):
        monkeypatch.setattr(candidates, name, value)
    limits, matching = [], UnindexedFilter.matching
    monkeypatch.setattr(
        UnindexedFilter, "matching", lambda it, most=0: limits.append(most) or matching(it, most)
    )

    async def ask(query, **conditions):
        limits.clear()
        hits = await recall(engine, query, RecallMode.KEYWORD, **conditions)
        return [hit.memory.metadata["n"] % 6 for hit in hits], 0 in limits

    assert await ask("lemons or ladder", even=False) == ([1, 1, 1], False)
    assert await ask("lemons", n=6) == ([0], False)
    assert await ask("lemons", even=False) == ([], False)
    # None of the best passes, so only the whole list can find these.
    assert await ask("bought lemons ladder paint", socks=True) == ([5, 5, 5], True)


async def test_the_last_session_is_the_last_that_a_filter_passes(engine, monkeypatch):
    drafts = notes(30)
    for n, draft in enumerate(drafts):
        draft.metadata = {"early": n < 25}
    await engine.memories.remember(ALL_RIGHTS, ["a"], drafts, wait=False)
    monkeypatch.setattr(candidates, "MAX_LISTED", 10)
    hits = await recall(engine, "What did we talk about last time?", RecallMode.KEYWORD, early=True)
    assert [hit.memory.session for hit in hits] == ["s4"] * 3


async def test_a_filter_that_many_pass_hides_no_replacement(engine, monkeypatch):
    old, new = (f"The team meeting is in room {n}." for n in (4, 9))
    drafts = [MemoryDraft(text=old, metadata={"even": True}), *notes(12), MemoryDraft(text=new)]
    await engine.memories.remember(ALL_RIGHTS, ["a"], drafts, wait=True)
    for most in (1000, 2):
        monkeypatch.setattr(candidates, "MAX_LISTED", most)
        hit, *_ = await recall(engine, "Which room is the team meeting in?", even=True)
        assert (hit.memory.text, hit.superseded_by and hit.superseded_by.text) == (old, new), most


@pytest.mark.parametrize("count", [6, 60])
async def test_older_memories_that_are_indexed_later_hide_no_replacement(
    engine, monkeypatch, count
):
    monkeypatch.setattr(similar, "MAX_CHANGES", 1)
    old, new = (f"The team meeting is in room {n}." for n in (4, 9))
    drafts = [MemoryDraft(text=old, metadata={"chosen": True}), MemoryDraft(text=new)]
    older = [replace(each, occurred_at=datetime(2020, 1, 1, tzinfo=UTC)) for each in notes(count)]
    for batch in (drafts, older):
        await engine.memories.remember(ALL_RIGHTS, ["a"], batch, wait=True)
        [hit] = await recall(engine, "Which room is the team meeting in?", chosen=True)
        assert (hit.memory.text, hit.superseded_by and hit.superseded_by.text) == (old, new)


@pytest.fixture
async def held_search(engine, monkeypatch):
    """A recall in the scope "a", whose thread goes on only when the event is set."""
    for scope in ([], ["a"], ["b"]):
        await engine.memories.remember(ALL_RIGHTS, scope, notes(1), wait=False)
    loop, began, go_on = asyncio.get_running_loop(), asyncio.Event(), threading.Event()
    rank = candidates.rank

    def held(found):
        monkeypatch.setattr(candidates, "rank", rank)
        loop.call_soon_threadsafe(began.set)
        go_on.wait()
        return rank(found)

    monkeypatch.setattr(candidates, "LARGE", 0)
    monkeypatch.setattr(candidates, "rank", held)
    search = asyncio.create_task(lemons(engine, "a"))
    await began.wait()
    yield search, go_on
    go_on.set()
    await asyncio.wait([search])


async def lemons(engine, scope):
    request = RecallRequest("lemons", mode=RecallMode.KEYWORD)
    recalled = await engine.recall.recall(ALL_RIGHTS, [scope], Reach.WITH_ANCESTORS, request)
    return len(recalled.hits)


async def test_tenants_search_the_scope_above_them_at_the_same_time(engine, held_search):
    assert await asyncio.wait_for(lemons(engine, "b"), 10) == 2


@pytest.mark.parametrize("written", [[], ["a"]])
async def test_an_index_changes_only_once_a_cancelled_search_has_left_it(
    engine, held_search, written
):
    search, go_on = held_search
    indexes = await engine.recall.search.indexes.open(
        ALL_RIGHTS.readable(["a"], Reach.WITH_ANCESTORS)
    )
    search.cancel()
    for _ in range(2):
        await engine.memories.remember(ALL_RIGHTS, written, notes(1), wait=False)
    assert [index.size for index in indexes] == [1, 1]
    go_on.set()
    assert await lemons(engine, "a") == 4
