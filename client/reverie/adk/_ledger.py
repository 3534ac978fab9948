"""Which of a session's events have been taken in, so that an erased memory does not come back."""

from collections.abc import Iterable
from hashlib import blake2b

from google.adk.events import Event

SEGMENT = "ingested events"
"""The scope, below a user's, whose session logs hold the ledgers as their state."""


def digest(*parts: str | None) -> str:
    return blake2b(repr(parts).encode(), digest_size=8).hexdigest()


class Ledger:
    def __init__(self, session_id: str | None, earlier: dict[str, str]) -> None:
        self._session_id = session_id
        self._invocations = dict(earlier)
        """Each event's invocation, both as digests, in the order of the session."""
        self.added: dict[str, str] = {}
        self.live: dict[str, Event] = {}
        self.rewound: list[str] = []

    def take(self, events: Iterable[Event]) -> None:
        for event in events:
            entry = digest(self._session_id, event.id)
            if event.partial or entry in self._invocations:
                continue
            if target := event.actions.rewind_before_invocation_id:
                self._rewind(digest(target))
            else:
                self.live[entry] = event
            self._invocations[entry] = self.added[entry] = digest(event.invocation_id)

    def _rewind(self, invocation: str) -> None:
        invocations = list(self._invocations.values())
        if invocation in invocations:
            for entry in list(self._invocations)[invocations.index(invocation) :]:
                self.live.pop(entry, None)
                self.rewound.append(entry)
