"""What an agent reports back about memories, and archiving those that it no longer uses."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum
from functools import partial

from engine.core import clock
from engine.core.errors import BadInput
from engine.core.limits import Limits, check_fraction, check_label
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.language.extraction import best_sentence
from engine.memories.service import Memories
from engine.memories.working import WorkingMemory
from engine.records import Document, Memory, MemoryKind
from engine.records.memory import DEFAULT_CONFIDENCE, unexpired
from engine.records.strength import strength_expression
from engine.store.batching import sized, take_batch
from engine.store.changeset import Changeset
from engine.store.store import Store
from engine.store.transaction import Transaction

_ARCHIVABLE: Document = {
    "archived_text": None,
    "kind": {"$in": [MemoryKind.MESSAGE, MemoryKind.FACT]},
}


class Feedback(Enum):
    """An agent's judgement of a memory that it was given."""

    CONFIRM = "CONFIRM"
    CORRECT = "CORRECT"
    WRONG = "WRONG"
    IRRELEVANT = "IRRELEVANT"


class Usage:
    """Strengthens memories that are used, applies feedback, and archives weak ones."""

    def __init__(
        self, store: Store, memories: Memories, working: WorkingMemory, limits: Limits
    ) -> None:
        self._store = store
        self._memories = memories
        self._working = working
        self._limits = limits

    async def mark_used(
        self, rights: Rights, scope: Sequence[str], ids: Sequence[str], session: str | None
    ) -> list[Memory]:
        """Takes what a recall here can return. Only what the caller owns is strengthened."""
        target = rights.writable(scope)
        self._limits.check_batch("ids", ids)
        check_label("session", session)
        scope_set = rights.readable(scope, Reach.WITH_ANCESTORS)
        used = {
            i: m
            for i, m in (await self._store.get(rights, Memory, ids)).items()
            if m.scope in scope_set
        }
        by_scope: defaultdict[str, list[str]] = defaultdict(list)
        for memory in used.values():
            if rights.owns(memory.scope):
                by_scope[memory.scope].append(memory.id)
        for each, own in by_scope.items():
            used |= {
                memory.id: memory
                for memory in await self._store.write(each, partial(_rehearse, own))
            }
        if session is not None:
            await self._working.activate(target, session, list(used.values()))
        return [used[each] for each in dict.fromkeys(ids) if each in used]

    async def give_feedback(
        self, rights: Rights, memory_id: str, feedback: Feedback, text: str | None
    ) -> Memory:
        if text is not None:
            if feedback is not Feedback.CORRECT:
                raise BadInput("text: goes only with the feedback CORRECT")
            self._limits.check_text("text", text)
        elif feedback is Feedback.CORRECT:
            # It is easily taken for "this is correct".
            raise BadInput("text: CORRECT needs the right text; or else give CONFIRM or WRONG")

        async def apply(changeset: Changeset[Memory], memory: Memory) -> None:
            now = changeset.transaction.now
            if feedback is Feedback.CONFIRM:
                memory.rehearse(now)
                memory.scale_stability(2)
                memory.confidence = round((1 + memory.confidence) / 2, 3)
            elif feedback is Feedback.IRRELEVANT:
                memory.scale_stability(0.5)
            elif text is None:
                memory.scale_stability(0.25)
                memory.confidence /= 2
            else:
                memory.reword(text)
                memory.used_at, memory.stability = now, None
                memory.confidence = DEFAULT_CONFIDENCE

        return await self._memories.edit(rights, memory_id, apply)

    async def archive(self, rights: Rights, scope: Sequence[str], below: float) -> int:
        target = rights.writable(scope)
        check_fraction("belowStrength", below)
        now = clock.now()
        weak = _ARCHIVABLE | unexpired(now) | {"$expr": {"$lt": [strength_expression(now), below]}}

        async def archive_some(after: str, transaction: Transaction) -> list[Memory]:
            found = await sized(
                transaction,
                Memory.collection,
                weak | {"sort_key": {"$gt": after}},
                [("sort_key", 1)],
            )
            changeset = Changeset(transaction, Memory)
            memories = await changeset.find({"_id": {"$in": take_batch(found)}}, [("sort_key", 1)])
            gists = await asyncio.to_thread(lambda: [best_sentence(m.text)[0] for m in memories])
            for memory, gist in zip(memories, gists, strict=True):
                memory.archived_text, memory.text = memory.text, gist or memory.text
            await self._memories.save(changeset)
            return memories

        count, after = 0, ""
        while archived := await self._store.write(target, partial(archive_some, after)):
            count, after = count + len(archived), archived[-1].sort_key
        return count

    async def rehydrate(self, rights: Rights, memory_id: str) -> Memory:
        async def restore(changeset: Changeset[Memory], memory: Memory) -> None:
            if memory.archived_text is not None:
                memory.text, memory.archived_text = memory.archived_text, None
                memory.rehearse(changeset.transaction.now)

        return await self._memories.edit(rights, memory_id, restore)


async def _rehearse(ids: list[str], transaction: Transaction) -> list[Memory]:
    changeset = Changeset(transaction, Memory)
    memories = await changeset.find({"_id": {"$in": ids}})
    for memory in memories:
        memory.uses += 1
        memory.rehearse(transaction.now)
    await changeset.save()
    return memories
