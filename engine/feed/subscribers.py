"""Who is following the feed, found by scope so that a change costs nothing elsewhere."""

import asyncio
from dataclasses import dataclass

from engine.core.errors import ReverieError
from engine.core.scope import lineage
from engine.feed.change import Change, ChangeFilter
from engine.feed.position import Position


@dataclass(slots=True, eq=False)
class Follower:
    """One subscription's place. It queues nothing, so a slow one costs no more than a fast one."""

    wanted: ChangeFilter
    sent: Position = ""
    behind: Position | None = None
    """Where its unread changes begin; None while it has read all that the server has."""
    owes_checkpoint: bool = False
    failure: ReverieError | None = None
    waiter: asyncio.Future[None] | None = None

    @property
    def is_idle(self) -> bool:
        return self.behind is None and not self.owes_checkpoint and self.failure is None

    def check(self) -> None:
        if self.failure is not None:
            raise self.failure.with_traceback(None)

    def wake(self) -> None:
        if self.waiter is not None and not self.waiter.done():
            self.waiter.set_result(None)


class Followers:
    def __init__(self) -> None:
        self.all: set[Follower] = set()
        self._by_scope: dict[str, set[Follower]] = {}

    def add(self, follower: Follower) -> None:
        self.all.add(follower)
        for scope in follower.wanted.span.scopes:
            self._by_scope.setdefault(scope, set()).add(follower)

    def remove(self, follower: Follower) -> None:
        self.all.remove(follower)
        for scope in follower.wanted.span.scopes:
            self._by_scope[scope].remove(follower)
            if not self._by_scope[scope]:
                del self._by_scope[scope]

    def notify(self, change: Change, previous: Position) -> None:
        for scope in lineage(change.scope or ""):
            for follower in self._by_scope.get(scope, ()):
                if follower.behind is None and follower.wanted.matches(change):
                    follower.behind = previous
                    follower.wake()

    def fail_all(self, failure: ReverieError) -> None:
        for follower in self.all:
            follower.failure = failure
            follower.wake()
