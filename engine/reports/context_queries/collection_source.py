"""A listed collection. Nothing here writes."""

import warnings
from typing import TypeAlias, cast

from pymongo import AsyncMongoClient
from pymongo.errors import PyMongoError

from engine.core.errors import BadInput, NotFound
from engine.core.scope import decode
from engine.records import Document
from engine.reports.context_queries.listing import BadListing, Listed
from engine.reports.context_queries.source import Cursor
from engine.reports.context_queries.values import as_json, equals, equals_segment, is_field_name

# Not Motor: a source that hangs would hold the threads that Reverie's own writes run on.
Client: TypeAlias = AsyncMongoClient[Document]


def connect(uri: str, name: str) -> Client:
    """It connects on first use, so a source that is away does not stop the start."""
    try:
        if not uri.startswith(("mongodb://", "mongodb+srv://")):
            raise ValueError
        # The driver only warns of a bad option, and quotes it.
        with warnings.catch_warnings(action="error"):
            return AsyncMongoClient(
                uri,
                appname="reverie context queries",
                tz_aware=True,
                datetime_conversion="DATETIME_AUTO",
                uuidRepresentation="unspecified",
                unicode_decode_error_handler="replace",
                serverSelectionTimeoutMS=5_000,
                # Otherwise a refused password makes the source seem away until the next heartbeat.
                serverMonitoringMode="poll",
            )
    except (PyMongoError, OSError, TypeError, ValueError, Warning):
        raise BadListing(
            f"the URI of {name!r} is not usable: expected mongodb://[user:password@]host[:port] "
            "with special characters percent-encoded, valid options, and files that can be read"
        ) from None


class CollectionSource:
    def __init__(self, listed: Listed, client: Client, holder: str) -> None:
        self.name = listed.name
        self.known_fields = listed.fields or []
        self._collection = client[listed.database][listed.collection]
        self._part: Document = {}
        self._collation: Document | None = None
        if listed.scope_field is not None:
            self._part = equals_segment(listed.scope_field, decode(holder)[-1])
            # The collection's own may ignore case, and scopes do not.
            self._collation = {"locale": "simple"}

    async def clause(self, name: str, field: str, value: object) -> Document:
        if not is_field_name(field):
            raise BadInput(f"{name}: expected a field such as customer.id, got {field!r:.60}")
        # Filtering by a hidden field would reveal it, one guess at a time.
        shown = self.known_fields
        if shown and not any(f"{field}.".startswith(f"{each}.") for each in shown):
            raise BadInput(f"{name}: {self.name!r} shows only {', '.join(shown)}, not {field!r}")
        return equals(name, field, value)

    def find(self, clauses: list[Document], limit: int, milliseconds: int) -> Cursor:
        shown = dict.fromkeys(self.known_fields, True)
        shows_id = any(field.partition(".")[0] == "_id" for field in shown)
        return self._collection.find(
            {"$and": [self._part, *clauses]},
            shown | ({} if shows_id else {"_id": False}) if shown else None,
            sort=[("_id", -1)],
            limit=limit,
            collation=self._collation,
            max_time_ms=milliseconds,
        )

    def record(self, document: Document) -> Document:
        return cast("Document", as_json(document))

    async def count(self, milliseconds: int) -> int:
        collection = self._collection
        if not await collection.database.list_collection_names(
            filter={"name": collection.name}, nameOnly=True, authorizedCollections=True
        ):
            raise NotFound(f"the collection of {self.name!r} does not exist")
        if not self._part:
            return await collection.estimated_document_count(maxTimeMS=milliseconds)
        return await collection.count_documents(
            self._part, collation=self._collation, maxTimeMS=milliseconds
        )
