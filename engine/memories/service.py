from collections.abc import Sequence

from engine import clock
from engine.erasure import Erasure
from engine.errors import BadInput
from engine.jobs import Job, JobKind, Jobs
from engine.limits import Limits
from engine.memories.batch import Batch, KeysHeldByExpired
from engine.memories.drafts import MemoryDraft, MemoryPatch, check_drafts
from engine.memories.filters import MemoryFilter
from engine.memories.revision import apply_patch
from engine.records import Document, Memory
from engine.records.span import valid_at
from engine.rights import Rights
from engine.scope import Reach
from engine.store.changeset import Changeset
from engine.store.layout import MEMORY_HISTORY
from engine.store.paging import Page, PageRequest
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS, Transaction


class Memories:
    def __init__(self, store: Store, jobs: Jobs, erasure: Erasure, limits: Limits) -> None:
        self._store = store
        self._jobs = jobs
        self._erasure = erasure
        self._limits = limits

    async def remember(
        self, rights: Rights, scope: Sequence[str], drafts: Sequence[MemoryDraft], *, wait: bool
    ) -> list[Memory]:
        target = rights.writable(scope)
        check_drafts(drafts, self._limits)
        if not drafts:
            return []

        async def store_batch(transaction: Transaction) -> tuple[list[Memory], list[Job]]:
            changeset = Changeset(transaction, Memory)
            memories = await Batch(changeset, None).apply(drafts)
            return memories, await self._save(changeset, memories, at_once=wait)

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
            return memory, await self._save(changeset, [memory], at_once=True)

        memory, jobs = await self._store.write(scope, store_patch)
        await self._jobs.wait_for(jobs, scope, [])
        return memory

    async def forget_matching(
        self, rights: Rights, scope: Sequence[str], reach: Reach, wanted: MemoryFilter
    ) -> int:
        span = rights.writable_span(scope, reach)
        wanted.check(self._limits)
        query = wanted.stated()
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
        wanted.check(self._limits)
        query = rights.readable(scope, reach).query() | wanted.conditions(clock.now())
        return (await self._store.pages(Memory, [query], request))[0]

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

    async def sources(
        self, rights: Rights, memories: Sequence[Memory], first: int
    ) -> list[list[Memory]]:
        """The sources that each memory has now, in the order given."""
        self._limits.check_page(first)
        ids = await self._store.current_links(memories, "source_ids")
        found = await self._store.get(rights, Memory, (i for each in ids for i in each[:first]))
        return [[found[i] for i in each[:first] if i in found] for each in ids]

    async def _save(
        self, changeset: Changeset[Memory], memories: Sequence[Memory], *, at_once: bool
    ) -> list[Job]:
        """Write the changes, and queue the work that follows from them."""
        await changeset.save()
        reworded = []
        for memory in {memory.id: memory for memory in memories}.values():
            stored = changeset.stored(memory)
            if stored is None or (stored.text, stored.speaker) != (memory.text, memory.speaker):
                reworded.append(memory.id)
            if stored is not None and stored.expires_at != memory.expires_at:
                # History can be read for as long as its memory can.
                await changeset.transaction.update(
                    MEMORY_HISTORY,
                    {"record_id": memory.id},
                    {"$set": {"expires_at": memory.expires_at}},
                )
        return await self._jobs.enqueue(
            changeset.transaction, list(JobKind), reworded, at_once=at_once
        )


def _earlier_than(memory: Memory) -> Document:
    return {"scope": memory.scope, "record_id": memory.id, "revision": {"$lt": memory.revision}}
