"""The open subscriptions."""

import asyncio
from dataclasses import dataclass

from engine.core.errors import ReverieError
from engine.core.scope import lineage
from engine.feed.change import Change
from engine.feed.filter import ChangeFilter
from engine.feed.position import Position


@dataclass(slots=True, eq=False)
class Subscriber:
    """One subscription's position. It queues nothing, so a slow one costs no extra memory."""

    wanted: ChangeFilter
    sent: Position = ""
    unread_from: Position | None = None
    """Where its unread changes begin; None while it has read all that the server has."""
    checkpoint_due: bool = False
    failure: ReverieError | None = None
    waiter: asyncio.Future[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self.unread_from is None and not self.checkpoint_due and self.failure is None

    def check(self) -> None:
        if self.failure is not None:
            raise self.failure.with_traceback(None)

    def wake(self) -> None:
        if self.waiter is not None and not self.waiter.done():
            self.waiter.set_result(None)


class Subscribers:
    """The open subscriptions by scope, so that a change costs nothing in other scopes."""

    def __init__(self) -> None:
        self.all: set[Subscriber] = set()
        self._by_scope: dict[str, set[Subscriber]] = {}

    def add(self, subscriber: Subscriber) -> None:
        self.all.add(subscriber)
        for scope in subscriber.wanted.scope_set.scopes:
            self._by_scope.setdefault(scope, set()).add(subscriber)

    def remove(self, subscriber: Subscriber) -> None:
        self.all.remove(subscriber)
        for scope in subscriber.wanted.scope_set.scopes:
            self._by_scope[scope].remove(subscriber)
            if not self._by_scope[scope]:
                del self._by_scope[scope]

    def notify(self, change: Change, previous: Position) -> None:
        for scope in lineage(change.scope or ""):
            for subscriber in self._by_scope.get(scope, ()):
                if subscriber.unread_from is None and subscriber.wanted.matches(change):
                    subscriber.unread_from = previous
                    subscriber.wake()

    def fail_all(self, failure: ReverieError) -> None:
        for subscriber in self.all:
            subscriber.failure = failure
            subscriber.wake()
