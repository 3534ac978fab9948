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
from engine.store.layout import RELINK_AFTER, SCOPES
from engine.store.store import Store
from engine.store.transaction import Transaction
from engine.transfer import kept_ids, line_types
from engine.transfer.batch import RestoreBatch, has_expired
from engine.transfer.conflicts import ConflictKeys, conflict_keys, refuse_conflicts, unique_keys
from engine.transfer.ids import IdMap
from engine.transfer.line_types import LINE_TYPES, LineType
from engine.transfer.plan import ImportPlan, LineEntry, ScopeLines
from engine.transfer.progress import RestoreProgress

BATCH_LINES = 200
BATCH_BYTES = 4 * 2**20
_RANKS = {line_type: rank for rank, line_type in enumerate(LINE_TYPES.values())}
_COUNTED = {line_types.ENTITY: "mention_count", line_types.RELATION: "weight"}


class LineOutcome(StrEnum):
    """What an import did with a line. The values are field names in its reports."""

    NEW = "new"
    ALREADY_STORED = "alreadyStored"
    SKIPPED = "skipped"
    """It has expired, or what it depends on is gone."""
    SETTINGS_LEFT_OUT = "settingsLeftOut"


@dataclass(eq=False)
class ScopeRestore:
    """Restores the lines of one scope, in transactions that each save the progress."""

    store: Store
    jobs: Jobs
    rights: Rights
    plan: ImportPlan
    scope_lines: ScopeLines
    number: int
    others: Mapping[str, "ScopeRestore"]
    """The restores of all the file's scopes."""
    ids: IdMap = field(default_factory=lambda: IdMap(None))
    awaits_vectors: list[str] = field(default_factory=list)
    """A memory of each batch that has jobs."""
    _stored: RestoreProgress | None = None
    _holds_originals: bool = False

    @property
    def digest(self) -> str:
        return self.scope_lines.digest.hexdigest()

    @property
    def has_begun(self) -> bool:
        return self._stored is not None or self._holds_originals

    async def prepare(self) -> None:
        """Find an earlier run's progress, or else refuse any conflict. It stores nothing."""
        scope = self.scope_lines.scope
        if await self.store[SCOPES].find_one({"scope": scope}, ["_id"]) is None:
            return
        self._stored = await self.store.write(scope, partial(RestoreProgress.read, self.digest))
        self._holds_originals = self._stored is None and await self._finds_originals()
        if self.has_begun:
            return
        for entries in _batches(self._live_records()):
            items = await asyncio.to_thread(self.plan.load, entries)
            await self.store.write(scope, partial(_refuse, conflict_keys, entries, items))

    async def run(self, *, keep_ids: bool) -> AsyncGenerator[Counter[LineOutcome]]:
        """Yields what became of the lines of each batch."""
        if self._holds_originals:
            yield Counter({LineOutcome.ALREADY_STORED: len(self.scope_lines.entries)})
            return
        keep_ids = keep_ids and not await kept_ids.are_used(self.store, self.number)
        fresh = RestoreProgress(None if keep_ids else secrets.token_bytes(16), clock.now())
        progress = self._stored or fresh
        self.ids = IdMap(progress.secret)
        yield Counter(
            {LineOutcome.ALREADY_STORED: min(progress.done, len(self.scope_lines.entries))}
        )

        def is_expired(entry: LineEntry) -> bool:
            return entry.line_type is line_types.MEMORY and has_expired(
                entry.expires_at, progress.began_at
            )

        # Expired memories are stored too, because erasing them updates what depends on them.
        # They come last, so that all of that is stored by then.
        entries = sorted(
            self.scope_lines.entries, key=lambda entry: (is_expired(entry), _RANKS[entry.line_type])
        )
        awaited = {entry.id for entry in entries[progress.done :] if entry.line_type.is_record}
        for expired, group in groupby(entries[progress.done :], is_expired):
            for batch in _batches(list(group)):
                progress = replace(progress, done=progress.done + len(batch))
                outcomes = await self._store_batch(batch, awaited, progress, expired=expired)
                if batch[0].line_type.is_record:
                    awaited.difference_update(entry.id for entry in batch)
                yield outcomes
        # Linking waits for the rest, or it would make a second episode beside one yet to come.
        unlinked = [entry for entry in entries if entry.needs_linking and not is_expired(entry)]
        for batch in _batches(unlinked[progress.done - len(entries) :]):
            progress = replace(progress, done=progress.done + len(batch))
            await self._queue_linking([self.ids.of(entry.id or "") for entry in batch], progress)

    async def _queue_linking(self, memory_ids: list[str], after: RestoreProgress) -> None:
        async def queue(transaction: Transaction) -> None:
            if await self._advance(transaction, after, may_be_emptied=True):
                await self.jobs.enqueue(transaction, {JobKind.LINK: memory_ids})

        await self.store.write(self.scope_lines.scope, queue)
        self._stored = after

    async def _advance(
        self, transaction: Transaction, after: RestoreProgress, *, may_be_emptied: bool
    ) -> bool:
        """Save the progress. False if the scope has been emptied since, as by expiry."""
        found = await RestoreProgress.read(self.digest, transaction)
        if found is None and self._stored is not None and may_be_emptied:
            return False
        if found != self._stored:
            raise Conflict(
                f"the scope {decode(transaction.scope)} was forgotten meanwhile, or another "
                "import of this file is under way"
            )
        if found is None and after.secret is None:
            await kept_ids.mark_used(transaction, self.number)
        await after.save(self.digest, transaction)
        if self.scope_lines.needs_relinking and after.done >= len(self.scope_lines.entries):
            await transaction.update(SCOPES, {}, {"$set": {RELINK_AFTER: ""}})
        return True

    async def _store_batch(
        self,
        entries: Sequence[LineEntry],
        awaited: set[str | None],
        after: RestoreProgress,
        *,
        expired: bool,
    ) -> Counter[LineOutcome]:
        line_type = entries[0].line_type
        loaded = await asyncio.to_thread(self.plan.load, entries)
        linked = {each for item in loaded for link in line_type.links for each in link.ids_in(item)}
        items = [self._adapted(line_type, each) for each in loaded]
        if line_type is line_types.SETTINGS and not self.rights.role.includes(Role.ADMIN):
            items = []
        elif line_type is line_types.WORKING_MEMORY:
            items = [each for each in items if each["levels"]]
        batch = RestoreBatch(line_type, items, {self.ids.of(each) for each in linked & awaited})

        async def store_batch(transaction: Transaction) -> list[Document]:
            if not await self._advance(transaction, after, may_be_emptied=expired):
                return []
            await _refuse(unique_keys, entries[: len(items)], items, transaction)
            stored = await batch.store(transaction, self.jobs)
            if not stored and after.done == len(self.scope_lines.entries):
                await transaction.release_if_empty()
            return stored

        stored = await self.store.write(self.scope_lines.scope, store_batch)
        self._stored = after
        if line_type is line_types.MEMORY and not expired:
            self.awaits_vectors.append(stored[-1]["_id"])
        new = 0 if expired else len(stored)
        rest = (
            LineOutcome.SETTINGS_LEFT_OUT
            if line_type is line_types.SETTINGS
            else LineOutcome.SKIPPED
        )
        return Counter({LineOutcome.NEW: new, rest: len(entries) - new})

    def _adapted(self, line_type: LineType, values: Document) -> Document:
        """With new ids and counts, and without links to what the file does not hold."""
        if line_type is line_types.WORKING_MEMORY:
            above = [
                self.others[each] for each in lineage(self.scope_lines.scope) if each in self.others
            ]
            levels = {
                holder.ids.of(memory_id): level
                for memory_id, level in values["levels"].items()
                for holder in above
                if memory_id in holder.scope_lines.records
            }
            return values | {"levels": levels}
        if line_type.is_record:
            for link in line_type.links:
                if link.is_list and link.name in values:
                    others = (each for each in values[link.name] if each != values["id"])
                    values[link.name] = [
                        each for each in others if each in self.scope_lines.records
                    ]
        if values.get("ended_by") not in self.scope_lines.records:
            values.pop("ended_by", None)
        if line_type in _COUNTED:
            values[_COUNTED[line_type]] = self.scope_lines.links[values["id"]]
        return self.ids.applied_to(line_type, values)

    def _live_records(self) -> list[LineEntry]:
        now = clock.now()
        live = [s for s in self.scope_lines.records.values() if not has_expired(s.expires_at, now)]
        return sorted(live, key=lambda entry: _RANKS[entry.line_type])

    async def _finds_originals(self) -> bool:
        """Whether this is the scope that was exported, and it still holds all those records."""
        records = self._live_records()
        for entries in _batches(records):
            query = {
                "scope": self.scope_lines.scope,
                "_id": {"$in": [entry.id for entry in entries]},
            }
            stages: list[Document] = [{"$match": query}, {"$project": {"_id": 1}}]
            if len(await self.store.aggregate(entries[0].line_type.collection, stages)) < len(
                entries
            ):
                return False
        return bool(records)


async def _refuse(
    keys_of: Callable[[LineType, Document], ConflictKeys],
    entries: Sequence[LineEntry],
    items: Sequence[Document],
    transaction: Transaction,
) -> None:
    keys = [
        (entry.line, *key)
        for entry, values in zip(entries, items, strict=True)
        for key in keys_of(entry.line_type, values)
    ]
    if keys:
        await refuse_conflicts(entries[0].line_type, keys, transaction)


def _batches(entries: Sequence[LineEntry]) -> Iterator[list[LineEntry]]:
    batch: list[LineEntry] = []
    size = 0
    for entry in entries:
        size += entry.size
        is_full = len(batch) == BATCH_LINES or size > BATCH_BYTES
        if batch and (is_full or entry.line_type is not batch[0].line_type):
            yield batch
            batch, size = [], entry.size
        batch.append(entry)
    if batch:
        yield batch
