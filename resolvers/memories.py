"""Root fields that store, list, revise and erase memories."""

from datetime import datetime
from functools import partial

import strawberry

from schema.connection import Connection, PlainConnection
from schema.context import Info
from schema.erasure import ForgetPayload
from schema.fields import resolver
from schema.memory import (
    NEWEST_MEMORIES,
    OLDEST_MEMORIES,
    PAST_MEMORIES,
    Memory,
    MemoryRevision,
    RememberPayload,
)
from schema.memory_inputs import MemoryFilter, MemoryInput, MemoryPatch, to_filter
from schema.paging import Paging, paged
from schema.record import Order, Reach


@strawberry.type
class MemoryQuery:
    """Queries that list memories, now or as known at an earlier time."""

    @paged("Memories by when they occurred, and then by when they arrived.")
    async def memories(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        filter: MemoryFilter | None = None,
        order: Order = Order.NEWEST_FIRST,
    ) -> Connection[Memory]:
        engine, rights = info.context.engine, info.context.rights
        paginator = NEWEST_MEMORIES if order is Order.NEWEST_FIRST else OLDEST_MEMORIES
        fetch = partial(engine.memories.page, rights, scope, reach, to_filter(filter))
        return await paginator.page(info, paging, fetch)

    @paged(
        "The revisions that were current at `knownAt`, newest first, less what has been erased "
        "since. Here `filter.validAt` defaults to `knownAt`."
    )
    async def memories_as_of(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        known_at: datetime,
        filter: MemoryFilter | None = None,
    ) -> PlainConnection[MemoryRevision]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.memories.page_as_of, rights, scope, known_at, to_filter(filter))
        return await PAST_MEMORIES.page(info, paging, fetch)


@strawberry.type
class MemoryMutation:
    """Mutations that store, revise and erase memories."""

    @resolver(
        "Stores all of the memories or none, and answers when a majority of the "
        "replica set has them. With `wait`, it first tries the work that follows, such as "
        "vectors and entities; work that fails or is slow stays queued and does not fail the call. "
        "The same call with the same `idempotencyKey` writes nothing while any of its memories "
        "remains, and returns those that do."
    )
    async def remember(
        self,
        info: Info,
        scope: list[str],
        memories: list[MemoryInput],
        wait: bool = True,
        idempotency_key: str | None = None,
    ) -> RememberPayload:
        engine, rights = info.context.engine, info.context.rights
        drafts = [memory.to_draft() for memory in memories]
        stored = await engine.memories.remember(
            rights, scope, drafts, wait=wait, idempotency_key=idempotency_key
        )
        return RememberPayload(memories=Memory.wrap(stored))

    @resolver(
        "Changes a memory and keeps the earlier revision in its history. "
        "It is a CONFLICT if `ifRevision` is given and the memory has another revision."
    )
    async def revise(
        self, info: Info, id: strawberry.ID, patch: MemoryPatch, if_revision: int | None = None
    ) -> Memory:
        engine, rights = info.context.engine, info.context.rights
        return Memory.of(await engine.memories.revise(rights, id, patch.to_patch(), if_revision))

    @resolver(
        "Erases the memories that match, valid now or not. It refuses a filter that "
        "has no condition, a null or unset one, or `validAt`, and the reach WITH_ANCESTORS."
    )
    async def forget_memories(
        self, info: Info, scope: list[str], filter: MemoryFilter, reach: Reach = Reach.EXACT
    ) -> ForgetPayload:
        engine, rights = info.context.engine, info.context.rights
        filter.refuse_null_or_unset(info)
        erased = await engine.memories.forget_matching(rights, scope, reach, to_filter(filter))
        return ForgetPayload.of(erased)
