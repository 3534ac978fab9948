"""Matches each claim to an existing relation, or creates one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.records import Memory, Relation, new_id
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.timeline import Timeline


@dataclass(frozen=True, slots=True)
class Claim:
    """A subject, predicate and object with a valid time, not yet matched to a stored relation."""

    subject_id: str
    predicate: str
    object_id: str
    exclusive: bool = False
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    asserted: bool = False
    """From a caller, rather than found in a memory."""


def ordered_ends(subject_id: str, predicate: str, object_id: str) -> tuple[str, str]:
    """`mentioned_with` has no direction, so its ends are stored in sorted order."""
    swap = predicate == MENTIONED_WITH and object_id < subject_id
    return (object_id, subject_id) if swap else (subject_id, object_id)


class RelationResolver:
    """Resolves a batch of claims to relations inside a transaction. Call `load` first."""

    def __init__(self, changeset: Changeset[Relation]) -> None:
        self._changeset = changeset
        self._transaction = changeset.transaction
        self._by_triple: defaultdict[tuple[str, str, str], list[Relation]] = defaultdict(list)
        self._timelines: dict[tuple[str, str], Timeline[Relation]] = {}
        self.interrupted: dict[str, datetime] = {}
        """The ids and new end times of stored relations that a new exclusive one cut short."""
        self.revived: list[tuple[Relation, Relation]] = []

    async def load(self, claims: Sequence[Claim]) -> None:
        if plain := [claim for claim in claims if not claim.exclusive]:
            between = {
                "subject_id": {"$in": list({claim.subject_id for claim in plain})},
                "object_id": {"$in": list({claim.object_id for claim in plain})},
            }
            for relation in sorted(await self._changeset.find(between), key=lambda r: r.arrival):
                self._by_triple[_triple(relation)].append(relation)
        moments: defaultdict[tuple[str, str], list[datetime | None]] = defaultdict(list)
        for claim in claims:
            if claim.exclusive:
                moments[claim.subject_id, claim.predicate].append(claim.valid_from)
        for (subject_id, predicate), starts in moments.items():
            members = {"subject_id": subject_id, "predicate": predicate, "exclusive": True}
            timeline = await Timeline.load(self._changeset, members, starts)
            self._timelines[subject_id, predicate] = timeline

    def resolve(self, claim: Claim) -> Relation:
        relation = self._resolve_exclusive(claim) if claim.exclusive else self._resolve_plain(claim)
        relation.asserted = relation.asserted or claim.asserted
        return relation

    def _resolve_plain(self, claim: Claim) -> Relation:
        candidates = self._by_triple[_triple(claim)]
        relation = next((each for each in candidates if self._repeats(claim, each)), None)
        if relation is None:
            candidates.append(relation := self._create(claim))
        elif not (claim.asserted or relation.asserted or relation.exclusive):
            relation.valid_from = min(filter(None, (relation.valid_from, claim.valid_from)))
            _extend_validity(relation, claim)
        return relation

    def _repeats(self, claim: Claim, relation: Relation) -> bool:
        if claim.asserted and (claim.valid_from or claim.valid_to):
            return (claim.valid_from, claim.valid_to) == (
                relation.valid_from,
                relation.stated_valid_to,
            )
        moment = claim.valid_from or self._transaction.now
        if claim.asserted or relation.exclusive:
            return relation.is_valid_at(moment)
        ends_before = (
            claim.valid_to and relation.valid_from and claim.valid_to < relation.valid_from
        )
        return not ends_before and (relation.valid_to is None or moment < relation.valid_to)

    def _resolve_exclusive(self, claim: Claim) -> Relation:
        assert claim.valid_from is not None
        timeline = self._timelines[claim.subject_id, claim.predicate]
        current = timeline.valid_at(claim.valid_from)
        other_end = claim.asserted and claim.valid_to not in (
            None,
            current and current.stated_valid_to,
        )
        if current is None or current.object_id != claim.object_id or other_end:
            self.insert(relation := self._create(claim))
            return relation
        if claim.asserted:
            current.restate(claim.valid_from)
        elif not current.asserted:
            _extend_validity(current, claim)
            timeline.put(current)
        return current

    def current_relation(self, claim: Claim) -> Relation | None:
        """The exclusive relation that is valid when a claim begins."""
        assert claim.valid_from is not None
        return self._timelines[claim.subject_id, claim.predicate].valid_at(claim.valid_from)

    def insert(self, relation: Relation) -> None:
        """Insert an exclusive relation into its timeline, which must be loaded."""
        assert relation.valid_from is not None
        timeline = self._timelines[relation.subject_id, relation.predicate]
        previous = timeline.valid_at(relation.valid_from)
        timeline.put(relation)
        for each in filter(None, (previous, relation)):
            if each.valid_to is not None and self._changeset.stored(each):
                self.interrupted[each.id] = each.valid_to
        for original, copy in timeline.revive(self._transaction):
            copy.sort_key, copy.weight = copy.arrival, 0
            self.revived.append((original, self._changeset.add(copy)))

    def _create(self, claim: Claim) -> Relation:
        relation_id = new_id(Relation.id_prefix)
        arrival = self._transaction.next_arrival(relation_id)
        relation = Relation(
            id=relation_id,
            scope=self._transaction.scope,
            created_at=self._transaction.now,
            updated_at=self._transaction.now,
            sort_key=arrival,
            arrival=arrival,
            subject_id=claim.subject_id,
            predicate=claim.predicate,
            object_id=claim.object_id,
            exclusive=claim.exclusive,
            valid_from=claim.valid_from,
            stated_valid_to=claim.valid_to,
            valid_to=claim.valid_to,
        )
        return self._changeset.add(relation)

    async def repair_sources(self) -> list[str]:
        """Copy each original's cited sources to the relation that was revived from it.

        Returns the memories to link again: those that state an interrupted relation after its end.
        """
        for original, copy in self.revived:
            citing = {"relation_ids": original.id, "cited_by": original.id}
            also = {"$addToSet": {"relation_ids": copy.id, "cited_by": copy.id}}
            await self._transaction.update(Memory.collection, citing, also)
            copy.weight = len(
                await self._transaction.ids(Memory.collection, {"relation_ids": copy.id})
            )
        stale: list[str] = []
        for relation_id, end in self.interrupted.items():
            later = {"relation_ids": relation_id, "$expr": {"$gt": [MEMORY_START, end]}}
            stale += await self._transaction.ids(Memory.collection, later)
        if stale:
            unlinked = {"$set": {"linked_as": None}}
            await self._transaction.update(Memory.collection, {"_id": {"$in": stale}}, unlinked)
        return stale


MEMORY_START = {"$ifNull": ["$valid_from", "$occurred_at"]}


def _extend_validity(relation: Relation, claim: Claim) -> None:
    """An extracted relation lasts for as long as any of its sources is valid."""
    if relation.stated_valid_to is not None:
        end = claim.valid_to and max(claim.valid_to, relation.stated_valid_to)
        relation.stated_valid_to = relation.valid_to = end


def _triple(item: Claim | Relation) -> tuple[str, str, str]:
    return item.subject_id, item.predicate, item.object_id
