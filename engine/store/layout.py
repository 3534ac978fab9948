"""The collections and their indexes. Those of records come from the record classes.

Where a collection is sharded, the scope is its shard key and leads every unique index.
"""

from collections.abc import Iterator

from pymongo import IndexModel

from engine.records import RECORD_CLASSES
from engine.records.index import Index

META = "meta"
SCOPES = "scopes"
JOBS = "jobs"
KEYS = "keys"
LEASES = "leases"
TOKENS = "tokens"
VECTORS = "vectors"
SEGMENTS = "index_segments"
TRACES = "traces"
WORKING_MEMORY = "working_memory"
SCOPE_SETTINGS = "scope_settings"
SESSION_EVENTS = "session_events"

FORMAT = {"_id": "format"}
"""Selects the document in META that has the stored format's version."""
RELINK_AFTER = "relink_after"
"""On a scope's guard while its memories past this sort key are still to be linked again."""


def _models(*indexes: Index) -> list[IndexModel]:
    return [
        IndexModel(
            [(field, 1) for field in index.fields],
            unique=index.unique,
            **({"partialFilterExpression": index.where} if index.where else {}),
        )
        for index in indexes
    ]


def _of_records() -> Iterator[tuple[str, list[IndexModel]]]:
    for cls in RECORD_CLASSES:
        yield cls.collection, _models(*cls.indexes)
        if cls.history_collection:
            yield cls.history_collection, _models(*cls.history_indexes)


_SCOPED = {
    VECTORS: _models(Index("scope"), Index("model")),
    SEGMENTS: _models(Index("scope", "sort_key"), Index("scope", "memory_ids")),
    TRACES: _models(Index("scope", "sort_key"), Index("scope", "hits.memory_id")),
    **dict(_of_records()),
    SESSION_EVENTS: _models(Index("scope", "log_id", "sort_key")),
    WORKING_MEMORY: _models(Index("scope", "uses.memory_id")),
    SCOPE_SETTINGS: _models(Index("scope", unique=True)),
}

INDEXES: dict[str, list[IndexModel]] = {
    META: [],
    SCOPES: _models(Index("scope", unique=True), Index(RELINK_AFTER, having=RELINK_AFTER)),
    JOBS: _models(
        Index("kind", "run_at"), Index("kind", "scope", "run_at"), Index("scope", "sort_key")
    ),
    KEYS: _models(Index("digest", unique=True), Index("scope", "sort_key")),
    LEASES: [IndexModel("kept_until", expireAfterSeconds=0)],
    TOKENS: [
        IndexModel("expires_at", expireAfterSeconds=0),
        *_models(Index("revoked", where={"revoked": True})),
    ],
    **_SCOPED,
}

SCOPED = list(_SCOPED)
"""The collections that hold a scope's data, all of which goes when the scope is forgotten."""

WATCHED = [VECTORS, KEYS, SCOPE_SETTINGS]
"""What the feed carries to each server's caches, besides records."""
