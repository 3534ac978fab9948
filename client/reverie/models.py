"""What calls return. Each field is the GraphQL field of that name, which the schema describes.

Kinds and types are plain strings, since a newer server may have more of them.

Pickles and LangGraph's checkpoints name a class by its module, so these must stay in this one.
They may lack a field that was added later, which therefore needs a plain default.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Generic, TypeVar

T = TypeVar("T")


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
    # Not compared, so that a memory still equals its copy from a 0.1.0 pickle or server.
    source_ids: list[str] | None = field(default=None, compare=False)
    """The memories that it was derived from. None only from a 0.1.0 server."""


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


@dataclass(frozen=True, kw_only=True)
class Hit:
    """A memory that `recall` found, with its best passage and how well that matches."""

    memory: Memory
    excerpt: str
    relevance: float
    score: float
    superseded_by: Memory | None = None
    """The later memory that replaced what this one says on the query's subject."""


@dataclass(frozen=True, kw_only=True)
class Context:
    """Text for a prompt, within a budget of tokens, and the memories that it quotes."""

    text: str
    tokens: int
    memories: list[Memory]


@dataclass(frozen=True, kw_only=True)
class Profile:
    """What matters most in a scope now."""

    subject: Entity | None
    """Whom it is about. None where several people speak, or nothing is known of anyone."""
    relations: list[Relation]
    blocks: list[Memory]
    facts: list[Memory]
    entities: list[Entity]
    episodes: list[Episode]


@dataclass(frozen=True, kw_only=True)
class SessionWindow:
    """A session as its latest summary and the turns since, within a budget of tokens."""

    text: str
    tokens: int
    summary: Memory | None
    turns: list[Memory]
    turns_omitted: int
    needs_compaction: bool


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One thing that consolidation did, or would do: PROMOTED, FOLDED or CONFLICT."""

    kind: str
    text: str
    other_text: str | None


@dataclass(frozen=True, kw_only=True)
class ConsolidationReport:
    """What `consolidate` returns: its totals, and its first 200 findings."""

    reviewed: int
    promoted: int
    folded: int
    conflicts: int
    reflected: int
    remaining: int
    findings: list[Finding]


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
    previous_cursor: str | None = None
    """Pass it as `before`, with `last`, for the previous page. None on the first."""
    total_count: int | None = None
    """How many match, over all pages. None unless `total_count=True` asked for it."""
