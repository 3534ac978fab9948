"""Records that succeed each other in valid time, in whatever order they arrive."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Generic, TypeVar

from engine.core.clock import EARLIEST
from engine.records import Document, new_id
from engine.records.validity import TemporalRecord
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

S = TypeVar("S", bound=TemporalRecord)


class Timeline(Generic[S]):
    """The records of one slot or exclusive relation that edits at some moments can affect."""

    def __init__(self, entries: list[S], next_start: datetime | None) -> None:
        self._orders = {entry.id: _order(entry) for entry in entries}
        self._entries = sorted(entries, key=_order)
        self._unchecked: list[S] = []
        self._next_start = next_start

    @staticmethod
    async def load(
        changeset: Changeset[S], members: Document, moments: Iterable[datetime | None]
    ) -> "Timeline[S]":
        starts = sorted(moment for moment in moments if moment is not None)
        first, last = starts[0], starts[-1]
        latest_first = [("valid_from", -1), ("arrival", -1)]
        before = await changeset.find(members | {"valid_from": {"$lt": first}}, latest_first, 1)
        within = await changeset.find(members | {"valid_from": {"$gte": first, "$lte": last}})
        after = await changeset.transaction.documents(
            changeset.cls.collection,
            members | {"valid_from": {"$gt": last}},
            {"valid_from": 1},
            [("valid_from", 1)],
            limit=1,
        )
        return Timeline([*before, *within], after[0]["valid_from"] if after else None)

    def valid_at(self, moment: datetime) -> S | None:
        at = bisect_right(self._entries, (moment, "~"), key=self._order_of) - 1
        return self._entries[at] if at >= 0 and self._entries[at].is_valid_at(moment) else None

    def put(self, entry: S) -> None:
        """Add an entry, or take note that it has changed. Only its neighbours are touched."""
        if entry.id in self._orders:
            at = bisect_left(self._entries, self._orders[entry.id], key=self._order_of)
            del self._entries[at]
            self._update_end(at - 1)
        self._orders[entry.id] = _order(entry)
        at = bisect_left(self._entries, _order(entry), key=self._order_of)
        self._entries.insert(at, entry)
        self._update_end(at - 1)
        self._update_end(at)
        self._unchecked += self._entries[max(at - 1, 0) : at + 1]

    def revive(self, transaction: Transaction) -> list[tuple[S, S]]:
        """Bring back each entry that was restated after the one that now interrupts it.

        Rome in 2020, Rome again in 2024 and then a late Oslo in 2022 must end in Rome, as it would
        have in order. Returns each such entry with its new copy, which the caller must store.
        """
        revived: list[tuple[S, S]] = []
        while self._unchecked:
            entry = self._unchecked.pop()
            if not (lost := _lost_restatements(entry)):
                continue
            start, *later = lost
            entry.restated_at = [moment for moment in entry.restated_at if moment not in lost]
            copy_id = new_id(entry.id_prefix)
            copy = replace(
                entry,
                id=copy_id,
                revision=1,
                created_at=transaction.now,
                updated_at=transaction.now,
                arrival=transaction.next_arrival(copy_id),
                valid_from=start,
                restated_at=later,
            )
            self.put(copy)
            revived.append((entry, copy))
        return revived

    def update_ends(self) -> None:
        """Recompute every entry's end."""
        for at in range(len(self._entries)):
            self._update_end(at)

    def _update_end(self, at: int) -> None:
        """End an entry where the next begins; in a tie, the later arrival holds."""
        if at >= 0:
            entry, following = self._entries[at], self._entries[at + 1 : at + 2]
            ends = (
                entry.stated_valid_to,
                following[0].valid_from if following else self._next_start,
            )
            entry.valid_to = min(filter(None, ends), default=None)

    def _order_of(self, entry: S) -> tuple[datetime, str]:
        return self._orders[entry.id]


def _order(entry: TemporalRecord) -> tuple[datetime, str]:
    return entry.valid_from or EARLIEST, entry.arrival


def _lost_restatements(entry: TemporalRecord) -> list[datetime]:
    end, stated_end = entry.valid_to, entry.stated_valid_to
    return [
        moment
        for moment in entry.restated_at
        if end is not None and end < moment and (stated_end is None or moment < stated_end)
    ]
