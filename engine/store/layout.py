"""The collections and their indexes. Where a collection is sharded, scope is its shard key
and leads every unique index.

A unique index on records must leave out tombstones, which all lack its other fields.
"""

from pymongo import IndexModel

from engine.core.clock import EARLIEST
from engine.records import Entity, Episode, Memory, Relation, Reminder, ScopeState, SessionLog

META = "meta"
SCOPES = "scopes"
JOBS = "jobs"
KEYS = "keys"
LEASES = "leases"
WORKING_MEMORY = "working_memory"
TOKENS = "tokens"
VECTORS = "vectors"
TRACES = "traces"
SCOPE_SETTINGS = "scope_settings"
SESSION_EVENTS = "session_events"
MEMORY_HISTORY = "memory_history"
RELATION_HISTORY = "relation_history"


def _index(*keys: str, having: str | None = None, unique: bool = False) -> IndexModel:
    """`having` names a field; documents with no string in it are left out."""
    options = {"partialFilterExpression": {having: {"$gte": ""}}} if having else {}
    return IndexModel([(key, 1) for key in keys], unique=unique, **options)


def _paged() -> list[IndexModel]:
    """For a page of one scope, and for a page across many."""
    return [_index("scope", "sort_key"), _index("sort_key", "scope")]


INDEXES: dict[str, list[IndexModel]] = {
    META: [],
    SCOPES: [_index("scope", unique=True)],
    JOBS: [_index("kind", "run_at"), _index("scope", "sort_key")],
    KEYS: [IndexModel("digest", unique=True), _index("scope", "sort_key")],
    LEASES: [IndexModel("kept_until", expireAfterSeconds=0)],
    TOKENS: [IndexModel("expires_at", expireAfterSeconds=0)],
    VECTORS: [_index("scope"), _index("model")],
    TRACES: [_index("scope", "sort_key"), _index("scope", "hits.memory_id")],
    Memory.collection: [
        # The last three keys let counts and validity checks skip the documents.
        _index("scope", "sort_key", "expires_at", "valid_from", "valid_to"),
        _index("sort_key", "scope"),
        _index("scope", "session", "sort_key", "expires_at"),
        _index("scope", "entity_ids", "sort_key", having="entity_ids"),
        _index("scope", "relation_ids", "sort_key", having="relation_ids"),
        _index("scope", "key", having="key", unique=True),
        _index("scope", "fingerprint", having="fingerprint"),
        _index("scope", "slot", "valid_from", "arrival", having="slot"),
        _index("scope", "source_ids", "sort_key", having="source_ids"),
        _index("scope", "restates", having="restates"),
        _index("scope", "receipts", having="receipts"),
        _index("scope", "conflict_ids", having="conflict_ids"),
        _index("scope", "subject", "sort_key", having="subject"),
        _index("scope", "novelty", "sort_key"),
        _index("scope", "kind", "importance", "sort_key"),
        IndexModel("expires_at", partialFilterExpression={"expires_at": {"$gte": EARLIEST}}),
    ],
    Entity.collection: [
        *_paged(),
        _index("scope", "name_key", "type_key", having="name_key", unique=True),
        _index("scope", "name_keys"),
        _index("scope", "anchors"),
        _index("scope", "mention_count"),
        _index("ids"),
    ],
    Relation.collection: [
        *_paged(),
        _index("scope", "subject_id", "predicate", "valid_from", "arrival"),
        _index("scope", "subject_id", "object_id"),
        _index("scope", "predicate", "sort_key"),
        _index("scope", "ends", "sort_key"),
        _index("scope", "ends", "rank"),
    ],
    Episode.collection: [
        *_paged(),
        _index("scope", "session", "sort_key"),
        _index("scope", "session", "ended_at"),
    ],
    Reminder.collection: [
        *_paged(),
        _index("scope", "key", having="key", unique=True),
        _index("scope", "state", "on_event"),
        _index("scope", "source_ids", having="source_ids"),
        _index("state", "at"),
    ],
    SessionLog.collection: [*_paged(), _index("scope", "session", having="session", unique=True)],
    ScopeState.collection: _paged(),
    SESSION_EVENTS: [_index("scope", "log_id", "sort_key")],
    WORKING_MEMORY: [_index("scope", "uses.memory_id")],
    MEMORY_HISTORY: [_index("scope", "record_id", "revision"), _index("scope", "sort_key")],
    RELATION_HISTORY: [_index("scope", "record_id"), _index("scope", "sort_key")],
    SCOPE_SETTINGS: [_index("scope", unique=True)],
}

SCOPED = [name for name in INDEXES if name not in (META, SCOPES, JOBS, KEYS, TOKENS, LEASES)]
"""What transactions write in a scope, all of which goes when the scope is forgotten."""

WATCHED = [VECTORS, KEYS]
"""What the feed carries to each server's caches, besides records."""
