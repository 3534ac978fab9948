"""Group commit: calls that queue behind a scope's writer share the next transaction."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

from engine.core.background import Background
from engine.core.outages import is_outage
from engine.store.store import Store, without_waiting
from engine.store.transaction import Transaction

C = TypeVar("C")
R = TypeVar("R")
GroupWork: TypeAlias = Callable[[Transaction], Awaitable[Sequence[R]]]
"""Gives a result for each call of the group."""


@dataclass(eq=False)
class _Queued(Generic[C, R]):
    call: C
    outcome: asyncio.Future[R]
    most_in_group: int | None = None


class GroupCommit(Generic[C, R]):
    """Writes each scope's calls in the order of arrival. None waits for a group to fill."""

    def __init__(
        self,
        store: Store,
        first_group: Callable[[Iterable[C]], int],
        prepare: Callable[[str, Sequence[C]], GroupWork[R]],
    ) -> None:
        """`first_group` says how many of the waiting calls can share a transaction: at least 1."""
        self._store = store
        self._first_group = first_group
        self._prepare = prepare
        self._queues: dict[str, deque[_Queued[C, R]]] = {}
        self._background = Background()

    async def write(self, scope: str, call: C) -> R:
        """A call that is cancelled before its transaction begins writes nothing."""
        # Each call waits by itself, or it could join a group that an erasure is about to follow.
        await self._store.wait_to_write([scope])
        if scope not in self._queues:
            self._queues[scope] = deque()
            with without_waiting():
                self._background.spawn(self._drain(scope))
        queued: _Queued[C, R] = _Queued(call, asyncio.Future())
        self._queues[scope].append(queued)
        return await queued.outcome

    async def _drain(self, scope: str) -> None:
        queue, group = self._queues[scope], list[_Queued[C, R]]()
        try:
            while queue:
                group.clear()
                await self._write_next(scope, queue, group)
        finally:
            del self._queues[scope]
            for each in (*group, *queue):
                each.outcome.cancel()

    async def _write_next(
        self, scope: str, queue: deque[_Queued[C, R]], group: list[_Queued[C, R]]
    ) -> None:
        def take_group() -> GroupWork[R] | None:
            waiting = [each for each in queue if not each.outcome.done()]
            queue.clear()
            queue.extend(waiting)
            if not waiting:
                return None
            size = self._first_group(each.call for each in waiting[: waiting[0].most_in_group])
            group.extend(queue.popleft() for _ in range(size))
            return self._prepare(scope, [each.call for each in group])

        try:
            results = await self._store.write_prepared(scope, take_group)
        except Exception as error:
            if len(group) > 1 and not is_outage(error):
                # Nothing was stored. Halve the group until the call at fault is alone.
                for each in group:
                    each.most_in_group = len(group) // 2
                queue.extendleft(reversed(group))
                return
            # With no group yet, MongoDB was found unreachable while they all waited.
            for each in group or [queue.popleft() for _ in range(len(queue))]:
                if not each.outcome.done():
                    each.outcome.set_exception(error)
        else:
            for each, result in zip(group, results or (), strict=True):
                if not each.outcome.done():
                    each.outcome.set_result(result)
