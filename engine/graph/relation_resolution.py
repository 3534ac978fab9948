"""Matches each triple to an existing relation, or creates one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.records import Memory, Relation, new_id
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.timeline import Timeline
from engine.store.transaction import Transaction


@dataclass(frozen=True, slots=True)
class Triple:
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


def new_relation(transaction: Transaction, triple: Triple) -> Relation:
    relation_id = new_id(Relation.id_prefix)
    arrival = transaction.next_arrival(relation_id)
    return Relation(
        id=relation_id,
        scope=transaction.scope,
        created_at=transaction.now,
        updated_at=transaction.now,
        sort_key=arrival,
        arrival=arrival,
        subject_id=triple.subject_id,
        predicate=triple.predicate,
        object_id=triple.object_id,
        exclusive=triple.exclusive,
        valid_from=triple.valid_from,
        stated_valid_to=triple.valid_to,
        valid_to=triple.valid_to,
    )


class RelationResolver:
    """Resolves a batch of triples to relations inside a transaction. Call `load` first."""

    def __init__(self, changeset: Changeset[Relation]) -> None:
        self._changeset = changeset
        self._transaction = changeset.transaction
        self._by_key: defaultdict[tuple[str, str, str], list[Relation]] = defaultdict(list)
        self._timelines: dict[tuple[str, str], Timeline[Relation]] = {}
        self.revived: list[tuple[Relation, Relation]] = []

    async def load(self, triples: Sequence[Triple]) -> None:
        if plain := [triple for triple in triples if not triple.exclusive]:
            between = {
                "subject_id": {"$in": list({triple.subject_id for triple in plain})},
                "object_id": {"$in": list({triple.object_id for triple in plain})},
            }
            for relation in sorted(await self._changeset.find(between), key=lambda r: r.arrival):
                self._by_key[_key(relation)].append(relation)
        moments: defaultdict[tuple[str, str], list[datetime | None]] = defaultdict(list)
        for triple in triples:
            if triple.exclusive:
                moments[triple.subject_id, triple.predicate].append(triple.valid_from)
        for (subject_id, predicate), starts in moments.items():
            members = {"subject_id": subject_id, "predicate": predicate, "exclusive": True}
            timeline = await Timeline.load(self._changeset, members, starts)
            self._timelines[subject_id, predicate] = timeline

    def resolve(self, triple: Triple) -> Relation:
        relation = (
            self._resolve_exclusive(triple) if triple.exclusive else self._resolve_plain(triple)
        )
        relation.asserted = relation.asserted or triple.asserted
        return relation

    def _resolve_plain(self, triple: Triple) -> Relation:
        candidates = self._by_key[_key(triple)]
        relation = next((each for each in candidates if self._repeats(triple, each)), None)
        if relation is None:
            candidates.append(relation := self._create(triple))
        elif not (triple.asserted or relation.asserted or relation.exclusive):
            relation.valid_from = min(filter(None, (relation.valid_from, triple.valid_from)))
            _extend_validity(relation, triple)
        return relation

    def _repeats(self, triple: Triple, relation: Relation) -> bool:
        if triple.asserted and (triple.valid_from or triple.valid_to):
            return (triple.valid_from, triple.valid_to) == (
                relation.valid_from,
                relation.stated_valid_to,
            )
        moment = triple.valid_from or self._transaction.now
        if triple.asserted or relation.exclusive:
            return relation.is_valid_at(moment)
        ends_before = (
            triple.valid_to and relation.valid_from and triple.valid_to < relation.valid_from
        )
        return not ends_before and (relation.valid_to is None or moment < relation.valid_to)

    def _resolve_exclusive(self, triple: Triple) -> Relation:
        assert triple.valid_from is not None
        timeline = self._timelines[triple.subject_id, triple.predicate]
        current = timeline.valid_at(triple.valid_from)
        other_end = triple.asserted and triple.valid_to not in (
            None,
            current and current.stated_valid_to,
        )
        if current is None or current.object_id != triple.object_id or other_end:
            self.insert(relation := self._create(triple))
            return relation
        if triple.asserted:
            current.restate(triple.valid_from)
        elif not current.asserted:
            _extend_validity(current, triple)
            timeline.put(current)
        return current

    def current_relation(self, triple: Triple) -> Relation | None:
        """The exclusive relation that is valid when a triple begins."""
        assert triple.valid_from is not None
        return self._timelines[triple.subject_id, triple.predicate].valid_at(triple.valid_from)

    def insert(self, relation: Relation) -> None:
        """Insert an exclusive relation into its timeline, which must be loaded."""
        assert relation.valid_from is not None
        timeline = self._timelines[relation.subject_id, relation.predicate]
        timeline.put(relation)
        for original, copy in timeline.revive(self._transaction):
            copy.sort_key, copy.weight = copy.arrival, 0
            self.revived.append((original, self._changeset.add(copy)))

    def _create(self, triple: Triple) -> Relation:
        return self._changeset.add(new_relation(self._transaction, triple))

    async def cite_for_revived(self) -> None:
        """Copy each original's cited sources to the relation that was revived from it."""
        for original, copy in self.revived:
            citing = {"relation_ids": original.id, "cited_by": original.id}
            also = {"$addToSet": {"relation_ids": copy.id, "cited_by": copy.id}}
            await self._transaction.update(Memory.collection, citing, also)
            copy.weight = len(
                await self._transaction.ids(Memory.collection, {"relation_ids": copy.id})
            )


def _extend_validity(relation: Relation, triple: Triple) -> None:
    """An extracted relation lasts for as long as any of its sources is valid."""
    if relation.stated_valid_to is not None:
        end = triple.valid_to and max(triple.valid_to, relation.stated_valid_to)
        relation.stated_valid_to = relation.valid_to = end


def _key(item: Triple | Relation) -> tuple[str, str, str]:
    return item.subject_id, item.predicate, item.object_id
