"""Calls that queue behind their scope's writer, and so share a transaction."""

import asyncio
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from engine.assembly import EngineSettings, open_engine
from engine.core.clock import now
from engine.core.errors import BadInput, Conflict, NotFound
from engine.core.rights import ALL_RIGHTS
from engine.core.scope import encode
from engine.memories.drafts import MemoryDraft
from engine.models.parser import ParserSettings
from engine.recall import RecallSettings
from tests.support.server import NO_PARSER


class Callers:
    def __init__(self, engine, scope):
        self.engine, self.scope, self.tasks = engine, scope, []

    def remember(self, *texts, idempotency_key=None, **fields):
        drafts = [MemoryDraft(text=text, **fields) for text in texts]
        return self.engine.memories.remember(
            ALL_RIGHTS, self.scope, drafts, wait=False, idempotency_key=idempotency_key
        )

    async def queue(self, *texts, **fields):
        self.tasks.append(asyncio.create_task(self.remember(*texts, **fields)))
        for _ in range(3):
            await asyncio.sleep(0)

    @asynccontextmanager
    async def behind_a_writer(self):
        has_begun, may_end = asyncio.Event(), asyncio.Event()

        async def hold(_):
            has_begun.set()
            await may_end.wait()

        holder = asyncio.create_task(self.engine.store.write(encode(self.scope), hold))
        await has_begun.wait()
        yield
        may_end.set()
        await holder
        self.outcomes = await asyncio.gather(*self.tasks, return_exceptions=True)

    async def stored(self, collection="memories"):
        query = {"scope": encode(self.scope)}
        return await self.engine.store.documents(collection, query, sort=[("sort_key", 1)])


@pytest.fixture
async def callers(mongo_uri, scope):
    settings = EngineSettings(
        recall=RecallSettings(embedding_model="/no/model"), parser=ParserSettings(NO_PARSER)
    )
    async with open_engine(mongo_uri, "group_commit", settings) as engine:
        yield Callers(engine, scope)


def transaction_of(memory):
    """An arrival begins with its transaction's clock."""
    return memory.arrival[:14]


async def test_queued_calls_share_transactions_of_a_bounded_size_in_order(callers):
    texts = [f"message {n}" for n in range(130)]
    async with callers.behind_a_writer():
        for text in texts:
            await callers.queue(text, role="user")
        await callers.queue("x" * 150_000)
        await callers.queue("y" * 150_000)
    assert [memory.text for [memory] in callers.outcomes[:130]] == texts
    assert [each["text"] for each in await callers.stored()][:130] == texts
    clocks = [transaction_of(memory) for [memory] in callers.outcomes]
    assert [clocks.count(each) for each in sorted(set(clocks))] == [100, 31, 1]
    jobs = [job["memory_ids"] for job in await callers.stored("jobs") if job["kind"] == "EMBED"]
    assert jobs == [[memory.id] for [memory] in callers.outcomes]


async def test_one_callers_error_or_leaving_costs_no_other_its_write(callers):
    await callers.remember("held", key="k", session="s")
    past = now() - timedelta(days=1)
    async with callers.behind_a_writer():
        await callers.queue("gone before its turn")
        await callers.queue("a")
        await callers.queue("conflict", key="k", session="other")
        await callers.queue("b")
        await callers.queue("no source", source_ids=["mem_none"])
        await callers.queue("ends before it begins", slot="home", valid_to=past)
        await callers.queue("c")
        callers.tasks[0].cancel()
    assert list(map(type, callers.outcomes)) == [
        *(asyncio.CancelledError, list, Conflict, list, NotFound, BadInput, list)
    ]
    assert [each["text"] for each in await callers.stored()] == ["held", "a", "b", "c"]

    async def first_leaves(_):
        callers.tasks[0].cancel()

    callers.tasks.clear()
    callers.engine.memories.before_save(first_leaves)
    async with callers.behind_a_writer():
        await callers.queue("gone during its turn")
        await callers.queue("d")
    assert callers.outcomes[1][0].text == (await callers.stored())[-1]["text"] == "d"


async def test_calls_that_meet_in_one_memory_act_as_if_they_came_apart(callers):
    await callers.remember("Tea", key="drink")
    revisions = []
    callers.engine.store.on_commit(
        lambda collection, document: (
            collection == "memories"
            and document["key"] == "drink"
            and revisions.append((document["revision"], document["text"]))
        )
    )
    async with callers.behind_a_writer():
        await callers.queue("Tea")
        await callers.queue("Coffee", key="drink")
        await callers.queue("Water", key="drink")
        for _ in range(2):
            await callers.queue("Hello", role="user", idempotency_key="once")
        await callers.queue("Goodbye", role="user", idempotency_key="twice")
    tea, coffee, water, hello, retried, goodbye = (memory for [memory] in callers.outcomes)
    assert [(each.id, each.revision, each.text) for each in (tea, coffee, water)] == [
        (tea.id, 1, "Tea"),
        (tea.id, 2, "Coffee"),
        (tea.id, 3, "Water"),
    ]
    assert revisions == [(2, "Coffee"), (3, "Water")]
    assert {each["text"] for each in await callers.stored("memory_history")} == {"Tea", "Coffee"}
    assert hello.id == retried.id != goodbye.id
    assert len(await callers.stored()) == 3


async def test_a_repeat_passes_over_a_memory_that_its_group_has_reworded(callers):
    await callers.remember("Tea", key="drink")
    [other] = await callers.remember("Tea", key="crop")
    async with callers.behind_a_writer():
        await callers.queue("Coffee", key="drink")
        await callers.queue("Tea")
    assert callers.outcomes[1][0].id == other.id


async def test_a_call_that_joins_a_group_has_the_settings_made_before_it(callers):
    tenant, callers.scope = callers.scope, [*callers.scope, "child"]
    async with callers.behind_a_writer():
        await callers.queue("before")
        await callers.engine.scope_settings.configure(ALL_RIGHTS, tenant, {"retention_seconds": 60})
        await callers.queue("after")
    assert callers.outcomes[1][0].expires_at
