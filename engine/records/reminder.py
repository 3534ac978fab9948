from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from engine.records.index import PAGED, Index
from engine.records.record import Record


class ReminderState(StrEnum):
    WAITING = "WAITING"
    FIRED = "FIRED"


@dataclass(kw_only=True)
class Reminder(Record):
    id_prefix = "rem"
    collection = "reminders"
    indexes = (
        *PAGED,
        Index("scope", "key", having="key", unique=True),
        Index("scope", "state", "on_event"),
        Index("scope", "source_ids", having="source_ids"),
        Index("state", "at"),
    )

    text: str
    key: str | None = None
    at: datetime | None = None
    on_event: str | None = None
    on_topic: str | None = None
    state: ReminderState = ReminderState.WAITING
    fired_at: datetime | None = None
    source_ids: list[str] = field(default_factory=list, compare=False)
    """It is erased with any one of these, since its text may come from them."""

    def __post_init__(self) -> None:
        self.state = ReminderState(self.state)
