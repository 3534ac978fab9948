"""Stores what was found in memories, as the difference from what they were linked to before."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from engine.extraction import Extraction
from engine.graph.claims import Claim, Claims, ordered_ends
from engine.graph.naming import Directory
from engine.graph.support import release_links
from engine.records import Entity, Memory, Relation
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

PAIRED_MENTIONS = 5
"""Only a memory's first mentions are paired, which bounds `mentioned_with` at 10 a memory."""


async def link(transaction: Transaction, found: Sequence[tuple[Memory, Extraction]]) -> list[str]:
    """Returns other memories whose links this has made stale."""
    entities, relations = Changeset(transaction, Entity), Changeset(transaction, Relation)
    directory, claims = Directory(entities), Claims(relations)
    await directory.load([mention for _, each in found for mention in each.mentions])
    # In order of time, so that a succession within the batch needs no mending.
    drafts = [
        (memory, *_resolve(directory, memory, extraction))
        for memory, extraction in sorted(found, key=lambda pair: (pair[0].start, pair[0].arrival))
    ]
    await claims.load([claim for _, _, stated in drafts for claim in stated])

    links, dropped = {}, []
    for memory, mentioned, stated in drafts:
        supported = {relation.id: relation for relation in map(claims.resolve, stated)}
        for entity_id in mentioned.keys() - memory.entity_ids:
            mentioned[entity_id].mention_count += 1
        for relation_id in supported.keys() - memory.relation_ids:
            supported[relation_id].weight += 1
        entity_ids, relation_ids = (
            list(mentioned),
            list(dict.fromkeys([*supported, *memory.cited_by])),
        )
        if (entity_ids, relation_ids) != (memory.entity_ids, memory.relation_ids):
            links[memory.id] = {"entity_ids": entity_ids, "relation_ids": relation_ids}
            dropped.append(
                replace(
                    memory,
                    entity_ids=list({*memory.entity_ids} - {*entity_ids}),
                    relation_ids=list({*memory.relation_ids} - {*relation_ids}),
                )
            )
    await transaction.set_fields(Memory.collection, links)
    stale = await claims.mend_sources()
    await entities.save()
    await relations.save()
    await release_links(transaction, dropped)
    return stale


def _resolve(
    directory: Directory, memory: Memory, extraction: Extraction
) -> tuple[dict[str, Entity], list[Claim]]:
    mentioned = {entity.id: entity for entity in map(directory.resolve, extraction.mentions)}
    stated = []
    for statement in extraction.statements:
        subject, target = directory.resolve(statement.subject), directory.resolve(statement.object)
        if subject is not target:
            stated.append(
                Claim(subject.id, statement.predicate, target.id, statement.exclusive, memory.start)
            )
    for one, other in combinations(list(mentioned)[:PAIRED_MENTIONS], 2):
        first, second = ordered_ends(one, MENTIONED_WITH, other)
        stated.append(Claim(first, MENTIONED_WITH, second, valid_from=memory.start))
    return mentioned, stated
