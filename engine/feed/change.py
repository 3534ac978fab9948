"""One event of the feed."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum

import bson

from engine.core import clock
from engine.feed.position import Position
from engine.records import RECORD_CLASSES, Document, Entity, Memory, Record, RecordType
from engine.records.memory import hash_labels
from engine.records.record import hash_session

CLASS_BY_COLLECTION = {cls.collection: cls for cls in RECORD_CLASSES}
_HASH_BYTES = 56


class ChangeKind(Enum):
    """What happened to a record, or that an event is a snapshot's or a checkpoint."""

    SNAPSHOT = "SNAPSHOT"
    CHECKPOINT = "CHECKPOINT"
    CREATED = "CREATED"
    UPDATED = "UPDATED"
    DELETED = "DELETED"
    REMOVED = "REMOVED"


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
    merged_ids: Sequence[str] | None = ()
    """The other ids that lead to the record. None where an older server did not store them."""
    label_hashes: Sequence[bytes] | None = ()
    """Of a memory's speaker and tags. None in an older server's tombstone."""
    previous_label_hashes: Sequence[bytes] | None = ()
    """The same, before an update. None where an older server made it."""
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
        # Filters make UPDATED for some of what is REMOVED for others, and both may lack a record.
        return self.cursor and (self.cursor, self.scope, self.state is None, self.record is None)

    @staticmethod
    def of(
        kind: ChangeKind, cls: type[Record], document: Document, visibility: Visibility
    ) -> "Change":
        erased = "erased" in document
        change = Change(
            ChangeKind.DELETED if erased else kind,
            at=document.get("updated_at"),
            scope=document["scope"],
            record_type=RecordType(cls),
            record_id=document["_id"],
            memory_kind=document.get("kind"),
            session_hash=document.get("session_hash") or hash_session(document.get("session")),
            merged_ids=document.get("merged_ids", None if erased and cls is Entity else ()),
            # Near enough to its bytes in memory; parsed JSON is several times its text.
            size=1500 + len(bson.encode(document)) + 3 * len(document.get("metadata", "")),
            visibility=visibility,
            state=None if erased else cls.from_document(document),
        )
        if cls is Memory:
            change._read_labels(document)
        return change

    def _read_labels(self, document: Document) -> None:
        if not isinstance(self.state, Memory):
            self.label_hashes = document.get("label_hashes")
            return
        self.label_hashes = hash_labels(self.state.speaker, self.state.tags)
        self.size += _HASH_BYTES * len(self.label_hashes)
        if self.kind is ChangeKind.UPDATED:
            previous = document.get("previous", {})
            is_known = previous.get("revision") == self.state.revision - 1
            self.previous_label_hashes = (
                previous.get("label_hashes", self.label_hashes) if is_known else None
            )
