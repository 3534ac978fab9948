"""Restores the lines of one scope, in transactions that each record how far it has come."""

import asyncio
import secrets
from collections import Counter
from collections.abc import AsyncGenerator, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from itertools import groupby

from engine.core import clock
from engine.core.errors import Conflict
from engine.core.rights import Rights, Role
from engine.core.scope import decode, lineage
from engine.jobs import JobKind, Jobs
from engine.records import Document
from engine.store.layout import SCOPES
from engine.store.store import Store
from engine.store.transaction import Transaction
from engine.transfer import kept_ids, shapes
from engine.transfer.batch import Batch, has_expired
from engine.transfer.clashes import Claims, all_claims, refuse_clashes, unique_claims
from engine.transfer.ids import LINKS, Ids
from engine.transfer.plan import Plan, Section, Step
from engine.transfer.progress import Progress
from engine.transfer.shapes import SHAPES, Shape

BATCH_LINES = 200
BATCH_BYTES = 4 * 2**20
_RANKS = {shape: rank for rank, shape in enumerate(SHAPES.values())}
_COUNTED = {shapes.ENTITY: "mention_count", shapes.RELATION: "weight"}


class Outcome(StrEnum):
    NEW = "new"
    ALREADY_STORED = "alreadyStored"
    SKIPPED = "skipped"
    """It has expired, or what it rested on is gone."""
    SETTINGS_LEFT_OUT = "settingsLeftOut"


