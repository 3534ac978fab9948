"""Queries and mutations on entities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from engine.core import clock
from engine.core.errors import BadInput, Conflict
from engine.core.limits import Limits, check_label, check_labels, check_length
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.graph import entity_resolution
from engine.graph.merging import merge_step
from engine.language.folding import words
from engine.language.names import name_key
from engine.records import Document, Entity, Memory
from engine.records.entity import type_key
from engine.records.memory import unexpired
from engine.records.metadata import check_metadata
from engine.store.changeset import Changeset
from engine.store.paging import Page, PageRequest
from engine.store.queries import missing
from engine.store.store import Store
from engine.store.transaction import Transaction


@dataclass(kw_only=True)
class EntityDraft:
    """A caller's input for creating or adding to an entity."""

    name: str
    type: str | None = None
    aliases: list[str] | None = None
    metadata: Any = None


class Entities:
    """Creates, revises, merges and lists entities."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits

    async def upsert(self, rights: Rights, scope: Sequence[str], draft: EntityDraft) -> Entity:
        target = rights.writable(scope)
        self._check("entity", vars(draft))

        async def store_entity(transaction: Transaction) -> Entity:
            changeset = Changeset(transaction, Entity)
            entity = _match_draft(
                draft, await entity_resolution.find_by_name(changeset, draft.name)
            )
            if entity is None:
                entity = changeset.add(
                    entity_resolution.new_entity(transaction, draft.name.strip(), None)
                )
            entity.asserted = True
            if draft.type is not None and entity.stated_type is None:
                entity.type, entity.type_is_guessed = draft.type, False
            if draft.aliases:
                entity.aliases = entity_resolution.distinct_aliases(
                    entity.name, entity.aliases + draft.aliases
                )
                check_length("entity.aliases", entity.aliases)
            if draft.metadata is not None:
                entity.metadata = draft.metadata
            await changeset.save()
            return entity

        return await self._store.write(target, store_entity)

    async def revise(
        self, rights: Rights, entity_id: str, patch: Mapping[str, Any], if_revision: int | None
    ) -> Entity:
        """The old name becomes an alias, unless the patch sets the aliases."""
        self._check("patch", patch)
        scope = await self._store.scope_to_change(rights, Entity, "id", entity_id)

        async def store_patch(transaction: Transaction) -> Entity:
            changeset = Changeset(transaction, Entity)
            if not (found := await changeset.find(Entity.by_ids([entity_id]))):
                raise missing(Entity, "id", entity_id)
            entity = found[0]
            entity.check_revision(if_revision)
            aliases = patch.get("aliases", entity.names) or []
            entity.rename(patch.get("name", entity.name).strip())
            entity.aliases = entity_resolution.distinct_aliases(entity.name, aliases)
            if "type" in patch:
                entity.type, entity.type_is_guessed = patch["type"], False
            entity.metadata = patch.get("metadata", entity.metadata) or {}
            entity.asserted = True
            await entity_resolution.check_name_is_free(changeset, entity)
            await changeset.save()
            return entity

        return await self._store.write(scope, store_patch)

    async def merge(self, rights: Rights, keep_id: str, merge_ids: Sequence[str]) -> Entity:
        check_length("mergeIds", merge_ids)
        scope = await self._store.scope_to_change(rights, Entity, "keepId", keep_id)
        step = partial(merge_step, keep_id, list(merge_ids))
        while (kept := await self._store.write(scope, step)) is None:
            pass
        return kept

    async def page(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        name: str | None,
        search: str | None,
        entity_type: str | None,
        request: PageRequest,
    ) -> Page[Entity]:
        query = rights.readable(scope, reach).query()
        if name and not name.isspace():
            check_label("name", name)
            query["name_keys"] = _any_begins_with(name_key(name))
        if search and not search.isspace():
            check_label("search", search)
            tests = [_any_begins_with(word) for word in sorted({*words(search)})]
            query["name_words"] = {"$all": tests}
        if entity_type is not None:
            query["type_key"] = type_key(entity_type)
        return (await self._store.pages(Entity, [query], request))[0]

    async def mentions(
        self, rights: Rights, entities: Sequence[Entity], request: PageRequest
    ) -> list[Page[Memory]]:
        readable = unexpired(clock.now())
        queries = [
            {"scope": entity.scope, "entity_ids": entity.id} | readable
            for entity in await self._store.refresh(rights, entities)
        ]
        return await self._store.pages(Memory, queries, request)

    def _check(self, prefix: str, values: Mapping[str, Any]) -> None:
        if "name" in values and not name_key(values["name"] or ""):
            raise BadInput(f"{prefix}.name: expected a name, got null or blank text")
        check_label(f"{prefix}.name", values.get("name"))
        check_label(f"{prefix}.type", values.get("type"))
        check_labels(f"{prefix}.aliases", values.get("aliases") or [])
        check_metadata(f"{prefix}.metadata", values.get("metadata"), self._limits)


def _any_begins_with(start: str) -> Document:
    return {"$elemMatch": {"$gte": start, "$lt": f"{start}\U0010ffff"}}


def _match_draft(draft: EntityDraft, same_name: list[Entity]) -> Entity | None:
    entity = entity_resolution.open_to_type(same_name, draft.type)
    if entity is not None or draft.type is not None or not same_name:
        return entity
    if len(same_name) > 1:
        types = ", ".join(sorted(repr(each.type) for each in same_name))
        raise Conflict(
            f"entity.type: expected a type, since entities of this name have the types {types}"
        )
    return same_name[0]
