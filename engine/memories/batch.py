"""Turns the drafts of `remember` calls into new memories, new revisions and reinforcements."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from engine.core.clock import sortable
from engine.core.errors import BadInput, Conflict
from engine.core.local_time import borrowed_offset, offset_of
from engine.memories.calls import RememberCall
from engine.memories.drafts import MemoryDraft
from engine.memories.receipts import receipts_for
from engine.records import Memory, new_id
from engine.records.memory import DEFAULT_CONFIDENCE, DEFAULT_IMPORTANCE, unexpired
from engine.records.validity import check_validity
from engine.store.changeset import Changeset
from engine.store.timeline import Timeline

RECEIPTS_KEPT = 16


class KeysHeldByExpired(Exception):
    """Memories that have expired, but are not yet erased, hold keys that the batch needs."""

    def __init__(self, ids: list[str]) -> None:
        self.ids = ids


class CallsOverlap(Exception):
    """Two calls came to one memory, so each needs a transaction of its own."""


class MemoryBatch:
    """Applies drafts within one transaction, resolving keys, repeats and slots."""

    def __init__(self, changeset: Changeset[Memory], retention: timedelta | None) -> None:
        self.changeset = changeset
        self._transaction = changeset.transaction
        self._now = changeset.transaction.now
        self._retention = retention
        self._by_key: dict[str | None, Memory] = {}
        self._by_fingerprint: defaultdict[str | None, list[Memory]] = defaultdict(list)
        self._slots: dict[str, Timeline[Memory]] = {}

    async def apply(self, drafts: Sequence[MemoryDraft]) -> list[Memory]:
        """The resulting memory for each draft. The caller saves the changeset."""
        return (await self.apply_each([RememberCall(drafts)]))[0]

    async def apply_each(self, calls: Sequence[RememberCall]) -> list[list[Memory]]:
        """Like `apply` for each call in turn, with one set of reads."""
        receipts = [
            [] if call.idempotency_key is None else receipts_for(call.idempotency_key, call.drafts)
            for call in calls
        ]
        results = await self._stored_earlier(receipts)
        fresh = {number: calls[number].drafts for number, found in enumerate(results) if not found}
        for drafts in fresh.values():
            for position, draft in enumerate(drafts):
                name = f"memories[{position}].sourceIds"
                await self._transaction.require_memories(name, draft.source_ids)
        await self._load_keyed([draft for drafts in fresh.values() for draft in drafts])
        built = {
            number: [self._build(f"memories[{n}]", draft) for n, draft in enumerate(drafts)]
            for number, drafts in fresh.items()
        }
        all_built = [memory for memories in built.values() for memory in memories]
        await self._load_duplicates(all_built)
        await self._load_slots(all_built)
        for number, memories in built.items():
            results[number] = [self._add(memory) for memory in memories]
            if receipts[number]:
                _add_receipts(results[number], receipts[number])
        ids = [{memory.id for memory in memories} for memories in results]
        if sum(map(len, ids)) > len(set[str]().union(*ids)):
            raise CallsOverlap
        return results

    async def _stored_earlier(self, receipts: list[list[str]]) -> list[list[Memory]]:
        """For each call's receipts, what an earlier try of it stored."""
        wanted = [receipt for each in receipts for receipt in each]
        earlier = await self.changeset.find({"receipts": {"$in": wanted}}) if wanted else []
        holders = {receipt: memory for memory in earlier for receipt in memory.receipts}
        return [[holders[receipt] for receipt in each if receipt in holders] for each in receipts]

    async def _load_keyed(self, drafts: Sequence[MemoryDraft]) -> None:
        if keys := [draft.key for draft in drafts if draft.key is not None]:
            self._by_key = {m.key: m for m in await self.changeset.find({"key": {"$in": keys}})}
        if expired := [each.id for each in self._by_key.values() if each.is_expired(self._now)]:
            raise KeysHeldByExpired(expired)

    async def _load_duplicates(self, built: list[Memory]) -> None:
        wanted = {m.fingerprint for m in built if m.key is None and m.slot is None} - {None}
        if wanted:
            query = {"fingerprint": {"$in": list(wanted)}} | unexpired(self._now)
            found = await self.changeset.find(query)
            for memory in sorted(found, key=lambda memory: memory.arrival):
                self._by_fingerprint[memory.fingerprint].append(memory)

    async def _load_slots(self, built: list[Memory]) -> None:
        moments: defaultdict[str, list[datetime | None]] = defaultdict(list)
        for memory in built:
            if memory.slot is not None:
                held = self._by_key.get(memory.key, memory)
                moments[memory.slot] += [memory.valid_from, held.valid_from, *held.restated_at]
        for slot, starts in moments.items():
            self._slots[slot] = await Timeline.load(self.changeset, {"slot": slot}, starts)

    def _build(self, name: str, draft: MemoryDraft) -> Memory:
        """The memory that a draft describes, with omitted times taken from its key's holder."""
        stored = self._by_key.get(draft.key)
        if stored is None:
            memory_id = new_id(Memory.id_prefix)
            arrival = self._transaction.next_arrival(memory_id)
            occurred_at = draft.occurred_at or self._now
            valid_from = draft.valid_from or (occurred_at if draft.slot else None)
            valid_to = draft.valid_to
            expires_at = draft.expires_at or (self._retention and self._now + self._retention)
        else:
            _check_same_identity(name, draft, stored)
            memory_id, arrival = stored.id, stored.arrival
            occurred_at = draft.occurred_at or stored.occurred_at
            valid_from = draft.valid_from or stored.valid_from
            valid_to = draft.valid_to or stored.stated_valid_to
            expires_at = draft.expires_at or stored.expires_at
        check_validity(f"{name}.validTo", valid_from, valid_to)
        if memory_id in (draft.source_ids or ()):
            raise BadInput(f"{name}.sourceIds: a memory cannot be its own source")
        return Memory(
            id=memory_id,
            scope=self._transaction.scope,
            created_at=self._now,
            updated_at=self._now,
            sort_key=sortable(occurred_at) + arrival,
            arrival=arrival,
            kind=draft.resolved_kind,
            text=draft.text,
            key=draft.key,
            slot=draft.slot,
            session=draft.session,
            speaker=draft.speaker,
            role=draft.role,
            tags=list(dict.fromkeys(draft.tags or ())),
            metadata=draft.metadata or {},
            importance=DEFAULT_IMPORTANCE if draft.importance is None else draft.importance,
            confidence=DEFAULT_CONFIDENCE if draft.confidence is None else draft.confidence,
            occurred_at=occurred_at,
            utc_offset=_utc_offset(draft, stored),
            valid_from=valid_from,
            stated_valid_to=valid_to,
            valid_to=valid_to,
            expires_at=expires_at or None,
            source_ids=list(dict.fromkeys(draft.source_ids or ())),
            independent=not draft.source_ids,
            fragile=draft.fragile,
        )

    def _add(self, memory: Memory) -> Memory:
        if (duplicate := self._duplicate_of(memory)) is not None:
            duplicate.absorb(memory, self._now)
            return duplicate
        if (stored := self._by_key.get(memory.key)) is not None:
            stored.reword(memory.text)
            for name in _REWRITTEN:
                setattr(stored, name, getattr(memory, name))
            memory = stored
        else:
            self.changeset.add(memory)
        if memory.slot is not None:
            self._slots[memory.slot].put(memory)
            for original, copy in self._slots[memory.slot].revive(self._transaction):
                self.changeset.add(_restatement(original, copy))
        else:
            self._by_fingerprint[memory.fingerprint].append(memory)
        return memory

    def _duplicate_of(self, memory: Memory) -> Memory | None:
        if memory.key is not None or (fingerprint := memory.fingerprint) is None:
            return None
        if memory.slot is not None and memory.valid_from is not None:
            duplicate = self._slots[memory.slot].valid_at(memory.valid_from)
        else:
            # An earlier draft may have reworded one.
            same = (m for m in self._by_fingerprint[fingerprint] if m.fingerprint == fingerprint)
            duplicate = next((each for each in same if not _is_true_again(memory, each)), None)
        if (
            duplicate is None
            or duplicate.fingerprint != fingerprint
            or duplicate.is_expired(self._now)
        ):
            return None
        return duplicate


