"""What calls return. Each field is the GraphQL field of that name, which the schema describes.

Kinds and types are plain strings, since a newer server may have more of them.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Record:
    id: str
    scope: list[str]
    revision: int
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, kw_only=True)
class Memory(Record):
    kind: str
    text: str
    key: str | None
    slot: str | None
    session: str | None
    speaker: str | None
    role: str | None
    tags: list[str]
    metadata: dict[str, Any]
    importance: float
    confidence: float
    occurred_at: datetime
    valid_from: datetime | None
    valid_to: datetime | None
    expires_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Entity(Record):
    name: str
    type: str | None
    aliases: list[str]
    metadata: dict[str, Any]
    mention_count: int


@dataclass(frozen=True, kw_only=True)
class Relation(Record):
    subject_id: str
    predicate: str
    object_id: str
    exclusive: bool
    weight: int
    valid_from: datetime | None
    valid_to: datetime | None


@dataclass(frozen=True, kw_only=True)
class Episode(Record):
    session: str | None
    title: str
    summary: str
    started_at: datetime
    ended_at: datetime
    message_count: int


@dataclass(frozen=True, kw_only=True)
class Reminder(Record):
    text: str
    key: str | None
    state: str
    at: datetime | None
    on_event: str | None
    on_topic: str | None
    fired_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class ScopeState(Record):
    state: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class SessionLog(Record):
    session: str
    state: dict[str, Any]
    scope_states: list[ScopeState]
    event_count: int
    last_event_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class SessionEvent:
    position: int
    occurred_at: datetime
    data: Any


@dataclass(frozen=True, kw_only=True)
class Appended:
    log: SessionLog
    revision: int


@dataclass(frozen=True, kw_only=True)
class Hit:
    memory: Memory
    excerpt: str
    relevance: float
    score: float


@dataclass(frozen=True, kw_only=True)
class Context:
    text: str
    tokens: int
    memories: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Subgraph:
    entities: list[Entity]
    relations: list[Relation]
    truncated: bool


@dataclass(frozen=True, kw_only=True)
class Stats:
    memories: int
    entities: int
    relations: int
    episodes: int
    pending_jobs: int
    failed_jobs: int


@dataclass(frozen=True, kw_only=True)
class ChildScope:
    path: list[str]
    has_children: bool


@dataclass(frozen=True, kw_only=True)
class Change:
    kind: str
    cursor: str | None
    at: datetime | None
    scope: list[str] | None
    type: str | None
    record_id: str | None
    node: Record | None


@dataclass(frozen=True, kw_only=True)
class Page(Generic[T]):
    nodes: list[T]
    next_cursor: str | None
    """Pass it as `after` for the next page. None on the last."""
    changes_cursor: str | None
    """For a list of records: pass it as `after` to `watch`, to keep the list current."""
