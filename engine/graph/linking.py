"""Links memories to their extracted entities and relations, writing only what changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from engine.graph.claims import claims_of, digest, requoted
from engine.graph.entity_resolution import EntityResolver
from engine.graph.maintenance import remove_links, update_first_mentions
from engine.graph.namesakes import merge_namesakes
from engine.graph.relation_resolution import RelationResolver, Triple, ordered_ends
from engine.graph.relinking import EarlierLinks, repeats_of
from engine.graph.revalidation import Revalidation
from engine.graph.sources import Source
from engine.graph.stated_names import update_stated_names
from engine.language.authors import Author
from engine.language.extraction import Extraction, Mention
from engine.records import Document, Entity, Memory, Relation
from engine.records.claim import Claim, ClaimKind, states
from engine.records.memory import LINK_VERSION
from engine.records.relation import MENTIONED_WITH
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

MAX_PAIRED_MENTIONS = 5
"""Only a memory's first names are paired, which bounds `mentioned_with` at 10 a memory."""
_LINK_FIELDS = ("entity_ids", "relation_ids", "claims", "restated_at", "linked_as", "link_version")


@dataclass
class _Links:
    """What a memory is to be linked to."""

    memory: Memory
    linked_as: str
    claims: list[Claim]
    entity_ids: list[str]
    relation_ids: list[str]
    triples: list[Triple] = field(default_factory=list)
    """The relations that are still to be found or made."""


async def link(
    transaction: Transaction,
    found: Sequence[tuple[Memory, Extraction]],
    other_fields: Mapping[str, Document],
    *,
    pair_assistants: bool,
) -> None:
    """Store each memory's extraction. Its `other_fields` are set too, which saves an update."""
    entities, relations = Changeset(transaction, Entity), Changeset(transaction, Relation)
    entity_resolver, relation_resolver = EntityResolver(entities), RelationResolver(relations)
    memories = [memory for memory, _ in found]
    await entity_resolver.load([mention for _, each in found for mention in each.mentions])
    earlier = await EarlierLinks.load(entities, relations, entity_resolver, memories)
    planned = []
    # In time order, so that a timeline within the batch needs no repair.
    for memory, extraction in sorted(found, key=lambda pair: (pair[0].start, pair[0].arrival)):
        links = _plan(memory, extraction, entity_resolver, earlier)
        is_new = memory.linked_as != links.linked_as and not memory.needs_relinking
        if is_new and (pair_assistants or memory.author is not Author.ASSISTANT):
            links.triples += _pairs(memory, extraction, entity_resolver)
        planned.append(links)
    await relation_resolver.load([triple for links in planned for triple in links.triples])

    linked = [_apply(links, relation_resolver) for links in planned]
    _count(entities, relations, [links.memory for links in planned], linked)
    await transaction.set_fields(
        Memory.collection,
        {
            m.id: {name: getattr(m, name) for name in _LINK_FIELDS} | other_fields.get(m.id, {})
            for m in linked
        },
    )
    await relation_resolver.cite_for_revived()
    await entities.save()
    await _revalidate(relations, [links.memory for links in planned], linked)
    await merge_namesakes(transaction, linked, {m.id for m in memories if m.needs_relinking})
    await update_stated_names(transaction, linked)


