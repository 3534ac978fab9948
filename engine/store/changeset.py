"""Edits to records, gathered in memory so that each record gets at most one change."""

from dataclasses import fields, replace
from typing import Generic, TypeVar

from engine.records import Document, Record
from engine.records.metadata import same_json
from engine.store.transaction import Transaction

R = TypeVar("R", bound=Record)


class Changeset(Generic[R]):
    """Tracks working copies of records, and saves each changed one once.

    Assign to a working copy's fields; never change its lists in place.
    """

    def __init__(self, transaction: Transaction, cls: type[R]) -> None:
        self.transaction = transaction
        self.cls = cls
        self._stored: dict[str, R] = {}
        self._working: dict[str, R] = {}

    def add(self, record: R) -> R:
        self._working[record.id] = record
        return record

    def track(self, record: R) -> R:
        """The working copy of a stored record."""
        if record.id not in self._working:
            self._stored[record.id], self._working[record.id] = record, replace(record)
        return self._working[record.id]

    async def find(
        self, query: Document, sort: list[tuple[str, int]] | None = None, limit: int = 0
    ) -> list[R]:
        return [self.track(r) for r in await self.transaction.find(self.cls, query, sort, limit)]

    def get(self, record_id: str) -> R | None:
        return self._working.get(record_id)

    def __getitem__(self, record_id: str) -> R:
        return self._working[record_id]

    @property
    def records(self) -> list[R]:
        return list(self._working.values())

    def stored(self, record: R) -> R | None:
        return self._stored.get(record.id)

    async def erase(self, records: list[R]) -> None:
        """Erase tracked records now, so that what is read next no longer has them."""
        for record in records:
            del self._working[record.id]
        await self.transaction.erase([self._stored[r.id] for r in records if r.id in self._stored])

    async def save(self) -> None:
        new: list[R] = []
        revised: list[tuple[R, R]] = []
        unrevised: dict[str, Document] = {}
        for record in self._working.values():
            stored = self.stored(record)
            if stored is None:
                new.append(record)
            elif _is_revised(stored, record):
                revised.append((stored, record))
            elif changed := _changed_fields(stored, record):
                unrevised[record.id] = changed
        await self.transaction.supersede(revised)
        await self.transaction.insert(new)
        await self.transaction.set_fields(self.cls.collection, unrevised)


def _is_revised(stored: Record, working: Record) -> bool:
    before, after = getattr(stored, "metadata", None), getattr(working, "metadata", None)
    return stored != working or (before is not after and not same_json(before, after))


def _changed_fields(stored: Record, working: Record) -> Document:
    return {
        field.name: getattr(working, field.name)
        for field in fields(working)
        if not field.compare and getattr(stored, field.name) != getattr(working, field.name)
    }
