from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated

from engine.core.errors import BadInput
from engine.records.document import Document
from engine.records.fields import Arrival, MaxItems, Unique
from engine.records.record import Record

RESTATEMENTS_KEPT = 50


@dataclass(kw_only=True)
class TemporalRecord(Record):
    """A record that is true for a half-open span of time; None is unbounded."""

    arrival: Arrival
    """Breaks ties in time: unique, and rising within a scope."""
    valid_from: datetime | None = None
    stated_valid_to: datetime | None = None
    """The end that the caller gave. `valid_to` is earlier where a successor takes over."""
    valid_to: datetime | None = None
    restated_at: Annotated[Unique[datetime], MaxItems(RESTATEMENTS_KEPT)] = field(
        default_factory=list, compare=False
    )
    """Later times at which the same thing was stated again."""

    @property
    def start(self) -> datetime | None:
        """When what it states became true."""
        return self.valid_from

    def restate(self, moment: datetime) -> None:
        if self.start is not None and moment > self.start:
            self.restated_at = sorted({*self.restated_at, moment})[-RESTATEMENTS_KEPT:]

    def is_valid_at(self, moment: datetime) -> bool:
        started = self.valid_from is None or self.valid_from <= moment
        return started and (self.valid_to is None or moment < self.valid_to)


def valid_at(moment: datetime) -> Document:
    return {"valid_from": {"$not": {"$gt": moment}}, "valid_to": {"$not": {"$lte": moment}}}


def check_validity(name: str, valid_from: datetime | None, valid_to: datetime | None) -> None:
    if valid_from and valid_to and valid_to < valid_from:
        raise BadInput(f"{name}: {valid_to.isoformat()} is before the start of validity")
