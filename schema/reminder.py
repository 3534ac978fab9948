"""The Reminder type and its input."""

from datetime import datetime

import strawberry

from engine import records
from schema.connection import Connection, Paginator
from schema.context import Info
from schema.fields import described, optional, resolver
from schema.memory import OLDEST_MEMORIES, Memory
from schema.paging import Paging, paged
from schema.record import ScopedRecord

ReminderState = records.ReminderState
strawberry.enum(ReminderState, description="A reminder fires once, as an UPDATED change.")


@strawberry.type(description="Something to bring up later. Forget it to cancel or dismiss it.")
class Reminder(ScopedRecord):
    text: str = described("What to bring up.")
    key: str | None = described("The caller's name for it, unique among the scope's reminders.")
    state: ReminderState = described("Whether it has fired.")
    at: datetime | None = described("The time that it waits for.")
    on_event: str | None = described("The event that it waits for.")
    on_topic: str | None = described("The topic that it waits for.")
    fired_at: datetime | None = described("When it fired.")

    @resolver("The memories that it came from.")
    async def sources(self, info: Info, first: int = 20) -> list[Memory]:
        return await self.linked_by_ids(info, "source_ids", records.Memory, first)

    @paged("All of `sources`, oldest first.")
    async def sources_connection(self, info: Info, paging: Paging) -> Connection[Memory]:
        return await self.page_by_ids(info, "source_ids", records.Memory, OLDEST_MEMORIES, paging)


REMINDERS: Paginator[Connection[Reminder]] = Paginator("reminders", Connection, Reminder.wrap, True)


@strawberry.input(description="A reminder, with exactly one of `at`, `onEvent` and `onTopic`.")
class ReminderInput:
    text: str = described("What to bring up, in at most 4,000 characters.")
    key: str | None = optional(
        "Makes a retry safe. Writing a key again with other content resets it to WAITING."
    )
    at: datetime | None = optional("Fire at this time, or at once if it has passed.")
    on_event: str | None = optional("Fire when `fireEvent` names this event in the scope.")
    on_topic: str | None = optional(
        "Fire when a later message or fact in the scope touches this topic."
    )
    source_ids: list[strawberry.ID] | None = optional(
        "Memories that it came from. It is erased with any one of them."
    )
