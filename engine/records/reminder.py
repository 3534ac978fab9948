from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from engine.records.fields import AlwaysExported, ErasedWith, Label, MemoryId, Text, Unique
from engine.records.index import PAGED, Index
from engine.records.record import Record


class ReminderState(StrEnum):
    """Whether a reminder is still to fire."""

    WAITING = "WAITING"
    FIRED = "FIRED"


@dataclass(kw_only=True)
class Reminder(Record):
    """A note to bring up at a time, on an event or when a topic comes up."""

    id_prefix = "rem"
    collection = "reminders"
    indexes = (
        *PAGED,
        Index("scope", "key", having="key", unique=True),
        Index("scope", "state", "on_event"),
        Index("scope", "source_ids", having="source_ids"),
        Index("state", "at"),
    )

    text: Text
    key: Label | None = None
    on_event: Label | None = None
    on_topic: Label | None = None
    at: datetime | None = None
    state: AlwaysExported[ReminderState] = ReminderState.WAITING
    fired_at: datetime | None = None
    source_ids: ErasedWith[Unique[MemoryId]] = field(default_factory=list, compare=False)
    """It is erased with any one of these, since its text may come from them."""

    def __post_init__(self) -> None:
        self.state = ReminderState(self.state)
