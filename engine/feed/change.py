"""One event of the feed, and the filter that a subscription applies to it."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import Enum

import bson

from engine.core import clock
from engine.core.scope import ScopeSet
from engine.feed.position import Position
from engine.records import RECORD_CLASSES, Document, MemoryKind, Record, RecordType
from engine.records.record import hash_session

CLASS_BY_COLLECTION = {cls.collection: cls for cls in RECORD_CLASSES}
IN_SESSIONS = frozenset(
    RecordType(cls) for cls in RECORD_CLASSES if any(f.name == "session" for f in fields(cls))
)


class ChangeKind(Enum):
    """What happened to a record, or that an event is a snapshot's or a checkpoint."""

    SNAPSHOT = "SNAPSHOT"
    CHECKPOINT = "CHECKPOINT"
    CREATED = "CREATED"
    UPDATED = "UPDATED"
    DELETED = "DELETED"


@dataclass(slots=True, weakref_slot=True)
class Visibility:
    """A record's latest known state, which decides whether its past states may be sent."""

    erased: bool = False
    revision: int = 0
    expires_at: datetime | None = None
    redacted_below: int = 0

    def update(self, document: Document | None) -> None:
        """`document` is a state of the record, or None if it is gone. They come in any order."""
        if document is None or "erased" in document:
            self.erased = True
        elif document["revision"] >= self.revision:
            self.revision = document["revision"]
            self.expires_at = document.get("expires_at")
            self.redacted_below = document.get("redacted_below", 0)

    def allows(self, record: Record) -> bool:
        if self.erased or record.revision < self.redacted_below:
            return False
        return self.expires_at is None or self.expires_at > clock.now()


@dataclass(slots=True, eq=False)
class Change:
    """One event of the feed, shared by all the subscribers that get it."""

    kind: ChangeKind
    position: Position = ""
    cursor: str | None = None
    at: datetime | None = None
    scope: str | None = None
    record_type: RecordType | None = None
    record_id: str | None = None
    memory_kind: str | None = None
    session_hash: str | None = None
    size: int = 0
    visibility: Visibility = field(default_factory=Visibility)
    state: Record | None = None

    @property
    def record(self) -> Record | None:
        """The record as of this change, unless that content is now erased or expired."""
        return self.state if self.state is not None and self.visibility.allows(self.state) else None

    @property
    def identity(self) -> Hashable:
        """Equal for events that show the same, and holds no content. None in a snapshot."""
        return self.cursor and (self.cursor, self.scope, self.record is None)

    @staticmethod
    def of(
        kind: ChangeKind, cls: type[Record], document: Document, visibility: Visibility
    ) -> "Change":
        erased = "erased" in document
        return Change(
            ChangeKind.DELETED if erased else kind,
            at=document.get("updated_at"),
            scope=document["scope"],
            record_type=RecordType(cls),
            record_id=document["_id"],
            memory_kind=document.get("kind"),
            session_hash=document.get("session_hash") or hash_session(document.get("session")),
            # Near enough to its bytes in memory; parsed JSON is several times its text.
            size=1500 + len(bson.encode(document)) + 3 * len(document.get("metadata", "")),
            visibility=visibility,
            state=None if erased else cls.from_document(document),
        )


@dataclass(frozen=True, slots=True)
class ChangeFilter:
    """The scopes, types, session and kinds that a subscription asked for."""

    scope_set: ScopeSet
    types: frozenset[RecordType]
    session: str | None
    session_hash: str | None
    kinds: frozenset[MemoryKind] | None

    @staticmethod
    def of(
        scope_set: ScopeSet,
        types: Collection[RecordType] | None,
        session: str | None,
        kinds: Collection[MemoryKind] | None,
    ) -> "ChangeFilter":
        """With no types named, it takes those that all the other conditions apply to."""
        if types is None and kinds is not None:
            types = [RecordType.MEMORY]
        elif types is None:
            types = list(RecordType) if session is None else IN_SESSIONS
        narrowed = None if kinds is None else frozenset(kinds)
        return ChangeFilter(scope_set, frozenset(types), session, hash_session(session), narrowed)

    def matches(self, change: Change) -> bool:
        record_type = change.record_type
        if (
            record_type not in self.types
            or change.scope is None
            or change.scope not in self.scope_set
        ):
            return False
        if self.session_hash not in (None, change.session_hash) and record_type in IN_SESSIONS:
            return False
        if self.kinds is None or record_type is not RecordType.MEMORY:
            return True
        return change.memory_kind in self.kinds

    def query(self, record_type: RecordType) -> Document:
        """The same conditions, for stored records of one type."""
        query = self.scope_set.query()
        if self.session is not None and record_type in IN_SESSIONS:
            query["session"] = self.session
        if self.kinds is not None and record_type is RecordType.MEMORY:
            query["kind"] = {"$in": list(self.kinds)}
        return query
