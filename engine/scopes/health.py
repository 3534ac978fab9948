from collections.abc import Sequence
from dataclasses import dataclass

from engine import clock
from engine.records import Document, Memory
from engine.records.memory import unexpired
from engine.records.strength import WEAK, strength_expression
from engine.scope import Span
from engine.store.store import Store


@dataclass(frozen=True)
class Health:
    average_strength: float | None = None
    weak: int = 0
    archived: int = 0
    in_conflict: int = 0
    unconsolidated: int = 0


async def health_of(store: Store, spans: Sequence[Span]) -> list[Health]:
    now = clock.now()
    strength = strength_expression(now)
    tests: dict[str, Document] = {
        "weak": {"$lt": [strength, WEAK]},
        "archived": {"$gt": ["$archived_text", None]},
        "in_conflict": {"$gt": [{"$first": "$conflict_ids"}, None]},
        "unconsolidated": {"$lte": ["$novelty", None]},
    }
    totals = {name: {"$sum": {"$cond": [test, 1, 0]}} for name, test in tests.items()}
    summing: list[Document] = [
        {"$group": {"_id": None, "average_strength": {"$avg": strength}, **totals}},
        {"$unset": "_id"},
    ]
    pipelines = [[{"$match": span.query() | unexpired(now)}, *summing] for span in spans]
    found = await store.each(Memory.collection, pipelines)
    return [Health(**each[0]) if each else Health() for each in found]
