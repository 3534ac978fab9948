"""Pages, changes and the other results that are not records."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

from reverie.models.records import Entity, Record, Relation, SessionLog

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class SessionEvent:
    """One JSON value in a session log, with its position and time."""

    position: int
    occurred_at: datetime
    data: Any


@dataclass(frozen=True, kw_only=True)
class Appended:
    """What `append_events` returns: the log, and the revision that the call made."""

    log: SessionLog
    revision: int


@dataclass(frozen=True, kw_only=True)
class Subgraph:
    """Some of a scope's entities, and the relations between them."""

    entities: list[Entity]
    relations: list[Relation]
    truncated: bool


@dataclass(frozen=True, kw_only=True)
class Stats:
    """How many records a scope holds, and how many of its jobs wait or have failed."""

    memories: int
    entities: int
    relations: int
    episodes: int
    pending_jobs: int
    failed_jobs: int


@dataclass(frozen=True, kw_only=True)
class ChildScope:
    """A scope directly below the one that `scopes` listed."""

    path: list[str]
    has_children: bool


@dataclass(frozen=True, kw_only=True)
class Token:
    """A short-lived stand-in for a key, to hand to a browser."""

    secret: str = field(repr=False)
    expires_at: datetime


@dataclass(frozen=True, kw_only=True)
class Change:
    """One item from `watch`: a snapshot of a record, a change to it, or a checkpoint."""

    kind: str
    cursor: str | None
    at: datetime | None
    scope: list[str] | None
    type: str | None
    record_id: str | None
    node: Record | None


@dataclass(frozen=True, kw_only=True)
class Page(Generic[T]):
    """Part of a list, with the cursors to continue or follow it."""

    nodes: list[T]
    next_cursor: str | None
    """Pass it as `after` for the next page. None on the last."""
    changes_cursor: str | None
    """For a list of records: pass it as `after` to `watch`, to keep the list current."""
