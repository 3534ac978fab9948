"""What calls take. Each key is the GraphQL input field of that name, which the schema describes."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal, Required, TypeAlias, TypedDict

Scope: TypeAlias = str | Sequence[str]
"""A path of segments. A string is one segment, whatever it holds."""

Reach: TypeAlias = Literal["EXACT", "WITH_ANCESTORS", "WITH_DESCENDANTS"]
Order: TypeAlias = Literal["NEWEST_FIRST", "OLDEST_FIRST"]
RecallMode: TypeAlias = Literal["KEYWORD", "BALANCED", "DEEP"]
BlockEdit: TypeAlias = Literal["REPLACE", "APPEND", "PREPEND"]
Feedback: TypeAlias = Literal["CONFIRM", "CORRECT", "WRONG", "IRRELEVANT"]
ReminderState: TypeAlias = Literal["WAITING", "FIRED"]
Role: TypeAlias = Literal["READ", "WRITE", "ADMIN"]
MemoryKind: TypeAlias = Literal["MESSAGE", "FACT", "PROCEDURE", "DOCUMENT", "SUMMARY", "BLOCK"]
RecordType: TypeAlias = Literal[
    "MEMORY", "ENTITY", "RELATION", "EPISODE", "REMINDER", "SESSION_LOG", "SCOPE_STATE"
]


class MemoryFields(TypedDict, total=False):
    """All that can be said of a memory besides its text: the keywords of `remember`."""

    kind: MemoryKind | None
    key: str | None
    slot: str | None
    session: str | None
    speaker: str | None
    role: str | None
    tags: Sequence[str] | None
    metadata: Mapping[str, Any] | None
    importance: float | None
    confidence: float | None
    occurred_at: datetime | None
    valid_from: datetime | None
    valid_to: datetime | None
    expires_at: datetime | None
    source_ids: Sequence[str] | None


class MemoryInput(MemoryFields):
    """One memory for `remember_many` to store."""

    text: str


class MemoryPatch(TypedDict, total=False):
    """Changes to a memory. A key that is left out stays as it is, and None clears it."""

    text: str
    tags: Sequence[str] | None
    metadata: Mapping[str, Any] | None
    importance: float | None
    confidence: float | None
    valid_to: datetime | None
    expires_at: datetime | None


MetadataCondition = TypedDict(
    "MetadataCondition",
    {
        "path": Required[Sequence[str]],
        "eq": Any,
        "in": Sequence[Any],
        "gte": Any,
        "lte": Any,
        "exists": bool,
    },
    total=False,
)
"""A test of the value at one path in a memory's metadata."""


class MemoryFilter(TypedDict, total=False):
    """Conditions that a memory must all meet to be listed, recalled or forgotten."""

    kinds: Sequence[MemoryKind]
    keys: Sequence[str]
    slot: str
    session: str
    speaker: str
    role: str
    tags: Sequence[str]
    entity_id: str
    metadata: Sequence[MetadataCondition]
    archived: bool
    in_conflict: bool
    since: datetime
    until: datetime
    valid_at: datetime
    any_validity: bool


class SessionEventInput(TypedDict, total=False):
    """Any JSON value to append to a session log, and when it happened."""

    data: Required[Any]
    occurred_at: datetime | None


class StatePatch(TypedDict, total=False):
    """Keys to set in a session's state, and keys to remove from it."""

    set: Mapping[str, Any]
    remove: Sequence[str]


class ScopeStatePatch(StatePatch):
    """Changes to the state that all the sessions in and below a scope share."""

    scope: Scope