@dataclass(eq=False)
class Restore:
    store: Store
    jobs: Jobs
    rights: Rights
    plan: Plan
    section: Section
    number: int
    others: Mapping[str, "Restore"]
    """The restores of all the file's sections, by scope."""
    ids: Ids = field(default_factory=lambda: Ids(None))
    awaits_vectors: list[str] = field(default_factory=list)
    """A memory of each batch that has jobs."""
    _stored: Progress | None = None
    _holds_originals: bool = False

    @property
    def digest(self) -> str:
        return self.section.digest.hexdigest()

    async def look_ahead(self) -> None:
        """Find an earlier run's progress, or else refuse what clashes. It stores nothing."""
        scope = self.section.scope
        if await self.store[SCOPES].find_one({"scope": scope}, ["_id"]) is None:
            return
        self._stored = await self.store.write(scope, partial(Progress.read, self.digest))
        self._holds_originals = self._stored is None and await self._finds_originals()
        if self._stored or self._holds_originals:
            return
        for steps in _batches(self._live_records()):
            items = await asyncio.to_thread(self.plan.load, steps)
            await self.store.write(scope, partial(_refuse, all_claims, steps, items))

    async def run(self, *, keep_ids: bool) -> AsyncGenerator[Counter[Outcome]]:
        """Yields what became of the lines of each batch."""
        if self._holds_originals:
            yield Counter({Outcome.ALREADY_STORED: len(self.section.steps)})
            return
        keep_ids = keep_ids and not await kept_ids.are_spent(self.store, self.number)
        fresh = Progress(None if keep_ids else secrets.token_bytes(16), clock.now())
        progress = self._stored or fresh
        self.ids = Ids(progress.secret)
        yield Counter({Outcome.ALREADY_STORED: min(progress.done, len(self.section.steps))})

        def has_gone(step: Step) -> bool:
            return step.shape is shapes.MEMORY and has_expired(step.expires_at, progress.began_at)

        # Expired memories are stored too, for erasing them is what mends all that they touch.
        # They come last, so that it is all there by then.
        steps = sorted(self.section.steps, key=lambda step: (has_gone(step), _RANKS[step.shape]))
        awaited = {step.id for step in steps[progress.done :] if step.shape.is_record}
        for expired, group in groupby(steps[progress.done :], has_gone):
            for batch in _batches(list(group)):
                progress = replace(progress, done=progress.done + len(batch))
                outcomes = await self._store_batch(batch, awaited, progress, expired=expired)
                if batch[0].shape.is_record:
                    awaited.difference_update(step.id for step in batch)
                yield outcomes
        # Linking waits for the rest, or it would make a second episode beside one yet to come.
        unlinked = [step for step in steps if step.needs_linking and not has_gone(step)]
        for batch in _batches(unlinked[progress.done - len(steps) :]):
            progress = replace(progress, done=progress.done + len(batch))
            await self._queue_linking([self.ids.of(step.id or "") for step in batch], progress)

    async def _queue_linking(self, memory_ids: list[str], after: Progress) -> None:
        async def queue(transaction: Transaction) -> None:
            if await self._advance(transaction, after, may_be_emptied=True):
                await self.jobs.enqueue(transaction, {JobKind.LINK: memory_ids})

        await self.store.write(self.section.scope, queue)
        self._stored = after

    async def _advance(
        self, transaction: Transaction, after: Progress, *, may_be_emptied: bool
    ) -> bool:
        """False if all that was restored has gone since, as by expiry, and so emptied the scope."""
        found = await Progress.read(self.digest, transaction)
        if found is None and self._stored is not None and may_be_emptied:
            return False
        if found != self._stored:
            raise Conflict(
                f"the scope {decode(transaction.scope)} was forgotten meanwhile, or another "
                "import of this file is under way"
            )
        if found is None and after.secret is None:
            await kept_ids.spend(transaction, self.number)
        await after.save(self.digest, transaction)
        return True

    async def _store_batch(
        self, steps: Sequence[Step], awaited: set[str | None], after: Progress, *, expired: bool
    ) -> Counter[Outcome]:
        shape = steps[0].shape
        loaded = await asyncio.to_thread(self.plan.load, steps)
        linked = {link for each in loaded for name in LINKS for link in each.get(name, ())}
        items = [self._adapted(shape, each) for each in loaded]
        if shape is shapes.SETTINGS and not self.rights.role.includes(Role.ADMIN):
            items = []
        elif shape is shapes.WORKING_MEMORY:
            items = [each for each in items if each["levels"]]
        batch = Batch(shape, items, {self.ids.of(each) for each in linked & awaited})

        async def store_batch(transaction: Transaction) -> list[Document]:
            if not await self._advance(transaction, after, may_be_emptied=expired):
                return []
            await _refuse(unique_claims, steps[: len(items)], items, transaction)
            stored = await batch.store(transaction, self.jobs)
            if not stored and after.done == len(self.section.steps):
                await transaction.release_if_empty()
            return stored

        stored = await self.store.write(self.section.scope, store_batch)
        self._stored = after
        if shape is shapes.MEMORY and not expired:
            self.awaits_vectors.append(stored[-1]["_id"])
        new = 0 if expired else len(stored)
        rest = Outcome.SETTINGS_LEFT_OUT if shape is shapes.SETTINGS else Outcome.SKIPPED
        return Counter({Outcome.NEW: new, rest: len(steps) - new})

    def _adapted(self, shape: Shape, values: Document) -> Document:
        """With true counts, with new ids, and without links to what the file does not hold."""
        if shape is shapes.WORKING_MEMORY:
            above = [
                self.others[each] for each in lineage(self.section.scope) if each in self.others
            ]
            levels = {
                holder.ids.of(memory_id): level
                for memory_id, level in values["levels"].items()
                for holder in above
                if memory_id in holder.section.records
            }
            return values | {"levels": levels}
        if shape.is_record:
            for name in LINKS & values.keys():
                others = (each for each in values[name] if each != values["id"])
                values[name] = [each for each in others if each in self.section.records]
        if shape in _COUNTED:
            values[_COUNTED[shape]] = self.section.links[values["id"]]
        return self.ids.applied_to(values)

    def _live_records(self) -> list[Step]:
        now = clock.now()
        live = [s for s in self.section.records.values() if not has_expired(s.expires_at, now)]
        return sorted(live, key=lambda step: _RANKS[step.shape])

    async def _finds_originals(self) -> bool:
        """Whether this is the very scope that was exported, with all of those records still."""
        records = self._live_records()
        for steps in _batches(records):
            query = {"scope": self.section.scope, "_id": {"$in": [step.id for step in steps]}}
            stages: list[Document] = [{"$match": query}, {"$project": {"_id": 1}}]
            if len(await self.store.aggregate(steps[0].shape.collection, stages)) < len(steps):
                return False
        return bool(records)


async def _refuse(
    claims_of: Callable[[Shape, Document], Claims],
    steps: Sequence[Step],
    items: Sequence[Document],
    transaction: Transaction,
) -> None:
    claims = [
        (step.line, *claim)
        for step, values in zip(steps, items, strict=True)
        for claim in claims_of(step.shape, values)
    ]
    if claims:
        await refuse_clashes(steps[0].shape, claims, transaction)


def _batches(steps: Sequence[Step]) -> Iterator[list[Step]]:
    batch: list[Step] = []
    size = 0
    for step in steps:
        size += step.size
        is_full = len(batch) == BATCH_LINES or size > BATCH_BYTES
        if batch and (is_full or step.shape is not batch[0].shape):
            yield batch
            batch, size = [], step.size
        batch.append(step)
    if batch:
        yield batch