def _plan(
    memory: Memory, extraction: Extraction, resolver: EntityResolver, earlier: EarlierLinks
) -> _Links:
    linked_as = digest(memory, extraction)
    if memory.needs_relinking:
        mentions, statements = earlier.not_forgotten(memory, extraction)
        entity_ids, relation_ids = memory.entity_ids, memory.relation_ids
    elif memory.linked_as == linked_as:
        # It must not restore an erased entity or an ended relation.
        claims = requoted(memory.claims, extraction)
        return _Links(memory, linked_as, claims, memory.entity_ids, memory.relation_ids)
    else:
        mentions, statements = extraction.mentions, None
        entity_ids, relation_ids = [], []
    resolved: dict[Mention, Entity] = {
        each: resolver.resolve(each, by_user=memory.is_by_user) for each in mentions
    }
    claims = [
        claim
        for claim in claims_of(extraction, resolved.get)
        if statements is None or claim["number"] in statements
    ]
    mentioned = [entity.id for entity in resolved.values()]
    links = _Links(memory, linked_as, claims, [*entity_ids, *mentioned], [*relation_ids])
    end = memory.valid_to and max(memory.valid_to, memory.start)
    for claim in claims:
        if claim["kind"] != ClaimKind.STATES or claim["object_id"] is None:
            continue
        if kept := [each for each in earlier.binding(memory) if states(claim, each)]:
            links.relation_ids.append(kept[0].id)
        else:
            exclusive = extraction.statements[claim["number"]].exclusive
            ends = claim["subject_id"], claim["predicate"], claim["object_id"]
            links.triples.append(Triple(*ends, exclusive, memory.start, end))
    return links


def _pairs(memory: Memory, extraction: Extraction, resolver: EntityResolver) -> list[Triple]:
    named = (each for each in extraction.mentions if each.is_name)
    names = dict.fromkeys(resolver.resolve(each, by_user=memory.is_by_user).id for each in named)
    pairs = combinations(list(names)[:MAX_PAIRED_MENTIONS], 2)
    ordered = (ordered_ends(one, MENTIONED_WITH, other) for one, other in pairs)
    return [Triple(one, MENTIONED_WITH, other, valid_from=memory.start) for one, other in ordered]


def _apply(links: _Links, resolver: RelationResolver) -> Memory:
    """The memory with its new links."""
    memory, stated = links.memory, [resolver.resolve(each).id for each in links.triples]
    return replace(
        memory,
        entity_ids=list(dict.fromkeys(links.entity_ids)),
        relation_ids=list(dict.fromkeys([*links.relation_ids, *stated, *memory.cited_by])),
        claims=links.claims,
        restated_at=repeats_of(memory),
        linked_as=links.linked_as,
        link_version=LINK_VERSION,
    )


def _count(
    entities: Changeset[Entity],
    relations: Changeset[Relation],
    old: list[Memory],
    new: list[Memory],
) -> None:
    for before, after in zip(old, new, strict=True):
        for entity_id in {*after.entity_ids} - {*before.entity_ids}:
            entities[entity_id].mention_count += 1
        for relation_id in {*after.relation_ids} - {*before.relation_ids}:
            relations[relation_id].weight += 1


async def _revalidate(relations: Changeset[Relation], old: list[Memory], new: list[Memory]) -> None:
    revalidation = Revalidation(relations)
    revalidation.add_changed_relations()
    lost, moved = [], []
    for before, after in zip(old, new, strict=True):
        source = Source.of_memory(after)
        revalidation.add_endings(source)
        # A new statement within a relation's time changes nothing else, so it reads no others.
        if was_linked := before.linked_as is not None or bool(before.relation_ids):
            lost.append(_lost(before, after))
        if before.linked_as != after.linked_as and not before.needs_relinking:
            moved += [relations[i] for i in {*before.relation_ids} & {*after.relation_ids}]
        for relation in map(relations.get, after.relation_ids):
            if relation and (was_linked or after.restated_at):
                revalidation.add_relation(relation, source.moments)
    # A memory's time may have moved, so its endings are also found by what they ended.
    for relation in (
        await relations.find({"ended_by": {"$in": [m.id for m in lost]}}) if lost else ()
    ):
        revalidation.add_relation(relation)
    await update_first_mentions(relations.transaction, moved)
    await remove_links(relations, revalidation, lost)


def _lost(before: Memory, after: Memory) -> Memory:
    return replace(
        before,
        entity_ids=list({*before.entity_ids} - {*after.entity_ids}),
        relation_ids=list({*before.relation_ids} - {*after.relation_ids}),
        claims=[claim for claim in before.claims if claim not in after.claims],
    )
