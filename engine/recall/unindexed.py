"""The conditions of a filter that only MongoDB can answer, such as those on metadata."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.scope import ScopeSet
from engine.memories import MemoryFilter
from engine.records import Document, Memory
from engine.store.store import Store

_INDEXED = {"kind", "key", "slot", "session", "speaker", "role", "tags", "sort_key"}


@dataclass(frozen=True)
class UnindexedFilter:
    """Reads the ids of the memories that pass such conditions."""

    store: Store
    query: Document

    @staticmethod
    def of(store: Store, scope_set: ScopeSet, given: MemoryFilter) -> "UnindexedFilter | None":
        conditions = {name: test for name, test in given.stated().items() if name not in _INDEXED}
        return UnindexedFilter(store, conditions | scope_set.query()) if conditions else None

    async def matching(self, limit: int = 0) -> set[str]:
        return await self._ids(self.query, limit)

    async def matching_among(self, ids: Sequence[str]) -> set[str]:
        return await self._ids(self.query | {"_id": {"$in": list(ids)}}, 0)

    async def _ids(self, query: Document, limit: int) -> set[str]:
        found = await self.store.documents(Memory.collection, query, {"_id": 1}, limit=limit)
        return {memory["_id"] for memory in found}
