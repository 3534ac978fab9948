"""Records that succeed each other in valid time, in whatever order they arrive."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from typing import Generic, TypeVar

from engine.records import Document, new_id
from engine.records.span import Spanned
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

S = TypeVar("S", bound=Spanned)


class Timeline(Generic[S]):
    """The stretch of one succession that edits at some given moments can affect."""

    def __init__(self, entries: list[S], horizon: datetime | None) -> None:
        self._entries = {entry.id: entry for entry in entries}
        self._horizon = horizon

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
        return next((entry for entry in self._entries.values() if entry.is_valid_at(moment)), None)

    def put(self, entry: S) -> None:
        self._entries[entry.id] = entry
        self.settle()

    def revive(self, transaction: Transaction) -> list[tuple[S, S]]:
        """Bring back each entry that was restated after the one that now interrupts it.

        Rome in 2020, Rome again in 2024 and then a late Oslo in 2022 must end in Rome, as it would
        have in order. Returns each such entry with its new copy, which the caller must store.
        """
        revived: list[tuple[S, S]] = []
        while entry := next(filter(_lost_restatements, self._entries.values()), None):
            start, *later = lost = _lost_restatements(entry)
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

    def settle(self) -> None:
        """End each entry where the next begins; in a tie, the later arrival holds."""
        entries = sorted(self._entries.values(), key=lambda e: (e.valid_from, e.arrival))
        for entry, successor in zip_longest(entries, entries[1:]):
            ends = (entry.stated_valid_to, successor.valid_from if successor else self._horizon)
            entry.valid_to = min(filter(None, ends), default=None)


def _lost_restatements(entry: Spanned) -> list[datetime]:
    end, stated_end = entry.valid_to, entry.stated_valid_to
    return [
        moment
        for moment in entry.restated_at
        if end is not None and end < moment and (stated_end is None or moment < stated_end)
    ]
