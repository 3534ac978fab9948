import asyncio
from datetime import timedelta

import pytest

from engine.core import clock
from engine.core.foreground import foreground
from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach
from engine.memories import MemoryDraft
from engine.recall import RecallMode, RecallRequest
from engine.recall.search import Search
from tests.engine.recall.support import live_recall, texts
from tests.support.checks import refused


def test_it_follows_writes_revisions_and_erasures(api, scope):
    live = live_recall(api, [*scope, "child"], "lemon", mode="KEYWORD")
    assert texts(live.next()) == []
    (memory,) = api.remember(scope, "a lemon tree")
    assert texts(live.next()) == ["a lemon tree"]
    api.revise(memory["id"], text="a lemon cake")
    assert texts(live.next()) == ["a lemon cake"]
    api.forget_scope(scope)
    assert texts(live.next()) == []


def test_nothing_is_sent_while_the_hits_stay(api, scope):
    api.remember(scope, "a lemon tree")
    live = live_recall(api, scope, "lemon", mode="KEYWORD")
    witness = live_recall(api, scope, "ferry", mode="KEYWORD")
    assert (texts(live.next()), texts(witness.next())) == (["a lemon tree"], [])
    api.remember(scope, "the ferry is late")
    assert texts(witness.next()) == ["the ferry is late"]
    api.remember(scope, "lemon juice")
    assert len(texts(live.next())) == 2


def test_a_vector_that_comes_later_is_a_change(api, scope):
    live = live_recall(api, scope, "dog")
    assert texts(live.next()) == []
    api.remember(scope, "My puppy chewed the sofa", wait=False)
    assert texts(live.next()) == ["My puppy chewed the sofa"]


def test_time_alone_changes_the_hits(api, scope):
    def after(seconds):
        return clock.format_time(clock.now() + timedelta(seconds=seconds))

    live = live_recall(api, scope, "shop", mode="KEYWORD")
    assert texts(live.next()) == []
    api.remember(scope, {"text": "the shop is open", "validFrom": after(1), "validTo": after(3)})
    assert texts(live.next()) == ["the shop is open"]
    assert texts(live.next()) == []


def test_bad_input_is_refused(api, scope):
    with refused("BAD_INPUT", "query"):
        live_recall(api, scope, " ").next()


@pytest.fixture
def runs(monkeypatch):
    """The query of each search that runs."""
    queries, run = [], Search.run

    async def counted(self, scope_set, request, memo=None):
        queries.append(request.query)
        return await run(self, scope_set, request, memo)

    monkeypatch.setattr(Search, "run", counted)
    return queries


async def test_it_runs_only_for_its_own_scopes_and_once_for_a_burst(engine, runs):
    def follow(scope, query):
        request = RecallRequest(query, mode=RecallMode.KEYWORD, first=100)
        return engine.live_recalls.follow(ALL_RIGHTS, scope, Reach.WITH_ANCESTORS, request)

    quiet, busy = follow(["a"], "quiet"), follow(["a", "b"], "busy")
    await anext(quiet), await anext(busy)
    waiting = asyncio.ensure_future(anext(quiet))
    drafts = [MemoryDraft(text=f"busy {number}") for number in range(50)]
    await engine.memories.remember(ALL_RIGHTS, ["a", "b"], drafts, wait=False)
    assert len((await anext(busy)).hits) == 50
    assert runs == ["quiet", "busy", "busy"]

    assert engine.live_recalls.subscribers == 2
    waiting.cancel()
    await asyncio.wait([waiting])
    await busy.aclose()
    assert engine.live_recalls.subscribers == 0


async def test_a_tenant_with_many_live_recalls_takes_turns_with_another(engine, monkeypatch):
    order, run = [], Search.run

    async def recorded(search, scope_set, *rest):
        order.append(scope_set.scopes[-1])
        return await run(search, scope_set, *rest)

    monkeypatch.setattr(Search, "run", recorded)
    request = RecallRequest("tea", mode=RecallMode.KEYWORD)
    scopes = [*(["org", "busy", str(n % 10)] for n in range(40)), ["org", "quiet"]]
    await engine.memories.remember(ALL_RIGHTS, ["org"], [MemoryDraft(text="tea")], wait=False)
    for scope in scopes:
        await engine.recall.recall(ALL_RIGHTS, scope, Reach.WITH_ANCESTORS, request)
    order.clear()
    streams = [
        engine.live_recalls.follow(ALL_RIGHTS, scope, Reach.WITH_ANCESTORS, request)
        for scope in scopes
    ]
    assert all(each.hits for each in await asyncio.gather(*map(anext, streams)))
    assert order.index("/org/quiet/") < 3
    for stream in streams:
        await stream.aclose()


async def test_a_short_call_goes_ahead_of_a_live_recall(engine, runs, monkeypatch):
    monkeypatch.setattr("engine.core.foreground.LONGEST_PAUSE_SECONDS", 60)
    monkeypatch.setattr(foreground, "_earned", 60)
    await engine.memories.remember(ALL_RIGHTS, ["a"], [MemoryDraft(text="plain")], wait=False)
    live, plain = (RecallRequest(query, mode=RecallMode.KEYWORD) for query in ("live", "plain"))
    stream = engine.live_recalls.follow(ALL_RIGHTS, ["a"], Reach.EXACT, live)
    with foreground.call():
        first = asyncio.ensure_future(anext(stream))
        for _ in range(3):
            await engine.recall.recall(ALL_RIGHTS, ["a"], Reach.EXACT, plain)
    await first
    assert runs == ["plain", "plain", "plain", "live"]
    await stream.aclose()
