"""Memories as a source for context queries."""

from typing import ClassVar

from engine.core import clock
from engine.core.errors import BadInput
from engine.core.rights import Rights
from engine.core.scope import ScopeSet, decode
from engine.memories.filters import MemoryFilter, MetadataCondition
from engine.records import Document, Entity, Memory, MemoryKind
from engine.reports.context_queries.bson_values import as_json, equals
from engine.reports.context_queries.source import DocumentCursor
from engine.reports.context_queries.sources_file import MEMORIES
from engine.store.store import Store
from engine.store.transaction import WITHOUT_FACETS

_ATTRIBUTES = {
    **{name: name for name in ("id", "kind", "text", "key", "slot", "session", "speaker", "role")},
    **{name: name for name in ("tags", "importance", "confidence")},
    "entityIds": "entity_ids",
    "occurredAt": "occurred_at",
    "validFrom": "valid_from",
    "validTo": "valid_to",
}


class MemorySource:
    """A `Source` over the memories that are valid now, under the API's field names."""

    name = MEMORIES
    known_fields: ClassVar = [*_ATTRIBUTES, "scope", "metadata"]

    def __init__(self, store: Store, rights: Rights, scope_set: ScopeSet) -> None:
        self._store = store
        self._rights = rights
        self._current = scope_set.query() | MemoryFilter().conditions(clock.now())

    async def clause(self, name: str, field: str, value: object) -> Document:
        top, *path = field.split(".")
        if top == "metadata" and path:
            return MetadataCondition(path=path, eq=value).clauses()[0]
        if field not in _ATTRIBUTES:
            raise BadInput(
                f"{name}: memories are filtered by {', '.join(_ATTRIBUTES)} or metadata.KEY, "
                f"not {field!r:.60}"
            )
        if field == "kind" and value not in list(MemoryKind):
            raise BadInput(f"{name}: expected one of {', '.join(MemoryKind)}, got {value!r:.60}")
        if field == "entityIds" and isinstance(value, str):
            # The entity may have been merged into another.
            found = await self._store.get(self._rights, Entity, [value])
            value = found[value].id if value in found else value
        stored_as = "_id" if field == "id" else _ATTRIBUTES[field]
        # A plain equality is what lets MongoDB read a page straight from an index.
        if isinstance(value, str) and field not in ("occurredAt", "validFrom", "validTo"):
            return {stored_as: value}
        return equals(name, stored_as, value)

    def find(self, clauses: list[Document], limit: int, milliseconds: int) -> DocumentCursor:
        return self._store[Memory.collection].find(
            {"$and": [self._current, *clauses]},
            WITHOUT_FACETS,
            sort=[("sort_key", -1)],
            limit=limit,
            max_time_ms=milliseconds,
        )

    def record(self, document: Document) -> Document:
        memory = Memory.from_document(document)
        record = {name: as_json(getattr(memory, each)) for name, each in _ATTRIBUTES.items()}
        return record | {"scope": decode(memory.scope), "metadata": memory.metadata}

    async def count(self, milliseconds: int) -> int:
        memories = self._store[Memory.collection]
        return await memories.count_documents(self._current, maxTimeMS=milliseconds)
