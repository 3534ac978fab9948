"""Keeps the names that people gave for themselves on their entities, while a memory says so."""

from collections.abc import Iterable

from engine.graph.entity_resolution import distinct_aliases, find_by_name, of_type
from engine.language.extraction import USER
from engine.language.names import name_key
from engine.records import Entity, Memory
from engine.records.claim import NAMED, ClaimKind, with_claim
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

MAX_STATED_NAMES = 10


async def update_stated_names(transaction: Transaction, memories: Iterable[Memory]) -> None:
    """These memories' claims have been stored, or removed."""
    ids = {c["subject_id"] for m in memories for c in m.claims if c["kind"] == ClaimKind.NAMES}
    if not ids:
        return
    entities = Changeset(transaction, Entity)
    for entity in await entities.find(Entity.by_ids(list(ids))):
        await _rename(entities, entity, await _stated_names(transaction, entity))
    await entities.save()


async def _stated_names(transaction: Transaction, entity: Entity) -> list[str]:
    """The latest first."""
    naming = with_claim(ClaimKind.NAMES, {"subject_id": entity.id, "predicate": NAMED})
    found = await transaction.documents(Memory.collection, naming, {"claims": 1, "sort_key": 1})
    names = [
        claim["quote"]
        for memory in sorted(found, key=lambda memory: memory["sort_key"], reverse=True)
        for claim in memory["claims"]
        if claim["kind"] == ClaimKind.NAMES and claim["subject_id"] == entity.id
    ]
    return distinct_aliases("", names)[:MAX_STATED_NAMES]


async def _rename(entities: Changeset[Entity], entity: Entity, stated: list[str]) -> None:
    """The user takes the latest as its name, unless a caller chose one. Others gain aliases."""
    before, now = {*map(name_key, entity.stated_names)}, {*map(name_key, stated)}
    names = [name for name in entity.names if name_key(name) not in before - now]
    unnamed = USER.name, f"{USER.name} {entity.id[-6:]}"
    if entity.is_user and (entity.name in unnamed or name_key(entity.name) in before):
        names = [name for name in names if name not in unnamed]
        for name in (*stated[:1], *unnamed):
            if of_type(await find_by_name(entities, name), entity.type) in (None, entity):
                entity.rename(name)
                break
    added = [name for name in stated if name_key(name) not in before]
    entity.aliases = distinct_aliases(entity.name, [*names, *added])
    entity.stated_names = stated
    if before - now:
        entity.redacted_below = entity.revision + 1
