"""Reads of scopes as they were at one cluster time."""

from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass

from bson import Timestamp
from pymongo.errors import OperationFailure

from engine.core.errors import CursorExpired
from engine.feed.snapshot import SNAPSHOT_GONE
from engine.records import Document
from engine.store.store import Store
from engine.store.transaction import index_for

PAGE = 100


@dataclass(frozen=True)
class SnapshotReader:
    """Runs an export's queries, all at the same cluster time."""

    store: Store
    at: Timestamp
    within: Document
    """The condition on the scope, which every read gets."""

    async def pages(
        self, collection: str, query: Document, *stages: Document
    ) -> AsyncGenerator[list[Document]]:
        hint = index_for(query)
        options: Document = {"hint": dict(hint)} if hint else {}
        cursor = self.store[collection].aggregate(
            [{"$match": query | self.within}, *stages],
            batchSize=PAGE,
            readConcern={"level": "snapshot", "atClusterTime": self.at},
            **options,
        )
        try:
            while page := await cursor.to_list(PAGE):
                yield page
        except OperationFailure as error:
            if error.code in SNAPSHOT_GONE:
                raise CursorExpired(
                    "the export took longer than MongoDB keeps a snapshot; export smaller scopes, "
                    "or raise its minSnapshotHistoryWindowInSeconds"
                ) from None
            raise
        finally:
            await cursor.close()

    async def all(self, collection: str, query: Document, *stages: Document) -> list[Document]:
        async with aclosing(self.pages(collection, query, *stages)) as pages:
            return [document async for page in pages for document in page]


class ScopePages:
    """Splits pages of documents that are sorted by scope, to read one scope after another."""

    def __init__(self, pages: AsyncIterator[list[Document]]) -> None:
        self._pages = pages
        self._page: list[Document] = []

    async def of(self, scope: str) -> AsyncIterator[list[Document]]:
        while page := self._page or await anext(self._pages, []):
            self._page = [document for document in page if document["scope"] > scope]
            if found := [document for document in page if document["scope"] == scope]:
                yield found
            if self._page:
                return
