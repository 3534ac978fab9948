"""What all records have in common."""

from collections.abc import Sequence
from datetime import datetime
from enum import Enum
from typing import Any, Self

import strawberry

from engine import records, scope
from schema.fields import described, mirror, resolver
from schema.siblings import Seat, seats

Reach = scope.Reach
strawberry.enum(
    Reach,
    description="Which scopes a call covers: the one named, that and those above it, "
    "or that and those below it.",
)
RecordType = records.RecordType
strawberry.enum(RecordType, description="The types of record. More may be added.")


@strawberry.enum(description="The direction of a list.")
class Order(Enum):
    NEWEST_FIRST = "NEWEST_FIRST"
    OLDEST_FIRST = "OLDEST_FIRST"


@strawberry.interface(description="Anything that `node` can fetch.")
class Node:
    id: strawberry.ID = described("Random, and never used again.")


@strawberry.interface(description="A stored record. It lives in one scope and is on the feed.")
class ScopedRecord(Node):
    seat: strawberry.Private[Seat[Any]]
    revision: int = described("Starts at 1 and rises by 1 with each change on the feed.")
    created_at: datetime = described("When it was first stored.")
    updated_at: datetime = described("When this revision was stored.")

    @resolver("The path of the scope that holds it.")
    def scope(self) -> list[str]:
        return scope.decode(self.seat.item.scope)

    @classmethod
    def wrap(cls, found: Sequence[records.Record]) -> list[Self]:
        return [mirror(cls, seat.item, seat=seat) for seat in seats(found)]

    @classmethod
    def of(cls, record: records.Record) -> Self:
        return cls.wrap([record])[0]
