"""Makes stored relations agree with their sources again, after some of those have changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import TypeAlias

from engine.core.clock import EARLIEST
from engine.graph.rebuilding import Group, rebuild
from engine.graph.sources import Source
from engine.graph.spans import Ended, ends
from engine.records import Document, Memory, Relation
from engine.records.claim import Claim, ClaimKind, with_claim
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset

_Key: TypeAlias = tuple[str, str]
"""A subject's id and a predicate."""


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
            groups.append(await self._load_exclusive(key, min(moments), max(moments)))
        if not (groups := [group for group in groups if group.relations]):
            return
        sources: defaultdict[str, list[Source]] = defaultdict(list)
        ids = [each.id for group in groups for each in group.relations]
        found = await Source.find(self._transaction, {"relation_ids": {"$in": ids}})
        for source in found:
            for relation_id in source.relation_ids:
                sources[relation_id].append(source)
        before = {source.id: {*source.relation_ids} for source in found}
        endings = await self._load_endings(groups, found)
        for group in groups:
            await rebuild(self._changeset, group, sources, endings[group.key])
        moved = {
            s.id: {"relation_ids": s.relation_ids}
            for s in found
            if {*s.relation_ids} != before[s.id]
        }
        await self._transaction.set_fields(Memory.collection, moved)

    async def _add_ended_relations(self) -> None:
        if not self._endings:
            return
        by_key: defaultdict[_Key, list[Ended]] = defaultdict(list)
        for ending in self._endings:
            by_key[_key_of(ending.claim)].append(ending)
        # Inclusive, to find those that a removed ending had ended.
        lasting = {"valid_to": {"$not": {"$lt": min(each.at for each in self._endings)}}}
        terms = await self._load_terms(lasting)
        objects = {each for _, each in terms} | {e.claim["object_id"] for e in self._endings}
        if objects := objects - {None}:
            await self._changeset.find(
                _within(by_key) | lasting | {"object_id": {"$in": [*objects]}}
            )
        if whole := [_key_of(e.claim) for e in self._endings if ends(e.claim, None, ())]:
            await self._changeset.find(_within(whole) | lasting)
        for relation in self._changeset.records:
            start, end = relation.valid_from or EARLIEST, relation.valid_to
            stated = terms.get((_key(relation), relation.object_id), ())
            if not relation.asserted and any(
                start <= ending.at <= (end or ending.at)
                and relation.object_id not in ending.spared
                and ends(ending.claim, relation.object_id, stated)
                for ending in by_key.get(_key(relation), ())
            ):
                self.add_relation(relation)

    async def _load_terms(self, lasting: Document) -> dict[tuple[_Key, str | None], set[str]]:
        """The terms of the statements that share one with an ending, by key and object."""
        terms: defaultdict[tuple[_Key, str | None], set[str]] = defaultdict(set)
        if not (endings := [each for each in self._endings if each.claim["terms"]]):
            return terms
        within = _within(_key_of(each.claim) for each in endings)
        # Usually there is nothing to end, as when an employer is stated again.
        spared: dict[str, frozenset[str | None]] = {}
        for each in endings:
            predicate = each.claim["predicate"]
            spared[predicate] = spared.get(predicate, each.spared) & each.spared
        kept = [{"predicate": name, "object_id": {"$in": [*ids]}} for name, ids in spared.items()]
        if await self._transaction.ids(Relation.collection, within | {"$nor": kept} | lasting, 1):
            wanted = {"terms": {"$in": list({t for each in endings for t in each.claim["terms"]})}}
            query = with_claim(ClaimKind.STATES, within | wanted)
            for source in await Source.find(self._transaction, query):
                for claim in source.claims:
                    terms[_key_of(claim), claim["object_id"]].update(claim["terms"])
        return terms

    async def _load_plain(self) -> list[Group]:
        if not self._objects:
            return []
        objects = {"object_id": {"$in": list(set[str]().union(*self._objects.values()))}}
        await self._changeset.find(_within(self._objects) | objects)
        groups = {key: Group(key, exclusive=False) for key in self._objects}
        for relation in self._changeset.records:
            is_extracted = not (relation.asserted or relation.exclusive)
            if is_extracted and relation.object_id in self._objects.get(_key(relation), ()):
                groups[_key(relation)].relations.append(relation)
        return list(groups.values())

    async def _load_exclusive(self, key: _Key, first: datetime, last: datetime) -> Group:
        """Those that start between two moments, and one more on either side."""
        members = {"subject_id": key[0], "predicate": key[1], "exclusive": True}
        earlier = await self._starts(members, {"$lt": first}, -1, 1)
        later = await self._starts(members, {"$gt": last}, 1, 2)
        first, last = next(iter(earlier), first), next(iter(later), last)
        await self._changeset.find(members | {"valid_from": {"$gte": first, "$lte": last}})
        relations = [
            each
            for each in self._changeset.records
            if each.exclusive and _key(each) == key and first <= (each.valid_from or first) <= last
        ]
        return Group(key, True, relations, first, later[1] if len(later) > 1 else None)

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

    async def _load_endings(
        self, groups: list[Group], sources: list[Source]
    ) -> defaultdict[_Key, list[Ended]]:
        """Those that share a term with a source, have none, or name one of the objects."""
        keys = {group.key for group in groups}
        terms = {t for s in sources for c in s.claims if _key_of(c) in keys for t in c["terms"]}
        objects = {"$in": list({each.object_id for group in groups for each in group.relations})}
        by_terms = with_claim(ClaimKind.ENDS, _within(keys) | {"terms": {"$in": [[], *terms]}})
        by_object = {
            "entity_ids": objects,
            "claims": {
                "$elemMatch": {"kind": ClaimKind.ENDS, "object_id": objects} | _within(keys)
            },
        }
        found = {
            source.id: source
            for query in (by_terms, by_object)
            for source in await Source.find(self._transaction, query)
        }
        endings: defaultdict[_Key, list[Ended]] = defaultdict(list)
        for ending in (each for source in found.values() for each in source.endings()):
            endings[_key_of(ending.claim)].append(ending)
        return endings


def _key_of(claim: Claim) -> _Key:
    return claim["subject_id"], claim["predicate"]


def _key(relation: Relation) -> _Key:
    return relation.subject_id, relation.predicate


def _within(keys: Iterable[_Key]) -> Document:
    subjects, predicates = zip(*keys, strict=True)
    return {"subject_id": {"$in": list({*subjects})}, "predicate": {"$in": list({*predicates})}}
