"""Every write of a memory, and lists of them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from operator import attrgetter
from typing import TypeAlias

from engine.core import clock
from engine.core.errors import BadInput
from engine.core.limits import Limits, check_label
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.erasure import Erasure
from engine.jobs import Job, JobKind, Jobs
from engine.memories.batch import KeysHeldByExpired, MemoryBatch
from engine.memories.conflicts import drop_stale_conflicts
from engine.memories.drafts import MemoryDraft, MemoryPatch, check_drafts
from engine.memories.filters import MemoryFilter
from engine.memories.revision import apply_patch
from engine.memories.summaries import end_stale_summaries
from engine.records import Document, Entity, Memory
from engine.records.memory import unexpired
from engine.store.changeset import Changeset
from engine.store.paging import Page, PageRequest
from engine.store.queries import missing
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS, Transaction
from engine.tenancy.settings import SettingsStore

Drafts: TypeAlias = Sequence[MemoryDraft]

_EMBEDDED_FIELDS = attrgetter("text", "speaker")
_EXTRACTED_FIELDS = attrgetter("full_text", "speaker", "role", "occurred_at", "valid_from")
_VALIDITY_FIELDS = attrgetter("valid_to", "expires_at")


class Memories:
    """Stores, revises and lists memories, and queues the jobs that follow a change."""

    def __init__(
        self,
        store: Store,
        jobs: Jobs,
        erasure: Erasure,
        scope_settings: SettingsStore,
        limits: Limits,
    ) -> None:
        self._store = store
        self._jobs = jobs
        self._erasure = erasure
        self._scope_settings = scope_settings
        self._limits = limits
        self._before_save: list[Callable[[Changeset[Memory]], Awaitable[None]]] = []

    def before_save(self, hook: Callable[[Changeset[Memory]], Awaitable[None]]) -> None:
        """Let a higher layer add to every change of memories, in its transaction."""
        self._before_save.append(hook)

    async def remember(
        self,
        rights: Rights,
        scope: Sequence[str],
        drafts: Drafts,
        *,
        wait: bool,
        idempotency_key: str | None = None,
    ) -> list[Memory]:
        target = rights.writable(scope)
        check_drafts(drafts, self._limits)
        check_label("idempotencyKey", idempotency_key)
        if not drafts:
            return []
        apply = partial(MemoryBatch.apply, drafts=drafts, idempotency_key=idempotency_key)
        return await self.write(target, apply, wait=wait)

    async def write(
        self, scope: str, work: Callable[[MemoryBatch], Awaitable[list[Memory]]], *, wait: bool
    ) -> list[Memory]:
        """Store what `work` does to a batch, which may depend on what the transaction reads."""
        # Read while the transaction takes its guard, which saves a round trip.
        settings = asyncio.ensure_future(self._scope_settings.in_force(scope))
        settings.add_done_callback(lambda done: done.cancelled() or done.exception())

        async def store_batch(transaction: Transaction) -> tuple[list[Memory], list[Job]]:
            changeset = Changeset(transaction, Memory)
            memories = await work(MemoryBatch(changeset, (await settings).retention))
            return memories, await self.save(changeset, at_once=wait)

        while True:
            try:
                memories, jobs = await self._store.write(scope, store_batch)
                break
            except KeysHeldByExpired as held:
                await self._erasure.erase_expired(scope, {"_id": {"$in": held.ids}})
        if wait:
            fresh = {memory_id for job in jobs for memory_id in job.memory_ids}
            await self._jobs.wait_for(jobs, scope, [m.id for m in memories if m.id not in fresh])
        return memories

    async def store_in(self, transaction: Transaction, drafts: Drafts) -> list[Memory]:
        """For the server's own memories, as part of a larger transaction."""
        changeset = Changeset(transaction, Memory)
        retention = (await self._scope_settings.in_force(transaction.scope)).retention
        memories = await MemoryBatch(changeset, retention).apply(drafts)
        await self.save(changeset)
        return memories

    async def revise(
        self, rights: Rights, memory_id: str, patch: MemoryPatch, if_revision: int | None
    ) -> Memory:
        patch.check(self._limits)
        return await self.edit(rights, memory_id, partial(apply_patch, patch, if_revision))

    async def edit(
        self,
        rights: Rights,
        memory_id: str,
        change: Callable[[Changeset[Memory], Memory], Awaitable[None]],
    ) -> Memory:
        """Change a memory, and any others that this affects, and wait for what follows."""
        scope = await self._store.scope_to_change(rights, Memory, "id", memory_id)

        async def store_change(transaction: Transaction) -> tuple[Memory, list[Job]]:
            changeset = Changeset(transaction, Memory)
            if not (found := await changeset.find({"_id": memory_id} | unexpired(transaction.now))):
                raise missing(Memory, "id", memory_id)
            await change(changeset, found[0])
            return found[0], await self.save(changeset, at_once=True)

        memory, jobs = await self._store.write(scope, store_change)
        await self._jobs.wait_for(jobs, scope, [])
        return memory

    async def forget_matching(
        self, rights: Rights, scope: Sequence[str], reach: Reach, memory_filter: MemoryFilter
    ) -> int:
        scope_set = rights.writable_set(scope, reach)
        query = (await self.resolve(rights, memory_filter)).stated()
        if not query:
            raise BadInput("filter: has no condition; to erase a whole scope, use forgetScope")
        if memory_filter.valid_at is not None:
            # Erasing a slot's entry makes the one before it valid, which would then match too.
            raise BadInput(
                "filter.validAt: cannot select what to erase; list the ids and forget those"
            )
        return await self._erasure.erase_matching(scope_set, query)

    async def page(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        memory_filter: MemoryFilter,
        request: PageRequest,
    ) -> Page[Memory]:
        query = rights.readable(scope, reach).query()
        query |= (await self.resolve(rights, memory_filter)).conditions(clock.now())
        return (await self._store.pages(Memory, [query], request))[0]

    async def page_as_of(
        self,
        rights: Rights,
        scope: Sequence[str],
        known_at: datetime,
        memory_filter: MemoryFilter,
        request: PageRequest,
    ) -> Page[Memory]:
        query = rights.readable(scope).query()
        memory_filter = replace(memory_filter, valid_at=memory_filter.valid_at or known_at)
        query |= (await self.resolve(rights, memory_filter)).conditions(clock.now())
        return await self._store.page_as_of(Memory, query, known_at, request)

    async def history(self, memories: Sequence[Memory], first: int) -> list[list[Memory]]:
        """The earlier revisions of each memory, newest first."""
        self._limits.check_page(first)
        request = PageRequest(first, descending=True)
        pipelines = [
            [*request.stages(_earlier_than(memory), "revision"), {"$project": WITHOUT_FACETS}]
            for memory in memories
        ]
        found = await self._store.each(Memory.history_collection, pipelines)
        return [[Memory.from_document(d) for d in documents[:first]] for documents in found]

    async def resolve(self, rights: Rights, memory_filter: MemoryFilter) -> MemoryFilter:
        """Check a filter, and follow its entity if that has been merged into another."""
        memory_filter.check(self._limits)
        if memory_filter.entity_id is not None:
            found = await self._store.get(rights, Entity, [memory_filter.entity_id])
            if memory_filter.entity_id in found:
                return replace(memory_filter, entity_id=found[memory_filter.entity_id].id)
        return memory_filter

    async def save(self, changeset: Changeset[Memory], *, at_once: bool = False) -> list[Job]:
        """Write the changes, and queue the work that follows from them."""
        for hook in self._before_save:
            await hook(changeset)
        await end_stale_summaries(changeset)
        await drop_stale_conflicts(changeset)
        for memory in changeset.records:
            if memory.needs_relinking and _is_reworded(changeset.stored(memory), memory):
                # A relink would keep the links of its old text.
                memory.linked_as = None
        await changeset.save()
        transaction = changeset.transaction
        work: dict[JobKind, list[str]] = {JobKind.LINK: [], JobKind.EMBED: []}
        for memory in changeset.records:
            stored = changeset.stored(memory)
            if stored is None or _EMBEDDED_FIELDS(stored) != _EMBEDDED_FIELDS(memory):
                work[JobKind.EMBED].append(memory.id)
            if _needs_linking(stored, memory):
                work[JobKind.LINK].append(memory.id)
            if stored is not None and stored.expires_at != memory.expires_at:
                # History can be read for as long as its memory can.
                expiry = {"$set": {"expires_at": memory.expires_at}}
                await transaction.update(
                    Memory.history_collection, {"record_id": memory.id}, expiry
                )
        return await self._jobs.enqueue(transaction, work, at_once=at_once)


def _is_reworded(stored: Memory | None, memory: Memory) -> bool:
    return stored is None or _EXTRACTED_FIELDS(stored) != _EXTRACTED_FIELDS(memory)


def _needs_linking(stored: Memory | None, memory: Memory) -> bool:
    if stored is None or _is_reworded(stored, memory):
        return True
    may_have_claims = bool(memory.claims) or memory.linked_as is None
    is_repeated = may_have_claims and stored.restated_at != memory.restated_at
    return is_repeated or _VALIDITY_FIELDS(stored) != _VALIDITY_FIELDS(memory)


def _earlier_than(memory: Memory) -> Document:
    return {"scope": memory.scope, "record_id": memory.id, "revision": {"$lt": memory.revision}}
