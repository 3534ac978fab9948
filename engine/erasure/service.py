"""Erases records by id, by filter, by scope and on expiry."""

import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import TypeAlias

from engine.core import clock
from engine.core.background import Background
from engine.core.errors import BadInput
from engine.core.limits import Limits
from engine.core.outages import is_outage
from engine.core.rights import Rights, Role
from engine.core.scope import ROOT, ScopeSet
from engine.erasure.erased import Erased
from engine.erasure.scopes import OnBegun, ScopeErasure
from engine.erasure.selection import next_memories
from engine.erasure.unfinished import UnfinishedErasures
from engine.jobs import JobKind, Jobs
from engine.records import RECORD_CLASSES, Document, Memory, Record, class_of
from engine.records.fields import erased_with
from engine.records.memory import unexpired
from engine.store.changeset import Changeset
from engine.store.layout import VECTORS
from engine.store.store import Store, without_waiting
from engine.store.timeline import Timeline
from engine.store.transaction import Transaction

Cleanup: TypeAlias = Callable[[Transaction, list[Memory]], Awaitable[None]]
"""Removes or rebuilds what was derived from memories that the transaction has just erased."""

_Step: TypeAlias = Callable[[Transaction], Awaitable[tuple[int, bool]]]
"""One transaction of an erasure: how many named records it took, and whether more may remain."""

Eraser: TypeAlias = Callable[[list[str], Transaction], Awaitable[tuple[int, bool]]]
"""Erases records of one type by id. It is called again for as long as more may remain."""

logger = logging.getLogger(__name__)

EXPIRY_SECONDS = 1
_ERASED_WITH = [
    (cls, name) for cls in RECORD_CLASSES for name in erased_with(cls, Memory.id_prefix)
]


