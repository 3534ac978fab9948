"""One transaction of `forgetScope`. It holds many scopes, and reads them all in each command."""

from collections import defaultdict
from collections.abc import Mapping

from engine.core.scope import ScopeSet
from engine.erasure.erased import Erased
from engine.records import RECORD_CLASSES, Document, Memory, Record
from engine.store.batching import BATCH, BATCH_BYTES, SIZE
from engine.store.driver import Database
from engine.store.layout import SCOPE_SETTINGS, SCOPED, SCOPES, SEGMENTS, VECTORS
from engine.store.transaction import ONE_BATCH, WITHOUT_FACETS, Transaction, index_for

SAMPLE = 8

_ERASED_APART = {SEGMENTS, SCOPE_SETTINGS, *(cls.collection for cls in RECORD_CLASSES)}
_OTHERS = [name for name in SCOPED if name not in _ERASED_APART]


class Emptying:
    """Erases what the held scopes have, up to one batch of documents and of bytes."""

    def __init__(self, database: Database, held: Mapping[str, Transaction]) -> None:
        self._database = database
        self._held = held
        self._first = next(iter(held.values()))
        self._scopes = ScopeSet(tuple(held)).query()
        self._room, self._room_bytes = BATCH, BATCH_BYTES
        self.session = self._first.session
        self._memories = 0
        self.has_more = False

    @property
    def erased(self) -> Erased:
        """It counts the memories that had not expired."""
        return Erased.by(self._held.values(), self._memories)

    async def run(self) -> None:
        """Derived records go before memories, and settings and guards only with the last batch."""
        # First, or one batch of memories could take hundreds of segments with it.
        await self._delete_some(SEGMENTS)
        if self.has_more:
            return
        for cls in reversed(RECORD_CLASSES):
            if ids := await self._take(cls.collection):
                await self._erase(cls, {"_id": {"$in": ids}})
            if self.has_more:
                return
        for collection in _OTHERS:
            await self._delete_some(collection)
            if self.has_more:
                return
        for settings in await self._find(SCOPE_SETTINGS, {}, {"scope": 1}):
            await self._held[settings["scope"]].erase_settings()
        await self._delete(SCOPES, {})

    async def _delete_some(self, collection: str) -> None:
        if ids := await self._take(collection):
            await self._delete(collection, {"_id": {"$in": ids}})

    async def _take(self, collection: str) -> list[str]:
        """The ids of as many documents as there is room for."""
        # MongoDB reads a document to measure it, so a few show how many are worth measuring.
        limit = SAMPLE
        found = await self._find(collection, {}, SIZE, limit)
        if len(found) == limit:
            fitting = min(self._room, self._room_bytes // max(each["size"] for each in found))
            if fitting > limit:
                limit = fitting
                found = await self._find(collection, {}, SIZE, limit)
        ids = []
        for document in found:
            if self._room > 0 and self._room_bytes > 0:
                ids.append(document["_id"])
                self._room -= 1
                self._room_bytes -= document["size"]
        self.has_more = len(found) == limit or len(ids) < len(found)
        return ids

    async def _erase(self, cls: type[Record], these: Document) -> None:
        by_scope: defaultdict[str, list[Record]] = defaultdict(list)
        documents = await self._find(cls.collection, these, WITHOUT_FACETS)
        for document in sorted(documents, key=lambda each: each["sort_key"]):
            by_scope[document["scope"]].append(cls.from_document(document))
        for scope, records in by_scope.items():
            transaction = self._held[scope]
            await transaction.erase(records)
            self._memories += sum(
                isinstance(each, Memory) and not each.is_expired(transaction.now)
                for each in records
            )
        if cls is Memory:
            await self._delete(VECTORS, these)

    async def _find(
        self, collection: str, query: Document, projection: Document, limit: int = 0
    ) -> list[Document]:
        cursor = self._database[collection].find(
            query | self._scopes,
            projection,
            limit=limit,
            batch_size=ONE_BATCH,
            hint=index_for(query),
            session=self.session,
        )
        return await cursor.to_list(None)

    async def _delete(self, collection: str, query: Document) -> None:
        self._first.has_written = True
        await self._database[collection].delete_many(
            query | self._scopes, hint=index_for(query), session=self.session
        )