def _utc_offset(draft: MemoryDraft, stored: Memory | None) -> int | None:
    """An offset alone makes no revision: programs send one instant in several spellings."""
    given = offset_of(draft.occurred_at)
    if stored is None or draft.occurred_at not in (None, stored.occurred_at):
        return given
    return given if given and draft.text != stored.full_text else stored.utc_offset


def _add_receipts(memories: list[Memory], receipts: list[str]) -> None:
    # Trim first: one memory may stand for several drafts, and needs all their receipts.
    for memory in memories:
        memory.receipts = memory.receipts[-RECEIPTS_KEPT:]
    for memory, receipt in zip(memories, receipts, strict=True):
        memory.receipts = [*memory.receipts, receipt]


def _is_true_again(memory: Memory, earlier: Memory) -> bool:
    """Whether it was stated again after the earlier one had ended."""
    ended = earlier.valid_to is not None and earlier.valid_to <= memory.start
    return ended and memory.valid_to != earlier.valid_to


def _restatement(original: Memory, copy: Memory) -> Memory:
    copy.key, copy.occurred_at = None, copy.start
    if copy.occurred_at != original.occurred_at:
        copy.utc_offset = borrowed_offset(copy.occurred_at, original.utc_offset)
    copy.sort_key = sortable(copy.occurred_at) + copy.arrival
    copy.restates = original.restates or original.id
    copy.entity_ids, copy.relation_ids, copy.cited_by, copy.claims = [], [], [], []
    copy.linked_as = copy.placed_at = copy.episode_id = None
    copy.conflict_ids, copy.receipts, copy.novelty = [], [], None
    copy.reinforcements = len(copy.restated_at)
    return copy


_REWRITTEN = (
    *("speaker", "role", "tags", "metadata", "importance", "confidence"),
    *("occurred_at", "utc_offset", "sort_key"),
    *("valid_from", "stated_valid_to", "valid_to", "expires_at"),
    *("source_ids", "independent", "fragile"),
)


def _check_same_identity(name: str, draft: MemoryDraft, stored: Memory) -> None:
    given = {"kind": draft.resolved_kind, "slot": draft.slot, "session": draft.session}
    for field, value in given.items():
        if value != (held := getattr(stored, field)):
            raise Conflict(
                f"{name}.{field}: the key {stored.key!r} is stored with {field} {held or 'null'}, "
                f"which cannot change to {value or 'null'}; forget it first, or use another key"
            )
