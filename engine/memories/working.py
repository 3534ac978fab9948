"""The few memories that are most active in a session.

Storing a memory there activates it, which its own times already show; only uses are recorded.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from engine.core import clock
from engine.core.limits import check_label
from engine.core.rights import Rights
from engine.memories.summaries import is_compaction
from engine.records import Document, Memory, MemoryKind
from engine.records.memory import unexpired
from engine.records.record import hash_session
from engine.records.validity import valid_at
from engine.store.layout import WORKING_MEMORY
from engine.store.store import Store
from engine.store.transaction import Transaction

SLOTS = 7
HALF_LIFE = timedelta(minutes=30)
STORED, USED, MIN_ACTIVATION = 1.0, 2.0, 0.01
CANDIDATES = 50


@dataclass(frozen=True)
class ActiveMemory:
    """A memory in working memory, with its activation."""

    memory: Memory
    activation: float


class WorkingMemory:
    """Tracks which memories a session has stored or used lately."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def read(self, rights: Rights, scope: Sequence[str], session: str) -> list[ActiveMemory]:
        check_label("session", session)
        target, now = rights.readable(scope).scopes[0], clock.now()
        stored = await self._store[WORKING_MEMORY].find_one(_key(target, session))
        levels = _decayed(stored, now)
        own = {"scope": target, "session": session} | valid_at(now) | unexpired(now)
        latest = await self._store.find(Memory, own, [("sort_key", -1)], CANDIDATES)
        memories = await self._store.get(rights, Memory, levels) | {m.id: m for m in latest}
        active = []
        for memory in filter(_takes_a_slot, memories.values()):
            level = levels.get(memory.id, 0.0)
            if (memory.scope, memory.session) == (target, session):
                level += STORED * _decay(
                    max(memory.created_at, memory.reinforced_at or memory.created_at), now
                )
            if level >= MIN_ACTIVATION and memory.is_valid_at(now):
                active.append(ActiveMemory(memory, level))
        active.sort(key=lambda each: (each.activation, each.memory.sort_key), reverse=True)
        return active[:SLOTS]

    async def activate(self, scope: str, session: str, memories: list[Memory]) -> None:
        used = {memory.id: USED for memory in memories if _takes_a_slot(memory)}

        async def record(transaction: Transaction) -> None:
            key = _key(scope, session)
            [stored] = await transaction.documents(WORKING_MEMORY, key) or [{}]
            levels = Counter(_decayed(stored, transaction.now))
            levels.update(used)
            uses = [
                {"memory_id": each, "level": level}
                for each, level in levels.most_common(CANDIDATES)
            ]
            await transaction.put(
                WORKING_MEMORY, [stored | key | {"at": transaction.now, "uses": uses}]
            )

        if used:
            await self._store.write(scope, record)


async def erase_uses(transaction: Transaction, erased: list[Memory]) -> None:
    gone = {"$in": [memory.id for memory in erased]}
    if ids := await transaction.ids(WORKING_MEMORY, {"uses.memory_id": gone}):
        holding = {"_id": {"$in": ids}}
        await transaction.update(WORKING_MEMORY, holding, {"$pull": {"uses": {"memory_id": gone}}})
        await transaction.delete(WORKING_MEMORY, holding | {"uses": []})


def _takes_a_slot(memory: Memory) -> bool:
    """Blocks and the session's summary are in every prompt as it is."""
    return memory.kind is not MemoryKind.BLOCK and not is_compaction(memory)


def _key(scope: str, session: str) -> Document:
    return {"_id": f"{scope}{hash_session(session)}", "scope": scope}


def _decayed(stored: Document | None, now: datetime) -> dict[str, float]:
    if not stored:
        return {}
    return {use["memory_id"]: use["level"] * _decay(stored["at"], now) for use in stored["uses"]}


def _decay(since: datetime, now: datetime) -> float:
    return float(0.5 ** max((now - since) / HALF_LIFE, 0))
