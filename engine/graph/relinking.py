"""Keeps a memory that is linked again from bringing back what a caller forgot or ended."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import compress, islice, product

from engine.graph.claims import digest
from engine.graph.entity_resolution import EntityResolver
from engine.language.extraction import Extraction, Mention, Statement
from engine.language.names import name_key, text_anchors
from engine.records import Entity, Memory, Relation
from engine.records.relation import MENTIONED_WITH
from engine.records.validity import RESTATEMENTS_KEPT
from engine.store.changeset import Changeset

MAX_GUESSES = 256


@dataclass
class EarlierLinks:
    """The entities and relations that some memories were linked to before."""

    entities: Changeset[Entity]
    relations: Changeset[Relation]
    resolver: EntityResolver
    ended: list[Relation]
    """Those that a caller ended, where a relink could state them again."""

    @staticmethod
    async def load(
        entities: Changeset[Entity],
        relations: Changeset[Relation],
        resolver: EntityResolver,
        memories: Sequence[Memory],
    ) -> "EarlierLinks":
        if ids := list({each for memory in memories for each in memory.relation_ids}):
            await relations.find({"_id": {"$in": ids}})
        ended = []
        if ids := list({e for m in memories if m.needs_relinking for e in m.entity_ids}):
            await entities.find({"_id": {"$in": ids}})
            by_a_caller = {"asserted": True, "stated_valid_to": {"$ne": None}}
            ended = await relations.find({"subject_id": {"$in": ids}} | by_a_caller)
        return EarlierLinks(entities, relations, resolver, ended)

    def binding(self, memory: Memory) -> list[Relation]:
        """The relations that take a memory's statement, whatever its time."""
        if not memory.needs_relinking:
            return []
        ended_since = [each for each in self.ended if memory.created_at <= each.updated_at]
        return [*self._relations_of(memory), *ended_since]

    def not_forgotten(
        self, memory: Memory, extraction: Extraction
    ) -> tuple[list[Mention], set[int] | None]:
        """The mentions that a relink may store, and the numbers of the claims unless it is all.

        Nothing records what was forgotten. But the links that are left either give the digest
        of the first extraction, or some are gone: then no name is added, nor a relation of names.
        """
        if self._is_intact(memory):
            return extraction.mentions, None
        ids = {m: entity.id for m in extraction.mentions if (entity := self.resolver.find(m))}
        linked = [m for m in extraction.mentions if ids.get(m) in memory.entity_ids]
        stated = {r.triple for r in self._relations_of(memory)}
        names = {name_key(n) for each in self._entities_of(memory) for n in each.names}
        lost_names = [m.name for m in extraction.mentions if m.is_name and m not in linked]
        lost_names += [n.name for n in extraction.namings if name_key(n.name) not in names]
        lost_statements = {
            number
            for number, each in enumerate(extraction.statements)
            if each.subject in linked and each.object in linked
            if (ids[each.subject], each.predicate, ids[each.object]) not in stated
        }
        # Otherwise what is gone may be a plain noun that a caller had made an entity.
        is_explained = _lost_only_names(memory, extraction, linked)
        lost_words = text_anchors(" ".join(lost_names))
        nouns = [
            m
            for m in extraction.mentions
            if is_explained and not m.is_name and lost_words.isdisjoint(text_anchors(m.name))
        ]
        allowed = [m for m in extraction.mentions if m.is_user or m in linked or m in nouns]
        before_namings = len(extraction.statements) + len(extraction.endings)
        namings = enumerate(extraction.namings, before_namings)
        numbers = {*range(before_namings)} - lost_statements
        numbers |= {number for number, each in namings if each.name not in lost_names}
        return allowed, numbers

    def _is_intact(self, memory: Memory) -> bool:
        """A mention was stored under any of its entity's names, with or without the type."""
        entities = self._entities_of(memory)
        spellings = [
            [Mention(name, kind) for name in each.names for kind in {None: 0, each.stated_type: 0}]
            for each in entities
        ]
        stated = [r for r in self._relations_of(memory) if r.predicate != MENTIONED_WITH]
        uncited = [each for each in stated if each.id not in memory.cited_by]
        for mentions in islice(product(*spellings), MAX_GUESSES):
            by_id = defaultdict(lambda: Mention(""), zip(memory.entity_ids, mentions, strict=False))
            for relations in (uncited, stated) if memory.cited_by else (stated,):
                statements = [
                    Statement(by_id[r.subject_id], r.predicate, by_id[r.object_id], r.exclusive)
                    for r in relations
                ]
                if digest(memory, Extraction(list(mentions), statements)) == memory.linked_as:
                    return True
        return False

    def _entities_of(self, memory: Memory) -> list[Entity]:
        return [*filter(None, map(self.entities.get, memory.entity_ids))]

    def _relations_of(self, memory: Memory) -> list[Relation]:
        return [*filter(None, map(self.relations.get, memory.relation_ids))]


def repeats_of(memory: Memory) -> list[datetime]:
    """Version 0.1.0 kept only the arrival of a fact's last repeat, which dates an undated one."""
    is_undated = memory.start == memory.created_at
    if memory.needs_relinking and memory.reinforced_at and is_undated and memory.slot is None:
        return sorted({*memory.restated_at, memory.reinforced_at})[-RESTATEMENTS_KEPT:]
    return memory.restated_at


def _lost_only_names(memory: Memory, extraction: Extraction, linked: list[Mention]) -> bool:
    """Whether today's names, with some of the statements between them, give the stored digest."""
    names = [m for m in extraction.mentions if m.is_name or (m in linked and not m.is_user)]
    between = [s for s in extraction.statements if s.subject in names and s.object in names]
    return any(
        digest(memory, Extraction(names, [*compress(between, chosen)])) == memory.linked_as
        for chosen in islice(product((True, False), repeat=len(between)), MAX_GUESSES)
    )
