"""What is stored in a scope."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Record:
    """The fields of everything that is stored in a scope and reported by `watch`."""

    id: str
    scope: list[str]
    revision: int
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, kw_only=True)
class Procedure:
    """The steps and triggers in a PROCEDURE memory's text, and how often it has worked."""

    steps: list[str]
    triggers: list[str]
    successes: int
    failures: int


@dataclass(frozen=True, kw_only=True)
class Memory(Record):
    """A stored text, such as a message, a fact or a passage of a document."""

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
    procedure: Procedure | None = None
    """None unless its kind is PROCEDURE."""


@dataclass(frozen=True, kw_only=True)
class Entity(Record):
    """A person, place or thing that memories mention: a node of the graph."""

    name: str
    type: str | None
    aliases: list[str]
    metadata: dict[str, Any]
    mention_count: int


@dataclass(frozen=True, kw_only=True)
class Relation(Record):
    """An edge of the graph, such as `works_at`, and the time for which it holds."""

    subject_id: str
    predicate: str
    object_id: str
    exclusive: bool
    weight: int
    valid_from: datetime | None
    valid_to: datetime | None
    # These three change with no new revision, so they are not compared, and `watch` omits them.
    subject: Entity | None = field(default=None, compare=False)
    object: Entity | None = field(default=None, compare=False)
    quote: str | None = field(default=None, compare=False)
    """The words that it rests on. None if it has none, as when a caller stated it."""


@dataclass(frozen=True, kw_only=True)
class Episode(Record):
    """A stretch of a conversation, with a title and a summary."""

    session: str | None
    title: str
    summary: str
    started_at: datetime
    ended_at: datetime
    message_count: int


@dataclass(frozen=True, kw_only=True)
class Reminder(Record):
    """A text that comes up at a time, on an event or with a topic."""

    text: str
    key: str | None
    state: str
    at: datetime | None
    on_event: str | None
    on_topic: str | None
    fired_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class ScopeState(Record):
    """JSON state that all the sessions in and below a scope share."""

    state: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class SessionLog(Record):
    """An agent framework's session: its state, and how many events it has."""

    session: str
    state: dict[str, Any]
    scope_states: list[ScopeState]
    event_count: int
    last_event_at: datetime | None
