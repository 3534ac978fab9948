"""Which of a session's events are ingested, so that an erased memory does not come back."""

from collections.abc import Iterable

from google.adk.events import Event

from reverie.adk._digests import id_digest

SEGMENT = "ingested events"
"""The scope, below a user's, whose session logs list the ingested events in their state."""

# Marks a workflow's copy of a node's input, which poses as something that the user said.
_UNSTORED = "__adk_internal_unstored_event"


class IngestedEvents:
    """Sorts a session's events into those that are new, known or undone by a rewind."""

    def __init__(self, session_id: str | None, earlier: dict[str, tuple[str, float]]) -> None:
        self._session_id = session_id
        self._entries = dict(earlier)
        """By an event's digest, the digest of its invocation and its time."""
        self.added: dict[str, tuple[str, float]] = {}
        self.live: dict[str, Event] = {}
        self.rewound: list[str] = []

    def add(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.partial or _UNSTORED in (event.custom_metadata or ()):
                continue
            entry = id_digest(self._session_id, event.id)
            if entry not in self._entries:
                self.added[entry] = id_digest(event.invocation_id), event.timestamp
                self._entries[entry], self.live[entry] = self.added[entry], event
            # A known rewind too, since what it undoes may not have been known with it.
            if target := event.actions.rewind_before_invocation_id:
                self.live.pop(entry, None)
                self._rewind(id_digest(target), event.timestamp)

    def _rewind(self, target: str, until: float) -> None:
        """By time, since the parts of a session may be ingested in any order."""
        is_undone = False
        for entry, (invocation, at) in sorted(self._entries.items(), key=lambda each: each[1][1]):
            is_undone |= invocation == target
            if is_undone and at <= until:
                self.live.pop(entry, None)
                self.rewound.append(entry)
