"""Every write of a memory, and lists of them."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from typing import TypeAlias

from engine.core import clock
from engine.core.errors import BadInput
from engine.core.limits import Limits, check_label
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.erasure import Erased, Erasure
from engine.jobs import Job, Jobs
from engine.memories.batch import KeysHeldByExpired, MemoryBatch
from engine.memories.calls import CallsInProgress, RememberCall, first_group
from engine.memories.conflicts import drop_stale_conflicts
from engine.memories.drafts import MemoryDraft, MemoryPatch, check_drafts
from engine.memories.filters import MemoryFilter
from engine.memories.needed_jobs import is_reworded, jobs_for, jobs_for_each
from engine.memories.revision import apply_patch
from engine.memories.summaries import end_stale_summaries
from engine.records import Document, Entity, Memory
from engine.records.memory import unexpired
from engine.store.changeset import Changeset
from engine.store.group_commit import GroupCommit, GroupWork
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.queries import missing
from engine.store.store import Store
from engine.store.transaction import Transaction
from engine.tenancy.settings import ScopeSettings, SettingsStore

Drafts: TypeAlias = Sequence[MemoryDraft]
Written: TypeAlias = tuple[list[Memory], list[Job]]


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
        self._in_progress = CallsInProgress()
        self._groups = GroupCommit(store, first_group, self._prepare_group)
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
        refusal = await self._jobs.refusal(target, wait=wait)
        call = RememberCall(drafts, idempotency_key, wait, refusal)
        with self._in_progress.of(target, call):
            write = partial(self._groups.write, target, call)
            return await self._complete(target, write, wait=wait)

    async def write(
        self, scope: str, work: Callable[[MemoryBatch], Awaitable[list[Memory]]], *, wait: bool
    ) -> list[Memory]:
        """Store what `work` does to a batch, which may depend on what the transaction reads."""

        async def store_batch(transaction: Transaction) -> Written:
            # Not sooner: the write may have waited for `forgetScope` to erase the settings.
            settings = await self._scope_settings.in_force(scope)
            changeset = Changeset(transaction, Memory)
            memories = await work(MemoryBatch(changeset, settings.retention))
            return memories, await self.save(changeset, at_once=wait)

        return await self._complete(
            scope, partial(self._store.write, scope, store_batch), wait=wait
        )

    def _prepare_group(self, scope: str, calls: Sequence[RememberCall]) -> GroupWork[Written]:
        settings = self._read_settings(scope)

        async def store_calls(transaction: Transaction) -> list[Written]:
            changeset = Changeset(transaction, Memory)
            results = await MemoryBatch(changeset, (await settings).retention).apply_each(calls)
            await self._follow_changes(changeset)
            work = jobs_for_each(changeset, results, [call.wait for call in calls])
            for call, its_work in zip(calls, work, strict=True):
                if call.refusal and any(its_work.values()):
                    raise call.refusal
            await _store_changes(changeset)
            writes = [(its_work, call.wait) for call, its_work in zip(calls, work, strict=True)]
            jobs = await self._jobs.enqueue_each(transaction, writes)
            return list(zip(results, jobs, strict=True))

        return store_calls

    def _read_settings(self, scope: str) -> asyncio.Future[ScopeSettings]:
        """Read while the transaction takes its guard, which saves a round trip."""
        settings = asyncio.ensure_future(self._scope_settings.in_force(scope))
        settings.add_done_callback(lambda done: done.cancelled() or done.exception())
        return settings

    async def _complete(
        self, scope: str, write: Callable[[], Awaitable[Written]], *, wait: bool
    ) -> list[Memory]:
        while True:
            try:
                memories, jobs = await write()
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
    ) -> Erased:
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

    async def history(self, memories: Sequence[Memory], request: PageRequest) -> list[Page[Memory]]:
        """The earlier revisions of each memory. Their sort key is the revision."""
        lists = [ListQuery(Memory.history_collection, _earlier_than(each)) for each in memories]
        return await self._store.pages_of(lists, request, Memory.from_document, "revision")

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
        await self._follow_changes(changeset)
        await _store_changes(changeset)
        work = jobs_for(changeset, changeset.records)
        return await self._jobs.enqueue(changeset.transaction, work, at_once=at_once)

    async def _follow_changes(self, changeset: Changeset[Memory]) -> None:
        for hook in self._before_save:
            await hook(changeset)
        await end_stale_summaries(changeset)
        await drop_stale_conflicts(changeset)
        for memory in changeset.records:
            if memory.needs_relinking and is_reworded(changeset.stored(memory), memory):
                # A relink would keep the links of its old text.
                memory.linked_as = None


async def _store_changes(changeset: Changeset[Memory]) -> None:
    await changeset.save()
    for memory in changeset.records:
        if (stored := changeset.stored(memory)) and stored.expires_at != memory.expires_at:
            # History can be read for as long as its memory can.
            expiry = {"$set": {"expires_at": memory.expires_at}}
            await changeset.transaction.update(
                Memory.history_collection, {"record_id": memory.id}, expiry
            )


def _earlier_than(memory: Memory) -> Document:
    return {"scope": memory.scope, "record_id": memory.id, "revision": {"$lt": memory.revision}}
