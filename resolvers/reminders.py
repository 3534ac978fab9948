"""Root fields for reminders."""

from functools import partial

import strawberry

from engine.agent.reminders import ReminderDraft
from schema.connection import Connection
from schema.context import Info
from schema.fields import provided_fields, resolver
from schema.paging import Paging, paged
from schema.record import Reach
from schema.reminder import REMINDERS, Reminder, ReminderInput, ReminderState


@strawberry.type
class ReminderQuery:
    """The query that lists reminders."""

    @paged("Reminders, the latest made first.")
    async def reminders(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        state: ReminderState | None = None,
    ) -> Connection[Reminder]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.reminders.page, rights, scope, reach, state)
        return await REMINDERS.page(info, paging, fetch)


@strawberry.type
class ReminderMutation:
    """Mutations that set reminders and fire events."""

    @resolver("Sets a reminder. It fires exactly once, whichever servers are running.")
    async def remind(self, info: Info, scope: list[str], reminder: ReminderInput) -> Reminder:
        engine, rights = info.context.engine, info.context.rights
        draft = ReminderDraft(**provided_fields(reminder))
        return Reminder.of(await engine.reminders.remind(rights, scope, draft))

    @resolver("Says that an event has happened, and returns the scope's reminders that this fired.")
    async def fire_event(self, info: Info, scope: list[str], name: str) -> list[Reminder]:
        engine, rights = info.context.engine, info.context.rights
        return Reminder.wrap(await engine.reminders.fire_event(rights, scope, name))
