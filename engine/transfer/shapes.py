"""The types of line in an export, and their fields. A name here can never change."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache

from engine.core.clock import format_time
from engine.core.errors import BadInput
from engine.core.limits import Limits
from engine.records import (
    Document,
    Entity,
    Episode,
    Memory,
    MemoryKind,
    Record,
    Relation,
    Reminder,
    ReminderState,
    ScopeState,
    SessionLog,
)
from engine.records.strength import LEAST_STABILITY, MOST_STABILITY
from engine.records.validity import RESTATEMENTS_KEPT
from engine.store import layout
from engine.transfer import values
from engine.transfer.values import Reader, flag, id_of, label, set_of, text, time


@dataclass(frozen=True, eq=False)
class Shape:
    """Fields are named here as the engine names them, and in a file in camelCase."""

    name: str
    collection: str
    required: dict[str, Reader]
    optional: dict[str, Reader] = field(default_factory=dict)
    cls: type[Record] | None = None

    @property
    def readers(self) -> dict[str, Reader]:
        return self.required | self.optional

    @property
    def is_record(self) -> bool:
        return self.cls is not None and self.cls.collection == self.collection

    def write(self, scope: list[str], stored: Document) -> Document:
        fields: Document = {"type": self.name, "scope": scope}
        for name in self.readers:
            if name in self.required or stored.get(name) not in (None, []):
                fields[public_name(name)] = _to_json(stored[name])
        return fields

    def read(self, fields: Document, limits: Limits) -> Document:
        given = {name: each for name, each in fields.items() if name not in ("type", "scope")}
        read = {}
        for name, reader in self.readers.items():
            public = public_name(name)
            if name in self.required and public not in given:
                raise BadInput(f"{public}: missing")
            if (value := given.pop(public, None)) is not None or name in self.required:
                read[name] = reader(public, value, limits)
        if given:
            raise BadInput(f"{next(iter(given))!r:.60}: is no field of the type {self.name}")
        return read


@cache
def public_name(name: str) -> str:
    # A line's own `type` says what it is.
    return "entityType" if name == "type" else re.sub("_(.)", lambda m: m[1].upper(), name)


def _to_json(value: object) -> object:
    if isinstance(value, list):
        return [_to_json(each) for each in value]
    return format_time(value) if isinstance(value, datetime) else value


def _record(cls: type[Record]) -> dict[str, Reader]:
    return {"id": id_of(cls), "revision": values.whole(1), "created_at": time, "updated_at": time}


def _revisions(name: str, collection: str, of: Shape) -> Shape:
    required = of.required | {"superseded_at": time}
    return Shape(name, collection, required, of.optional, of.cls)


_count, _fraction = values.whole(0), values.number(0, 1)
_seconds = values.whole(0, values.GRAPHQL_INT)
_receipts = values.list_of(values.matching("[0-9a-f]{0,64}", "hex digits"), 10_000)
_ARRIVAL = {"arrival": values.matching("[0-9a-f]{25}", "25 hex digits")}
_SPAN = {
    **dict.fromkeys(("valid_from", "stated_valid_to", "valid_to"), time),
    "restated_at": set_of(time, RESTATEMENTS_KEPT),
}

SETTINGS = Shape(
    "settings",
    layout.SCOPE_SETTINGS,
    {},
    {
        "retention_seconds": _seconds,
        "extract_entities": flag,
        "form_episodes": flag,
        "consolidate_every_seconds": _seconds,
    },
)
ENTITY = Shape(
    "entity",
    Entity.collection,
    _record(Entity) | {"name": label},
    {
        "type": label,
        "aliases": set_of(label),
        "metadata": values.merged_metadata,
        "mention_count": _count,
        "asserted": flag,
        "merged_ids": set_of(id_of(Entity)),
        "redacted_below": _count,
    },
    Entity,
)
RELATION = Shape(
    "relation",
    Relation.collection,
    _record(Relation)
    | _ARRIVAL
    | {"subject_id": id_of(Entity), "predicate": label, "object_id": id_of(Entity)},
    {"exclusive": flag, "weight": _count, **_SPAN, "asserted": flag, "independent": flag},
    Relation,
)
MEMORY = Shape(
    "memory",
    Memory.collection,
    _record(Memory)
    | _ARRIVAL
    | {"kind": values.one_of(MemoryKind), "text": text, "occurred_at": time},
    {
        **dict.fromkeys(("key", "slot", "session", "speaker", "role"), label),
        "tags": set_of(label),
        "metadata": values.metadata,
        **dict.fromkeys(("importance", "confidence", "novelty"), _fraction),
        **_SPAN,
        **dict.fromkeys(("expires_at", "reinforced_at", "used_at", "placed_at"), time),
        "archived_text": text,
        **dict.fromkeys(("successes", "failures", "reinforcements", "uses"), _count),
        "stability": values.number(LEAST_STABILITY, MOST_STABILITY),
        **dict.fromkeys(("source_ids", "conflict_ids"), set_of(id_of(Memory))),
        **dict.fromkeys(("duplicate_of", "restates"), id_of(Memory)),
        **dict.fromkeys(("independent", "fragile", "needs_linking"), flag),
        "entity_ids": set_of(id_of(Entity)),
        **dict.fromkeys(("relation_ids", "cited_by"), set_of(id_of(Relation))),
        "highlight": values.matching(".{0,4000}", "at most 4,000 characters"),
        "salience": values.number(0, 10**6),
        **dict.fromkeys(("linked_as", "signature", "subject", "stance"), label),
        "observation": values.observation,
        "reflections": values.list_of(label),
        "receipts": _receipts,
    },
    Memory,
)
RELATION_REVISION = _revisions("relationRevision", Relation.history_collection, RELATION)
MEMORY_REVISION = _revisions("memoryRevision", Memory.history_collection, MEMORY)
EPISODE = Shape(
    "episode",
    Episode.collection,
    _record(Episode) | {"started_at": time, "ended_at": time, "message_count": _count},
    {"session": label, "redacted_below": _count},
    Episode,
)
REMINDER = Shape(
    "reminder",
    Reminder.collection,
    _record(Reminder) | _ARRIVAL | {"text": text, "state": values.one_of(ReminderState)},
    {
        **dict.fromkeys(("key", "on_event", "on_topic"), label),
        **dict.fromkeys(("at", "fired_at"), time),
        "source_ids": set_of(id_of(Memory)),
    },
    Reminder,
)
SESSION_EVENT = Shape(
    "sessionEvent",
    layout.SESSION_EVENTS,
    {"log_id": id_of(SessionLog), "position": _count, "occurred_at": time}
    | _ARRIVAL
    | {"data": values.event_data},
)
SESSION_LOG = Shape(
    "sessionLog",
    SessionLog.collection,
    _record(SessionLog)
    | _ARRIVAL
    | {"session": label, "state": values.state, "event_count": _count},
    {"last_event_at": time, "receipts": _receipts},
    SessionLog,
)
SCOPE_STATE = Shape(
    "scopeState",
    ScopeState.collection,
    _record(ScopeState) | _ARRIVAL | {"state": values.state},
    cls=ScopeState,
)
WORKING_MEMORY = Shape(
    "workingMemory",
    layout.WORKING_MEMORY,
    {
        "session_hash": values.matching("[0-9a-f]{24}", "24 hex digits"),
        "at": time,
        "levels": values.levels,
    },
)

SHAPES = {
    shape.name: shape
    for shape in (
        *(SETTINGS, ENTITY, RELATION, RELATION_REVISION, MEMORY, MEMORY_REVISION, EPISODE),
        *(REMINDER, SESSION_EVENT, SESSION_LOG, SCOPE_STATE, WORKING_MEMORY),
    )
}
"""In the order of writing and of restoring, in which erasing what is there so far is complete."""
