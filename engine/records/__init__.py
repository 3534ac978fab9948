"""The things that Reverie stores, and their form as MongoDB documents."""

from enum import Enum

from engine.records.document import Document
from engine.records.entity import Entity
from engine.records.episode import Episode
from engine.records.memory import Memory, MemoryKind
from engine.records.record import Record, new_id
from engine.records.relation import Relation
from engine.records.reminder import Reminder, ReminderState
from engine.records.state import ScopeState, SessionEvent, SessionLog


class RecordType(Enum):
    """The one list of record classes, which storage, the feed, erasure and export all follow.

    Each comes after those that it is derived from.
    """

    MEMORY = Memory
    ENTITY = Entity
    RELATION = Relation
    EPISODE = Episode
    REMINDER = Reminder
    SESSION_LOG = SessionLog
    SCOPE_STATE = ScopeState


RECORD_CLASSES: tuple[type[Record], ...] = tuple(each.value for each in RecordType)


def class_of(record_id: str) -> type[Record] | None:
    """The kind of record that an id names, if it names one."""
    prefix = record_id.partition("_")[0]
    return next((cls for cls in RECORD_CLASSES if cls.id_prefix == prefix), None)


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
