"""What a writer can do while it holds a scope. Every filter here is confined to that scope."""

from collections.abc import Sequence
from datetime import timedelta
from itertools import count
from typing import Any, TypeAlias, TypeVar

from pymongo import DeleteMany, ReplaceOne, UpdateOne

from engine.core.clock import EPOCH
from engine.core.errors import NotFound
from engine.records import Document, Memory, Record
from engine.records.memory import unexpired
from engine.store.driver import Database, Session
from engine.store.layout import SCOPE_SETTINGS, SCOPED, SCOPES, SEGMENTS

R = TypeVar("R", bound=Record)
Sort: TypeAlias = Sequence[tuple[str, int]]

ONE_BATCH = 1_000_000
"""A batch size that leaves only MongoDB's 16 MB bound, so that results need no further command."""
WITHOUT_FACETS = {"facets": 0}
SEGMENTS_AT_ONCE = 25
"""Each has a thousand index keys, so hundreds in one transaction overfill MongoDB's cache."""


def index_for(query: Document) -> Sort | None:
    """Given hundreds of ids, MongoDB may prefer the scope's index, and read all of the scope."""
    wanted = query.get("_id")
    return [("_id", 1)] if isinstance(wanted, dict) and "$in" in wanted else None


class Transaction:
    """Reads and writes within one scope, for the `work` that `Store.write` runs."""

    def __init__(self, database: Database, session: Session, scope: str, clock: int) -> None:
        self._database = database
        self.session = session
        self._clock = clock
        self._arrivals = count()
        self.scope = scope
        self.now = EPOCH + timedelta(milliseconds=clock // 1000)
        """Never earlier than the scope's previous transaction, whatever the servers' clocks say."""
        self.has_written = False
        self.written: list[tuple[str, Document]] = []
        """The documents that it inserted or replaced, each with its collection."""
        self._found: dict[str, Document] = {}
        """Records as stored, with any fields that only a newer server knows."""

    def next_arrival(self, record_id: str) -> str:
        """Sorts after every earlier arrival in the scope. The id makes it unique across scopes."""
        return f"{self._clock:014x}{next(self._arrivals):05x}{record_id[-6:]}"

    async def find(
        self, cls: type[R], query: Document, sort: Sort | None = None, limit: int = 0
    ) -> list[R]:
        documents = await self.documents(cls.collection, query, WITHOUT_FACETS, sort, limit)
        self._found.update((document["_id"], document) for document in documents)
        return [cls.from_document(document) for document in documents]

    async def require_memories(self, name: str, ids: Sequence[str] | None) -> None:
        """Raise NotFound unless the scope has all of them. `name` is the argument's."""
        if not ids:
            return
        query = {"_id": {"$in": list(ids)}} | unexpired(self.now)
        found = set(await self.ids(Memory.collection, query))
        for memory_id in ids:
            if memory_id not in found:
                raise NotFound(f"{name}: there is no memory {memory_id!r:.60} in this scope")

    async def ids(self, collection: str, query: Document, limit: int = 0) -> list[str]:
        return [d["_id"] for d in await self.documents(collection, query, {"_id": 1}, limit=limit)]

    async def documents(
        self,
        collection: str,
        query: Document,
        projection: Document | None = None,
        sort: Sort | None = None,
        limit: int = 0,
        hint: Sort | None = None,
    ) -> list[Document]:
        cursor = self._database[collection].find(
            self._scoped(query),
            projection,
            sort=sort,
            limit=limit,
            batch_size=ONE_BATCH,
            hint=hint or index_for(query),
            session=self.session,
        )
        return await cursor.to_list(None)

    async def aggregate(
        self, collection: str, query: Document, *stages: Document
    ) -> list[Document]:
        cursor = self._database[collection].aggregate(
            [{"$match": self._scoped(query)}, *stages], session=self.session, batchSize=ONE_BATCH
        )
        return await cursor.to_list(None)

    async def insert(self, records: Sequence[Record]) -> None:
        """Store new records of one type. Subscribers see CREATED."""
        if records:
            await self.insert_documents(records[0].collection, [r.to_document() for r in records])

    async def supersede(self, changes: Sequence[tuple[R, R]]) -> None:
        """Make the second of each pair the next revision of the first. Subscribers see UPDATED.

        The first must come from this transaction's `find`.
        """
        if not changes:
            return
        cls = type(changes[0][0])
        for stored, following in changes:
            following.revision, following.updated_at = stored.revision + 1, self.now
        documents = [self._document(new) | new.trace_of(stored) for stored, new in changes]
        await self._replace(cls.collection, documents)
        if cls.history_collection:
            history = [self._past_revision(stored) for stored, _ in changes]
            await self.insert_documents(cls.history_collection, history)

    async def erase(self, records: Sequence[Record]) -> None:
        """Remove records of one type, with their history. Subscribers see DELETED.

        A delete event says nothing of its document, so a tombstone replaces each record first.
        It lives only in the oplog.
        """
        if not records:
            return
        cls, ids = type(records[0]), {"$in": [record.id for record in records]}
        tombstones = [record.tombstone() for record in records]
        await self._replace(cls.collection, tombstones, DeleteMany(self._scoped({"_id": ids})))
        if cls.history_collection:
            await self.delete(cls.history_collection, {"record_id": ids})
        if cls is Memory:
            await self._delete_segments(await self._segments_holding(ids["$in"]))

    async def thin_segments(self, memory_ids: list[str]) -> bool:
        """If too many segments hold these memories to go with them, delete some and say so."""
        found = await self._segments_holding(memory_ids, SEGMENTS_AT_ONCE + 1)
        if too_many := len(found) > SEGMENTS_AT_ONCE:
            await self._delete_segments(found)
        return too_many

    async def insert_documents(self, collection: str, documents: Sequence[Document]) -> None:
        self.has_written = True
        await self._database[collection].insert_many(documents, session=self.session)
        self.written += [(collection, document) for document in documents]

    async def put(self, collection: str, documents: Sequence[Document]) -> None:
        """Insert or wholly replace documents that are not records, by `_id`."""
        await self._bulk(
            collection,
            [ReplaceOne(self._scoped({"_id": d["_id"]}), d, upsert=True) for d in documents],
        )
        self.written += [(collection, document) for document in documents]

    async def update(self, collection: str, query: Document, update: Document) -> None:
        """Change fields that are no part of a revision. The feed does not carry this."""
        self.has_written = True
        await self._database[collection].update_many(
            self._scoped(query), update, hint=index_for(query), session=self.session
        )

    async def set_fields(self, collection: str, fields_by_id: dict[str, Document]) -> None:
        """Like `update`, with other values for each document."""
        await self._bulk(
            collection,
            [
                UpdateOne(self._scoped({"_id": record_id}), {"$set": fields})
                for record_id, fields in fields_by_id.items()
            ],
        )

    async def delete(self, collection: str, query: Document) -> None:
        self.has_written = True
        await self._database[collection].delete_many(
            self._scoped(query), hint=index_for(query), session=self.session
        )

    async def erase_settings(self) -> None:
        """Emptied before they are deleted, since the feed carries no deletes to other servers."""
        if await self.ids(SCOPE_SETTINGS, {}):
            await self.put(SCOPE_SETTINGS, [{"_id": self.scope, "scope": self.scope, "values": {}}])
            await self.delete(SCOPE_SETTINGS, {})

    async def release_if_empty(self) -> bool:
        """Drop the guard of a scope that holds nothing, so that its name is stored nowhere."""
        for collection in SCOPED:
            # Settings that only a migration made are no reason to keep a scope.
            stored = {"is_migrated": None} if collection == SCOPE_SETTINGS else {}
            if await self.ids(collection, stored, limit=1):
                return False
        await self.delete(SCOPE_SETTINGS, {})
        await self.delete(SCOPES, {})
        return True

    async def _segments_holding(self, memory_ids: list[str], limit: int = 0) -> list[str]:
        # MongoDB would try the other index too, which reads every segment of the scope.
        hint = [("scope", 1), ("memory_ids", 1)]
        holding = {"memory_ids": {"$in": memory_ids}}
        found = await self.documents(SEGMENTS, holding, {"_id": 1}, limit=limit, hint=hint)
        return [segment["_id"] for segment in found]

    async def _delete_segments(self, ids: list[str]) -> None:
        if ids:
            await self.delete(SEGMENTS, {"_id": {"$in": ids}})

    async def _replace(self, collection: str, documents: list[Document], *then: DeleteMany) -> None:
        guarded = [
            ReplaceOne(self._scoped({"_id": d["_id"], "revision": d["revision"] - 1}), d)
            for d in documents
        ]
        if await self._bulk(collection, [*guarded, *then]) != len(documents):
            raise RuntimeError(f"a revision in {collection} changed under its scope's guard")
        self.written += [(collection, document) for document in documents]

    async def _bulk(self, collection: str, requests: Sequence[Any]) -> int:
        if not requests:
            return 0
        self.has_written = True
        result = await self._database[collection].bulk_write(requests, session=self.session)
        return result.matched_count

    def _document(self, record: Record) -> Document:
        """Keeps the stored fields that this release does not know."""
        return self._found[record.id] | record.to_document()

    def _past_revision(self, stored: Record) -> Document:
        return self._document(stored) | {
            "_id": f"{stored.id}:{stored.revision}",
            "record_id": stored.id,
            "superseded_at": self.now,
        }

    def _scoped(self, query: Document) -> Document:
        return {**query, "scope": self.scope}
