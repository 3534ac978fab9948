"""Finds the entity that a name refers to, or creates one."""

from collections import defaultdict
from collections.abc import Iterable

from engine.core.errors import Conflict
from engine.language.extraction import Mention
from engine.language.names import name_key
from engine.records import Entity, new_id
from engine.records.entity import type_key
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction


def new_entity(transaction: Transaction, name: str, entity_type: str | None) -> Entity:
    entity = Entity(
        id=new_id(Entity.id_prefix),
        scope=transaction.scope,
        created_at=transaction.now,
        updated_at=transaction.now,
        sort_key="",
        name=name,
        type=entity_type,
    )
    entity.rename(name)
    return entity


def likeliest_first(entities: Iterable[Entity]) -> list[Entity]:
    return sorted(entities, key=lambda e: (-e.mention_count, not e.asserted, e.created_at, e.id))


def of_type(entities: Iterable[Entity], entity_type: str | None) -> Entity | None:
    return next((e for e in entities if type_key(e.type) == type_key(entity_type)), None)


def distinct_aliases(name: str, aliases: Iterable[str]) -> list[str]:
    by_key = {name_key(name): name}
    for alias in aliases:
        by_key.setdefault(name_key(alias), alias.strip())
    return list(by_key.values())[1:]


async def find_by_name(changeset: Changeset[Entity], name: str) -> list[Entity]:
    return await changeset.find({"name_key": name_key(name)})


async def check_name_is_free(changeset: Changeset[Entity], entity: Entity) -> None:
    others = [
        other for other in await find_by_name(changeset, entity.name) if other.id != entity.id
    ]
    if existing := of_type(others, entity.type):
        raise Conflict(
            f"patch: the entity {existing.id} already has this name and type; "
            "use mergeEntities if they are the same"
        )


class EntityResolver:
    """Resolves a batch of mentions to entities inside a transaction. Call `load` first."""

    def __init__(self, changeset: Changeset[Entity]) -> None:
        self._changeset = changeset
        self._by_id: dict[str | None, Entity] = {}
        self._by_name: defaultdict[str, list[Entity]] = defaultdict(list)

    async def load(self, mentions: list[Mention]) -> None:
        if not mentions:
            return
        found = await self._changeset.find(
            {"name_keys": {"$in": list({name_key(mention.name) for mention in mentions})}}
        )
        known = {mention.entity_id for mention in mentions if mention.entity_id}
        if renamed := known - {entity.id for entity in found}:
            found += await self._changeset.find(Entity.by_ids(list(renamed)))
        for entity in likeliest_first(found):
            self._index(entity)

    def resolve(self, mention: Mention) -> Entity:
        key = name_key(mention.name)
        # Prefer an entity's own name to another entity's alias.
        candidates = sorted(self._by_name[key], key=lambda entity: name_key(entity.name) != key)
        if mention.type is None:
            entity = self._by_id.get(mention.entity_id) or next(iter(candidates), None)
        elif (entity := of_type(candidates, mention.type)) is None:
            entity = of_type(candidates, None)
            if entity and name_key(entity.name) == key:
                entity.type = mention.type
        if entity is None:
            entity = new_entity(self._changeset.transaction, mention.name, mention.type)
            self._index(self._changeset.add(entity))
        return entity

    def _index(self, entity: Entity) -> None:
        self._by_id |= dict.fromkeys(entity.ids, entity)
        for name in entity.names:
            self._by_name[name_key(name)].append(entity)
