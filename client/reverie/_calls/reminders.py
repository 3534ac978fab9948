"""Reminders, and the events that fire them."""

from collections.abc import Sequence
from datetime import datetime

from reverie._calls.call import PAGED, SCOPE, SPAN, Call, Operation, given
from reverie._calls.shapes import many, one, page
from reverie.inputs import Reach, ReminderState, Scope
from reverie.models import Page, Reminder

REMIND = Operation("mutation", "remind", one(Reminder), **SCOPE, reminder="ReminderInput!")
REMINDERS = Operation("query", "reminders", page(Reminder), **SPAN, **PAGED, state="ReminderState")
FIRE_EVENT = Operation("mutation", "fireEvent", many(Reminder), **SCOPE, name="String!")


def remind(
    text: str,
    *,
    scope: Scope,
    at: datetime | None = None,
    on_event: str | None = None,
    on_topic: str | None = None,
    key: str | None = None,
    source_ids: Sequence[str] | None = None,
) -> Call[Reminder]:
    """Set a reminder, with one of `at`, `on_event` and `on_topic`. A `key` makes a retry safe."""
    reminder = given(
        text=text, at=at, on_event=on_event, on_topic=on_topic, key=key, source_ids=source_ids
    )
    return REMIND(scope=scope, reminder=reminder, repeatable=key is not None)


def reminders(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    state: ReminderState | None = None,
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[Reminder]]:
    """A page of reminders, the latest made first."""
    return REMINDERS(
        scope=scope,
        reach=reach,
        state=state,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )


def fire_event(name: str, *, scope: Scope) -> Call[list[Reminder]]:
    """Say that an event has happened. Returns the reminders that this fired."""
    # A repeat would answer that none fired, and the caller would never act on them.
    return FIRE_EVENT(scope=scope, name=name, repeatable=False)
