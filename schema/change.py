"""Types for the events of the change feed."""

from collections.abc import Hashable
from datetime import datetime
from typing import cast

import strawberry

from engine import feed
from engine.core import scope
from schema.fields import resolver
from schema.record import RecordType, ScopedRecord, to_node
from schema.scalars import Cursor

ChangeKind = feed.ChangeKind
strawberry.enum(
    ChangeKind,
    description="SNAPSHOT is a record that existed as the subscription began. CHECKPOINT is only a "
    "cursor: all before it has been sent. The first checkpoint follows the snapshot or catch-up "
    "and covers every write acknowledged before subscribing; others come at most 15 seconds apart. "
    "REMOVED is a revision that took a memory out of this subscription's `speaker` or `tags`; one "
    "that brings it in is UPDATED.",
)


@strawberry.type(description="One event of the feed.")
class Change:
    """Fields resolve lazily, since most subscribers reuse a result computed for another."""

    change: strawberry.Private[feed.Change]

    @property
    def share_key(self) -> Hashable:
        """Equal for events that give the same result under the same selection."""
        return self.change.identity

    @resolver("What happened.")
    def kind(self) -> ChangeKind:
        return self.change.kind

    @resolver("Keep the latest, and resume `after` it. Null in a snapshot.")
    def cursor(self) -> Cursor | None:
        return cast("Cursor | None", self.change.cursor)

    @resolver("When it happened. Null in a checkpoint.")
    def at(self) -> datetime | None:
        return self.change.at

    @resolver("The record's scope.")
    def scope(self) -> list[str] | None:
        return None if self.change.scope is None else scope.decode(self.change.scope)

    @resolver("The record's type.")
    def type(self) -> RecordType | None:
        return self.change.record_type

    @resolver("The record's id, under a name that clients' caches leave alone.")
    def record_id(self) -> strawberry.ID | None:
        return cast("strawberry.ID | None", self.change.record_id)

    @resolver(
        "The record as this change left it, with its links as they are now. Null in DELETED, "
        "REMOVED and CHECKPOINT, and when that content has since been erased or has expired."
    )
    def node(self) -> ScopedRecord | None:
        return to_node(self.change.record)
