"""Finds the entity that a name refers to, or creates one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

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


def open_to_type(entities: Sequence[Entity], entity_type: str | None) -> Entity | None:
    """The one that has this type, or else one whose type nobody has stated."""
    unstated = next((entity for entity in entities if entity.stated_type is None), None)
    return of_type(entities, entity_type) or unstated


def distinct_aliases(name: str, aliases: Iterable[str]) -> list[str]:
    by_key = {name_key(name): name}
    for alias in aliases:
        by_key.setdefault(name_key(alias), alias.strip())
    return list(by_key.values())[1:]


async def find_by_name(changeset: Changeset[Entity], name: str) -> list[Entity]:
    return await changeset.find({"name_key": name_key(name)})


async def check_name_is_free(changeset: Changeset[Entity], entity: Entity) -> None:
    named = {"name_key": name_key(entity.name), "_id": {"$ne": entity.id}}
    others = await changeset.transaction.find(Entity, named)
    # A guess does not tell two entities apart, and gives way to a stated type.
    existing = next(
        (e for e in others if type_key(e.stated_type) == type_key(entity.stated_type)), None
    )
    if existing is None and (same := of_type(others, entity.type)):
        if entity.type_is_guessed:
            entity.type, entity.type_is_guessed = None, False
        else:
            # Saved first, or the unique index would refuse the entity.
            other = Changeset(changeset.transaction, Entity)
            guessed = other.track(same)
            guessed.type, guessed.type_is_guessed = None, False
            await other.save()
    if existing:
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
        self._user: Entity | None = None

    async def load(self, mentions: list[Mention]) -> None:
        if not mentions:
            return
        keys = {
            name_key(name) for mention in mentions for name in (mention.name, *mention.variants)
        }
        found = await self._changeset.find({"name_keys": {"$in": list(keys)}})
        known = {mention.entity_id for mention in mentions if mention.entity_id}
        if renamed := known - {entity.id for entity in found}:
            found += await self._changeset.find(Entity.by_ids(list(renamed)))
        if any(mention.is_user for mention in mentions) and not any(e.is_user for e in found):
            found += await self._changeset.find({"is_user": True})
        for entity in likeliest_first(found):
            self._index(entity)

    def find(self, mention: Mention, *, by_user: bool = False) -> Entity | None:
        """The entity that a mention refers to, if it exists.

        With `by_user`, a name is someone else's even if the user has it too.
        """
        if mention.is_user and self._user is not None:
            return self._user
        if mention.type is not None:
            return open_to_type(self._named(mention.name), mention.type)
        # "apples" may be stored as "apple", but not as "Apple".
        spelled_otherwise = (
            entity
            for variant in mention.variants
            for entity in self._named(variant)
            if entity.name.islower() == variant.islower()
        )
        known = filter(None, [self._by_id.get(mention.entity_id)])
        candidates = chain(known, self._named(mention.name), spelled_otherwise)
        if not by_user:
            return next(candidates, None)
        # A caller who gave the user this name with no type has left no room for another.
        return next((each for each in candidates if not each.is_user or each.type is None), None)

    def resolve(self, mention: Mention, *, by_user: bool = False) -> Entity:
        if (entity := self.find(mention, by_user=by_user)) is None:
            entity = new_entity(self._changeset.transaction, mention.name, mention.type)
            self._index(self._changeset.add(entity))
        if mention.is_user:
            self._user, entity.is_user = entity, True
        if name_key(entity.name) == name_key(mention.name):
            self._give_type(entity, mention)
        return entity

    def _give_type(self, entity: Entity, mention: Mention) -> None:
        if mention.type is not None and entity.stated_type is None:
            entity.type, entity.type_is_guessed = mention.type, False
        elif entity.type is None and not entity.asserted:
            is_free = not of_type(self._named(entity.name), mention.guessed_type)
            if mention.guessed_type and is_free:
                entity.type, entity.type_is_guessed = mention.guessed_type, True

    def _named(self, name: str) -> list[Entity]:
        """An entity's own name comes before another entity's alias."""
        key = name_key(name)
        return sorted(self._by_name[key], key=lambda entity: name_key(entity.name) != key)

    def _index(self, entity: Entity) -> None:
        if entity.is_user and self._user is None:
            self._user = entity
        self._by_id |= dict.fromkeys(entity.ids, entity)
        for name in entity.names:
            self._by_name[name_key(name)].append(entity)
