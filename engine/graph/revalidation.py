"""Makes stored relations agree with their sources again, after some of those have changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import TypeAlias

from engine.core.clock import EARLIEST
from engine.graph.relation_resolution import Triple, new_relation
from engine.graph.sources import Source
from engine.graph.spans import Asserted, Ended, Span, Stated, ends, spans_of
from engine.records import Document, Memory, Relation
from engine.records.claim import ClaimKind, with_claim
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset

_Key: TypeAlias = tuple[str, str]
"""A subject's id and a predicate."""


@dataclass
class _Group:
    """The relations of one subject and predicate that a change can affect."""

    exclusive: bool
    relations: dict[str, Relation] = field(default_factory=dict)
    first: datetime = EARLIEST
    following: datetime | None = None
    """The start of the exclusive relation after these."""


class Revalidation:
    """Gathers what has changed, then ends, splits and joins the relations that it affects.

    It works on the changeset's copies, so that subscribers see each relation change once.
    """

    def __init__(self, changeset: Changeset[Relation]) -> None:
        self._changeset = changeset
        self._transaction = changeset.transaction
        self._objects: defaultdict[_Key, set[str]] = defaultdict(set)
        self._moments: defaultdict[_Key, list[datetime]] = defaultdict(list)
        self._endings: list[Ended] = []

    def add_relation(self, relation: Relation, moments: Iterable[datetime] = ()) -> None:
        """`moments` are those of a source that has changed."""
        for each in filter(None, (relation, self._changeset.stored(relation))):
            if each.exclusive:
                self._moments[_key(each)] += [each.valid_from or EARLIEST, *moments]
            elif each.predicate != MENTIONED_WITH:
                self._objects[_key(each)].add(each.object_id)

    def add_changed_relations(self) -> None:
        """Add the changeset's relations that are new, or whose valid time has changed."""
        for relation in self._changeset.records:
            stored = self._changeset.stored(relation)
            if stored is None or replace(stored, weight=relation.weight) != relation:
                self.add_relation(relation)

    def add_endings(self, source: Source) -> None:
        """Its endings are new, or no longer apply."""
        self._endings += source.endings()

    async def run(self) -> None:
        """The memories' links and claims must be stored by now. The caller saves the changeset."""
        await self._add_ended_relations()
        groups = await self._load_plain()
        for key, moments in self._moments.items():
            groups.append((key, await self._load_exclusive(key, min(moments), max(moments))))
        if not (groups := [(key, group) for key, group in groups if group.relations]):
            return
        sources: defaultdict[str, list[Source]] = defaultdict(list)
        ids = [each for _, group in groups for each in group.relations]
        found = await Source.find(self._transaction, {"relation_ids": {"$in": ids}})
        for source in found:
            for relation_id in source.relation_ids:
                sources[relation_id].append(source)
        before = {source.id: source.relation_ids for source in found}
        endings = await self._load_endings([key for key, _ in groups])
        for key, group in groups:
            await self._rebuild(key, group, sources, endings[key])
        moved = {
            s.id: {"relation_ids": s.relation_ids} for s in found if s.relation_ids != before[s.id]
        }
        await self._transaction.set_fields(Memory.collection, moved)

    async def _add_ended_relations(self) -> None:
        if not self._endings:
            return
        by_key: defaultdict[_Key, list[Ended]] = defaultdict(list)
        for ending in self._endings:
            by_key[ending.claim["subject_id"], ending.claim["predicate"]].append(ending)
        # Inclusive, to find those that a removed ending had ended.
        lasting = {"valid_to": {"$not": {"$lt": min(each.at for each in self._endings)}}}
        await self._changeset.find(_within(by_key) | lasting | {"asserted": False})
        relations = [r for r in self._changeset.records if _key(r) in by_key and not r.asserted]
        terms = await self._load_terms(relations)
        for relation in relations:
            start, end = relation.valid_from or EARLIEST, relation.valid_to
            if any(
                start <= ending.at <= (end or ending.at)
                and relation.object_id not in ending.spared
                and ends(
                    ending.claim, relation.object_id, terms[_key(relation), relation.object_id]
                )
                for ending in by_key[_key(relation)]
            ):
                self.add_relation(relation)

    async def _load_terms(
        self, relations: list[Relation]
    ) -> dict[tuple[_Key, str | None], set[str]]:
        """The terms of the statements that share one with an ending, by key and object."""
        terms: defaultdict[tuple[_Key, str | None], set[str]] = defaultdict(set)
        wanted = list({term for each in self._endings for term in each.claim["terms"]})
        if relations and wanted:
            query = with_claim(
                ClaimKind.STATES, _within(map(_key, relations)) | {"terms": {"$in": wanted}}
            )
            for source in await Source.find(self._transaction, query):
                for claim in source.claims:
                    key = claim["subject_id"], claim["predicate"]
                    terms[key, claim["object_id"]].update(claim["terms"])
        return terms

    async def _load_plain(self) -> list[tuple[_Key, _Group]]:
        if not self._objects:
            return []
        objects = {"object_id": {"$in": list(set[str]().union(*self._objects.values()))}}
        await self._changeset.find(_within(self._objects) | objects)
        groups = {key: _Group(exclusive=False) for key in self._objects}
        for relation in self._changeset.records:
            is_extracted = not (relation.asserted or relation.exclusive)
            if is_extracted and relation.object_id in self._objects.get(_key(relation), ()):
                groups[_key(relation)].relations[relation.id] = relation
        return list(groups.items())

    async def _load_exclusive(self, key: _Key, first: datetime, last: datetime) -> _Group:
        """Those that start between two moments, and one more on either side."""
        members = {"subject_id": key[0], "predicate": key[1], "exclusive": True}
        earlier = await self._starts(members, {"$lt": first}, -1, 1)
        later = await self._starts(members, {"$gt": last}, 1, 2)
        first, last = next(iter(earlier), first), next(iter(later), last)
        await self._changeset.find(members | {"valid_from": {"$gte": first, "$lte": last}})
        relations = {
            each.id: each
            for each in self._changeset.records
            if each.exclusive and _key(each) == key and first <= (each.valid_from or first) <= last
        }
        return _Group(True, relations, first, later[1] if len(later) > 1 else None)

    async def _starts(
        self, members: Document, bound: Document, order: int, count: int
    ) -> list[datetime]:
        """The nearest distinct starts beyond a bound."""
        query, sort = members | {"valid_from": bound}, [("valid_from", order)]
        found = await self._transaction.documents(
            Relation.collection, query, {"valid_from": 1}, sort, 1
        )
        starts: list[datetime] = [each["valid_from"] for each in found]
        if starts and count > 1:
            starts += await self._starts(members, {"$gt": starts[0]}, order, count - 1)
        return starts

    async def _load_endings(self, keys: list[_Key]) -> defaultdict[_Key, list[Ended]]:
        endings: defaultdict[_Key, list[Ended]] = defaultdict(list)
        for source in await Source.find(
            self._transaction, with_claim(ClaimKind.ENDS, _within(keys))
        ):
            for ending in source.endings():
                endings[ending.claim["subject_id"], ending.claim["predicate"]].append(ending)
        return endings

    async def _rebuild(
        self, key: _Key, group: _Group, sources: dict[str, list[Source]], endings: list[Ended]
    ) -> None:
        events: list[Stated | Ended | Asserted] = [e for e in endings if _is_within(group, e.at)]
        movable: dict[str, list[Source]] = {}
        for relation in group.relations.values():
            # A restore stores relations before their sources.
            is_fixed = relation.asserted or not sources[relation.id]
            movable[relation.id] = [s for s in sources[relation.id] if _can_move(s, relation)]
            if is_fixed and group.exclusive:
                arrival = min([relation.arrival, *(s.arrival for s in movable[relation.id])])
                events.append(Asserted(relation.valid_from or EARLIEST, arrival, relation))
            for source in movable[relation.id]:
                # A repeat may belong to a relation outside the group.
                events += [
                    each
                    for each in source.statements(relation)
                    if _is_within(group, each.at) or each.at == source.moments[0] == group.following
                ]
        spans = spans_of(events, exclusive=group.exclusive)

        by_id = {source.id: source for each in movable.values() for source in each}
        unused = {r.id: r for r in group.relations.values() if movable[r.id] and not r.asserted}
        holders = [
            span.asserted or self._relation_for(key, group, span, by_id, unused) for span in spans
        ]
        for relation_id, its_sources in movable.items():
            group.relations[relation_id].weight -= len(its_sources)
            for source in its_sources:
                source.relation_ids = [each for each in source.relation_ids if each != relation_id]
        for span, relation in zip(spans, holders, strict=True):
            _apply(span, relation, group.following)
            for source in (by_id[each] for each in span.source_ids):
                if relation.id not in source.relation_ids:
                    source.relation_ids = [*source.relation_ids, relation.id]
                    relation.weight += 1
        await self._changeset.erase(list(unused.values()))

    def _relation_for(
        self,
        key: _Key,
        group: _Group,
        span: Span,
        by_id: dict[str, Source],
        unused: dict[str, Relation],
    ) -> Relation:
        """The oldest relation of a span's sources that no earlier span has taken, or a new one."""
        linked = {each for source_id in span.source_ids for each in by_id[source_id].relation_ids}
        if held := [
            unused[i] for i in linked & unused.keys() if unused[i].object_id == span.object_id
        ]:
            return unused.pop(min(held, key=lambda r: (r.valid_from != span.start, r.arrival)).id)
        triple = Triple(*key, span.object_id, group.exclusive)
        return self._changeset.add(new_relation(self._transaction, triple))


def _apply(span: Span, relation: Relation, following: datetime | None) -> None:
    relation.valid_from, relation.stated_valid_to = span.start, span.stated_end
    if following is None or (span.end is not None and span.end <= following):
        relation.valid_to, relation.ended_by = span.end, span.ended_by
    else:
        relation.valid_to = following


def _can_move(source: Source, relation: Relation) -> bool:
    """A caller's citation stays, and so does a statement that a caller has overruled."""
    if not relation.asserted:
        return True
    start, end = source.moments[0], relation.stated_valid_to
    is_within = (relation.valid_from or start) <= start and (end is None or start < end)
    return is_within and relation.id not in source.cited_by


def _is_within(group: _Group, moment: datetime) -> bool:
    return group.first <= moment and (group.following is None or moment < group.following)


def _key(relation: Relation) -> _Key:
    return relation.subject_id, relation.predicate


def _within(keys: Iterable[_Key]) -> Document:
    subjects, predicates = zip(*keys, strict=True)
    return {"subject_id": {"$in": list({*subjects})}, "predicate": {"$in": list({*predicates})}}
