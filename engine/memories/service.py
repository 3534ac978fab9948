from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from operator import attrgetter

from engine import clock
from engine.erasure import Erasure
from engine.errors import BadInput
from engine.jobs import Job, JobKind, Jobs
from engine.limits import Limits
from engine.memories.batch import Batch, KeysHeldByExpired
from engine.memories.drafts import MemoryDraft, MemoryPatch, check_drafts
from engine.memories.filters import MemoryFilter
from engine.memories.revision import apply_patch
from engine.records import Document, Entity, Memory
from engine.records.span import valid_at
from engine.rights import Rights
from engine.scope import Reach
from engine.scopes import Policies
from engine.store.changeset import Changeset
from engine.store.layout import MEMORY_HISTORY
from engine.store.paging import Page, PageRequest
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS, Transaction

_WORDING = attrgetter("text", "speaker")
_LINKED_BY = attrgetter("text", "speaker", "occurred_at", "valid_from", "expires_at")


class Memories:
    def __init__(
        self, store: Store, jobs: Jobs, erasure: Erasure, policies: Policies, limits: Limits
    ) -> None:
        self._store = store
        self._jobs = jobs
        self._erasure = erasure
        self._policies = policies
        self._limits = limits

    async def remember(
        self, rights: Rights, scope: Sequence[str], drafts: Sequence[MemoryDraft], *, wait: bool
    ) -> list[Memory]:
        target = rights.writable(scope)
        check_drafts(drafts, self._limits)
        if not drafts:
            return []
        retention = (await self._policies.in_force(target)).retention

        async def store_batch(transaction: Transaction) -> tuple[list[Memory], list[Job]]:
            changeset = Changeset(transaction, Memory)
            memories = await Batch(changeset, retention).apply(drafts)
            return memories, await self._save(changeset, at_once=wait)

        while True:
            try:
                memories, jobs = await self._store.write(target, store_batch)
                break
            except KeysHeldByExpired:
                keys = {"key": {"$in": [draft.key for draft in drafts if draft.key]}}
                await self._erasure.erase_expired(target, keys)
        if wait:
            fresh = {memory_id for job in jobs for memory_id in job.memory_ids}
            await self._jobs.wait_for(jobs, target, [m.id for m in memories if m.id not in fresh])
        return memories

    async def revise(
        self, rights: Rights, memory_id: str, patch: MemoryPatch, if_revision: int | None
    ) -> Memory:
        patch.check(self._limits)
        scope = await self._store.scope_to_change(rights, Memory, "id", memory_id)

        async def store_patch(transaction: Transaction) -> tuple[Memory, list[Job]]:
            changeset = Changeset(transaction, Memory)
            memory = await apply_patch(changeset, memory_id, patch, if_revision)
            return memory, await self._save(changeset, at_once=True)

        memory, jobs = await self._store.write(scope, store_patch)
        await self._jobs.wait_for(jobs, scope, [])
        return memory

    async def forget_matching(
        self, rights: Rights, scope: Sequence[str], reach: Reach, wanted: MemoryFilter
    ) -> int:
        span = rights.writable_span(scope, reach)
        query = (await self.resolve(rights, wanted)).stated()
        if not query:
            raise BadInput("filter: has no condition; to erase a whole scope, use forgetScope")
        if wanted.valid_at and not wanted.any_validity:
            query |= valid_at(wanted.valid_at)
        return await self._erasure.erase_matching(span, query)

    async def page(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        wanted: MemoryFilter,
        request: PageRequest,
    ) -> Page[Memory]:
        query = rights.readable(scope, reach).query()
        query |= (await self.resolve(rights, wanted)).conditions(clock.now())
        return (await self._store.pages(Memory, [query], request))[0]

    async def page_as_of(
        self,
        rights: Rights,
        scope: Sequence[str],
        known_at: datetime,
        wanted: MemoryFilter,
        request: PageRequest,
    ) -> Page[Memory]:
        query = rights.readable(scope).query()
        wanted = replace(wanted, valid_at=wanted.valid_at or known_at)
        query |= (await self.resolve(rights, wanted)).conditions(clock.now())
        return await self._store.page_as_of(Memory, query, known_at, request)

    async def history(self, memories: Sequence[Memory], first: int) -> list[list[Memory]]:
        """The earlier revisions of each memory, newest first."""
        self._limits.check_page(first)
        request = PageRequest(first, descending=True)
        pipelines = [
            [*request.stages(_earlier_than(memory), "revision"), {"$project": WITHOUT_FACETS}]
            for memory in memories
        ]
        found = await self._store.each(MEMORY_HISTORY, pipelines)
        return [[Memory.from_document(d) for d in documents[:first]] for documents in found]

    async def resolve(self, rights: Rights, wanted: MemoryFilter) -> MemoryFilter:
        """Check a filter, and follow its entity if that has been merged into another."""
        wanted.check(self._limits)
        if wanted.entity_id is not None:
            found = await self._store.get(rights, Entity, [wanted.entity_id])
            if wanted.entity_id in found:
                return replace(wanted, entity_id=found[wanted.entity_id].id)
        return wanted

    async def _save(self, changeset: Changeset[Memory], *, at_once: bool) -> list[Job]:
        """Write the changes, and queue the work that follows from them."""
        await changeset.save()
        transaction = changeset.transaction
        work: dict[JobKind, list[str]] = {JobKind.LINK: [], JobKind.EMBED: []}
        for memory in changeset.records:
            stored = changeset.stored(memory)
            if stored is None or _WORDING(stored) != _WORDING(memory):
                work[JobKind.EMBED].append(memory.id)
            if stored is None or _LINKED_BY(stored) != _LINKED_BY(memory):
                work[JobKind.LINK].append(memory.id)
            if stored is not None and stored.expires_at != memory.expires_at:
                # History can be read for as long as its memory can.
                expiry = {"$set": {"expires_at": memory.expires_at}}
                await transaction.update(MEMORY_HISTORY, {"record_id": memory.id}, expiry)
        return await self._jobs.enqueue_each(transaction, work, at_once=at_once)


def _earlier_than(memory: Memory) -> Document:
    return {"scope": memory.scope, "record_id": memory.id, "revision": {"$lt": memory.revision}}
