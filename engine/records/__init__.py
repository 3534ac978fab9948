"""The things that Reverie stores, and their form as MongoDB documents."""

from engine.records.entity import Entity
from engine.records.episode import Episode
from engine.records.memory import Memory, MemoryKind
from engine.records.record import Document, Record, RecordType, new_id
from engine.records.relation import Relation
from engine.records.reminder import Reminder, ReminderState
from engine.records.state import ScopeState, SessionEvent, SessionLog

RECORD_CLASSES: dict[RecordType, type[Record]] = {
    cls.record_type: cls
    for cls in (Memory, Entity, Relation, Episode, Reminder, SessionLog, ScopeState)
}
"""Each type comes after those that it is derived from."""


def class_of(record_id: str) -> type[Record] | None:
    """The kind of record that an id names, if it names one."""
    prefix = record_id.partition("_")[0]
    return next((cls for cls in RECORD_CLASSES.values() if cls.id_prefix == prefix), None)


__all__ = [
    "RECORD_CLASSES",
    "Document",
    "Entity",
    "Episode",
    "Memory",
    "MemoryKind",
    "Record",
    "RecordType",
    "Relation",
    "Reminder",
    "ReminderState",
    "ScopeState",
    "SessionEvent",
    "SessionLog",
    "class_of",
    "new_id",
]