class Erasure:
    """Erases records with all that depends on them, one bounded transaction at a time."""

    def __init__(
        self,
        store: Store,
        jobs: Jobs,
        limits: Limits,
        *,
        cleanups: Sequence[Cleanup],
        erasers: Mapping[type[Record], Eraser],
    ) -> None:
        self._store = store
        self._jobs = jobs
        self._limits = limits
        self._background = Background()
        self.unfinished = UnfinishedErasures(store, limits.max_operation_seconds / 3)
        self._scopes = ScopeErasure(store, self.unfinished)
        self._cleanups = [self._repair_slots, _erase_dependants, *cleanups]
        self._erasers: dict[type[Record], Eraser] = {
            **{cls: partial(erase_records, cls) for cls in RECORD_CLASSES},
            Memory: self._erase_named,
            **erasers,
        }

    def start(self) -> None:
        self._background.repeat("Expiry", self._erase_all_expired, EXPIRY_SECONDS)
        self._scopes.start()

    async def stop(self) -> None:
        await self._scopes.stop()
        await self._background.stop()

    async def forget(self, rights: Rights, ids: Sequence[str]) -> Erased:
        rights.require(Role.WRITE)
        self._limits.check_batch("ids", ids)
        named: defaultdict[tuple[type[Record], str], list[str]] = defaultdict(list)
        # Derived types go first, or erasing their sources would remove them uncounted.
        for cls in reversed(RECORD_CLASSES):
            if of_type := [record_id for record_id in ids if class_of(record_id) is cls]:
                stages: list[Document] = [
                    {"$match": cls.by_ids(of_type)},
                    {"$project": {"scope": 1}},
                ]
                for found in await self._store.aggregate(cls.collection, stages):
                    if rights.can_read(found["scope"]):
                        named[cls, rights.check_owned(found["scope"])].append(found["_id"])
        erased = Erased()
        for (cls, scope), record_ids in named.items():
            erased.add(await self._run(scope, partial(self._erasers[cls], record_ids)))
        return erased

    async def forget_scope(
        self, rights: Rights, scope: Sequence[str], on_begun: OnBegun | None = None
    ) -> Erased:
        return await self._scopes.erase(scope_to_forget(rights, scope), on_begun)

    async def erase_matching(self, scope_set: ScopeSet, query: Document) -> Erased:
        erased = Erased()
        for scope in await self._scopes_with(scope_set, query):
            erased.add(await self._run(scope, partial(self._erase_memories, query)))
        return erased

    async def erase_expired(self, scope: str, query: Document) -> None:
        await self._run(scope, lambda tx: self._erase_memories(query | _expired(tx.now), tx))

    async def _erase_all_expired(self) -> None:
        everywhere = ScopeSet((ROOT,), descendants=True)
        for scope in await self._scopes_with(everywhere, _expired(clock.now())):
            try:
                await self.erase_expired(scope, {})
            except Exception as error:
                if is_outage(error):
                    raise
                logger.exception("Expiry failed in one scope, and goes on with the others")

    async def _scopes_with(self, scope_set: ScopeSet, query: Document) -> list[str]:
        stages = [{"$match": query | scope_set.query()}, {"$group": {"_id": "$scope"}}]
        found = await self._store.aggregate(Memory.collection, stages)
        return sorted(document["_id"] for document in found)

    async def _run(self, scope: str, step: _Step) -> Erased:
        async def step_and_release(transaction: Transaction) -> tuple[Erased, bool, str | None]:
            count, more = await step(transaction)
            emptied = not more and await transaction.release_if_empty()
            emptied_at = transaction.next_arrival("") if emptied else None
            return Erased.by([transaction], count), more, emptied_at

        total, more = Erased(), True
        while more:
            with without_waiting():
                erased, more, emptied_at = await self._store.write(scope, step_and_release)
            total.add(erased)
            if emptied_at is not None:
                await self._jobs.discard(scope, emptied_at)
        return total

    async def _erase_named(self, ids: list[str], transaction: Transaction) -> tuple[int, bool]:
        """Copies that were split off a memory go too, since callers know them by its id."""
        if await transaction.ids(Memory.collection, split_off := {"restates": {"$in": ids}}, 1):
            await self._erase_memories(split_off, transaction)
            return 0, True
        return await self._erase_memories({"_id": {"$in": ids}}, transaction)

    async def _erase_memories(self, query: Document, transaction: Transaction) -> tuple[int, bool]:
        ids, more = await next_memories(transaction, query)
        if not ids:
            return 0, False
        if await transaction.thin_segments(ids):
            return 0, True
        these = {"_id": {"$in": ids}}
        named = {"$and": [these, query, unexpired(transaction.now)]}
        count = len(await transaction.ids(Memory.collection, named))
        memories = await transaction.find(Memory, these, [("sort_key", 1)])
        await transaction.erase(memories)
        await transaction.delete(VECTORS, these)
        citing = {"source_ids": {"$in": ids}}
        await transaction.update(Memory.collection, citing, {"$pull": citing})
        for clean_up in self._cleanups:
            await clean_up(transaction, memories)
        return count, more

    async def _repair_slots(self, transaction: Transaction, erased: list[Memory]) -> None:
        changeset = Changeset(transaction, Memory)
        for slot in {memory.slot for memory in erased} - {None}:
            starts = [memory.valid_from for memory in erased if memory.slot == slot]
            (await Timeline.load(changeset, {"slot": slot}, starts)).update_ends()
        await changeset.save()
        # The relations that they state now last longer too.
        extended = [m.id for m in changeset.records if m.relation_ids and m != changeset.stored(m)]
        await self._jobs.enqueue(transaction, {JobKind.LINK: extended})


def scope_to_forget(rights: Rights, scope: Sequence[str]) -> str:
    if (target := rights.writable(scope)) == ROOT:
        raise BadInput("scope: the root cannot be forgotten; name a scope below it")
    return target


async def erase_records(
    cls: type[Record], ids: list[str], transaction: Transaction
) -> tuple[int, bool]:
    """The default eraser, for a type that nothing depends on."""
    records = await transaction.find(cls, cls.by_ids(ids))
    await transaction.erase(records)
    return len(records), False


async def _erase_dependants(transaction: Transaction, erased: list[Memory]) -> None:
    ids = {"$in": [memory.id for memory in erased]}
    for cls, name in _ERASED_WITH:
        await transaction.erase(await transaction.find(cls, {name: ids}))


def _expired(moment: datetime) -> Document:
    # The lower bound is what lets MongoDB use the partial index.
    return {"expires_at": {"$gte": clock.EARLIEST, "$lte": moment}}
