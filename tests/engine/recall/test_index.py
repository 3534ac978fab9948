"""An index that was changed in place equals one that was built afresh."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from engine.core import clock
from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach, ScopeSet
from engine.language.passages import split_passages
from engine.language.terms import Analyzer
from engine.memories import MemoryDraft, MemoryFilter
from engine.recall import RecallMode, RecallRequest
from engine.recall.index import postings
from engine.recall.index.cache import IndexCache
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.index.segment import SegmentBuilder
from engine.recall.index.stored_segments import from_document, to_document
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.meaning import QueryVectors
from engine.recall.ranking.query import parse_query
from engine.recall.ranking.shortlist import shortlist
from engine.recall.stored_vectors import digest
from engine.tenancy.settings import ScopeSettings

ANALYZER = Analyzer()
WORDS = ["apple", "boat", "cloud", "drum", "engine", "fern?", "yesterday"]
START = datetime(2024, 1, 1, tzinfo=UTC)


def memory(chance, number):
    occurred = START + timedelta(days=chance.randrange(5))
    return {
        "_id": f"m{number}",
        "scope": "/a/",
        "revision": 1,
        "kind": "FACT" if number % 7 == 0 else "MESSAGE",
        "session": f"s{number % 6}",
        "speaker": chance.choice(["Ana", "Ben"]),
        "text": " ".join(chance.choices(WORDS, k=chance.choice([1, 3, 5, 8, 200]))),
        "occurred_at": occurred,
        "sort_key": f"{clock.sortable(occurred)}{number:04}",
    }


def segment(*documents):
    builder = SegmentBuilder(ScopeSettings())
    for document in documents:
        list(builder.add(document))
    return builder.build()


def vectors(document):
    text = document["text"]
    shape = len(split_passages(text)), 4
    values = np.random.default_rng(abs(digest(text))).integers(1, 127, shape, np.int8)
    return {"_id": document["_id"], "digest": digest(text), "passages": values.tobytes()}


def built(documents):
    """As a load builds it, from segments that were stored."""
    index = ScopeIndex(4)
    for part in (documents[::2], documents[1::2]):
        index.append(from_document(to_document(segment(*part))))
    index.link_all()
    index.set_vectors([vectors(document) for document in documents])
    return index


def features(*indexes):
    question = parse_query(
        "Did Ana see the apple boat on 2 Jan 2024?", ANALYZER, indexes, START.date()
    )
    corpus = Corpus(indexes, MemoryFilter(), START)
    found = shortlist(corpus, question, QueryVectors([np.array([0.6, 0, 0, -0.8], np.float32)], 0))
    return {
        (found.candidate(number), name): float(value)
        for name, values in found.features.items()
        for number, value in enumerate(values)
    }


@pytest.mark.parametrize("seed", range(4))
def test_writes_in_any_order_and_across_scopes(seed, monkeypatch):
    monkeypatch.setattr(postings, "BLOCK_ROWS", 16)
    chance, changed, held = random.Random(seed), ScopeIndex(4), {}
    for _ in range(400):
        document = memory(chance, chance.randrange(40))
        if chance.random() < 0.35:
            changed.remove(document["_id"])
            held.pop(document["_id"], None)
        else:
            held[document["_id"]] = document
            changed.put(segment(document))
            changed.set_vectors([vectors(document)])
            changed.postings.merge()
        if changed.needs_compacting:
            changed = changed.compacted()

    fresh = built(list(held.values()))
    halves = [built([d for d in held.values() if (d["session"] < "s3") == h]) for h in (0, 1)]
    assert features(changed) == pytest.approx(features(fresh), abs=1e-3)
    assert features(*halves) == pytest.approx(features(fresh), abs=1e-3)
    assert changed.size < 2 * fresh.size


async def test_a_lagging_feed_brings_back_neither_the_old_nor_the_erased(engine):
    indexes, scope_set = IndexCache(engine.store, engine.scope_settings, 2**20), ScopeSet(("/a/",))
    first = memory(random.Random(0), 1)
    second, tombstone = first | {"revision": 2}, first | {"revision": 3, "erased": True}

    async def revision_after(document, from_feed):
        (indexes.on_document if from_feed else indexes.on_commit)("memories", document)
        return (await indexes.open(scope_set))[0].revision_of("m1")

    loading = asyncio.ensure_future(indexes.open(scope_set))
    while "/a/" not in indexes._entries:  # noqa: ASYNC110
        await asyncio.sleep(0)
    assert not loading.done()
    assert await revision_after(second, from_feed=False) == 2
    assert await revision_after(first, from_feed=True) == 2
    assert await revision_after(tombstone, from_feed=False) == 0
    assert await revision_after(second, from_feed=True) == 0
    await loading


async def test_settings_are_read_again_only_after_they_are_written(engine, monkeypatch):
    indexes, scope_set = IndexCache(engine.store, engine.scope_settings, 2**20), ScopeSet(("/a/",))
    reads, covering = [], engine.scope_settings.covering
    monkeypatch.setattr(engine.scope_settings, "covering", lambda s: reads.append(s) or covering(s))
    [index] = await indexes.open(scope_set)
    for written, expected in (("/b/", 1), ("/a/b/", 1), ("/", 2), ("/b/", 2)):
        indexes.on_document("scope_settings", {"scope": written})
        assert await indexes.open(scope_set) == [index]
        assert len(reads) == expected


async def test_the_budget_evicts_the_least_used(engine):
    indexes = IndexCache(engine.store, engine.scope_settings, 20_000)

    async def index_of(name):
        return (await indexes.open(ScopeSet((f"/{name}/",))))[0]

    used, unused = await index_of("used"), await index_of("unused")
    for number in range(20):
        await index_of(number)
        assert await index_of("used") is used
        assert 0 < indexes.bytes <= 20_000
    assert await index_of("unused") is not unused


async def test_what_the_index_missed_is_never_returned_and_a_reset_mends_it(engine):
    async def found(query):
        request = RecallRequest(query, mode=RecallMode.KEYWORD, first=1)
        recalled = await engine.recall.recall(ALL_RIGHTS, ["a"], Reach.EXACT, request)
        return [hit.memory.text for hit in recalled.hits]

    drafts = [MemoryDraft(text=f"lemon {number}", key=str(number)) for number in range(30)]
    await engine.memories.remember(ALL_RIGHTS, ["a"], drafts, wait=False)
    assert await found("lemon") == ["lemon 29"]
    # The feed carries neither deletes nor updates.
    await engine.store["memories"].delete_many({"key": {"$ne": "0"}})
    await engine.store["memories"].update_many({}, {"$set": {"text": "a lime and a lemon"}})
    assert await found("lemon") == ["a lime and a lemon"]
    engine.recall.search.indexes.on_reset()
    assert await found("lime") == ["a lime and a lemon"]


async def test_status_says_when_indexes_evict_each_other(engine):
    indexes = engine.recall.search.indexes
    indexes._budget = 20_000

    async def complaints(*names):
        for name in names:
            await indexes.open(ScopeSet((f"/{name}/",)))
        attention = (await engine.monitor.status(ALL_RIGHTS)).attention
        return [each for each in attention if "--index-budget-mb" in each]

    assert not await complaints(*range(8), 7, 6, 7)
    assert await complaints(0, 1, 2)
