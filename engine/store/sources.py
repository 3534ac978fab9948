from collections.abc import Sequence

from engine.core.errors import NotFound
from engine.records import Memory
from engine.records.memory import unexpired
from engine.store.transaction import Transaction


async def check_sources(transaction: Transaction, name: str, ids: Sequence[str] | None) -> None:
    if not ids:
        return
    query = {"_id": {"$in": list(ids)}} | unexpired(transaction.now)
    found = set(await transaction.ids(Memory.collection, query))
    for source_id in ids:
        if source_id not in found:
            raise NotFound(f"{name}: there is no memory {source_id!r:.60} in this scope")
