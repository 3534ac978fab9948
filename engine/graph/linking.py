"""Links memories to their extracted entities and relations, writing only what changed."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import combinations

from engine.graph.entity_resolution import EntityResolver
from engine.graph.maintenance import clean_up_links, relations_dated_by, update_validity
from engine.graph.relation_resolution import Claim, RelationResolver, ordered_ends
from engine.language.extraction import Extraction
from engine.language.names import name_key
from engine.records import Entity, Memory, Relation
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

MAX_PAIRED_MENTIONS = 5
"""Only a memory's first mentions are paired, which bounds `mentioned_with` at 10 a memory."""


async def link(transaction: Transaction, found: Sequence[tuple[Memory, Extraction]]) -> list[str]:
    """Store each memory's extraction. Returns other memories that now need linking again."""
    digests = {memory.id: _digest(memory, extraction) for memory, extraction in found}
    linked_before = [memory for memory, _ in found if memory.linked_as or memory.relation_ids]
    # Skip unchanged extractions: they must not restore an erased entity or an ended relation.
    found = [pair for pair in found if pair[0].linked_as != digests[pair[0].id]]
    entities, relations = Changeset(transaction, Entity), Changeset(transaction, Relation)
    entity_resolver, relation_resolver = EntityResolver(entities), RelationResolver(relations)
    await entity_resolver.load([mention for _, each in found for mention in each.mentions])
    # In time order, so that a timeline within the batch needs no repair.
    drafts = [
        (memory, *_resolve(entity_resolver, memory, extraction))
        for memory, extraction in sorted(found, key=lambda pair: (pair[0].start, pair[0].arrival))
    ]
    await relation_resolver.load([claim for _, _, claims in drafts for claim in claims])

    links, dropped = {}, []
    for memory, mentioned, claims in drafts:
        supported = {relation.id: relation for relation in map(relation_resolver.resolve, claims)}
        for entity_id in mentioned.keys() - memory.entity_ids:
            mentioned[entity_id].mention_count += 1
        for relation_id in supported.keys() - memory.relation_ids:
            supported[relation_id].weight += 1
        entity_ids, relation_ids = (
            list(mentioned),
            list(dict.fromkeys([*supported, *memory.cited_by])),
        )
        links[memory.id] = {
            "entity_ids": entity_ids,
            "relation_ids": relation_ids,
            "linked_as": digests[memory.id],
        }
        lost_entities = list({*memory.entity_ids} - {*entity_ids})
        lost_relations = list({*memory.relation_ids} - {*relation_ids})
        dropped.append(replace(memory, entity_ids=lost_entities, relation_ids=lost_relations))
    await transaction.set_fields(Memory.collection, links)
    stale = await relation_resolver.repair_sources()
    await entities.save()
    await relations.save()
    await clean_up_links(transaction, dropped)
    moved = [each for memory, _ in found for each in memory.relation_ids]
    await update_validity(
        transaction, [*moved, *await relations_dated_by(transaction, linked_before)]
    )
    return stale


def _resolve(
    entity_resolver: EntityResolver, memory: Memory, extraction: Extraction
) -> tuple[dict[str, Entity], list[Claim]]:
    mentioned = {entity.id: entity for entity in map(entity_resolver.resolve, extraction.mentions)}
    claims, end = [], memory.valid_to and max(memory.valid_to, memory.start)
    for statement in extraction.statements:
        subject, target = (
            entity_resolver.resolve(statement.subject),
            entity_resolver.resolve(statement.object),
        )
        if subject is not target:
            claims.append(
                Claim(
                    subject.id,
                    statement.predicate,
                    target.id,
                    statement.exclusive,
                    memory.start,
                    end,
                )
            )
    for one, other in combinations(list(mentioned)[:MAX_PAIRED_MENTIONS], 2):
        first, second = ordered_ends(one, MENTIONED_WITH, other)
        claims.append(Claim(first, MENTIONED_WITH, second, valid_from=memory.start))
    return mentioned, claims


def _digest(memory: Memory, extraction: Extraction) -> str:
    """Stored as `linked_as`. It hashes only built-in types, so that renames cannot change it."""
    names = [(name_key(mention.name), mention.type) for mention in extraction.mentions]
    statements = [
        (name_key(each.subject.name), each.predicate, name_key(each.object.name), each.exclusive)
        for each in extraction.statements
    ]
    return blake2b(
        repr((memory.start.isoformat(), names, statements)).encode(), digest_size=12
    ).hexdigest()
