"""Bounds the work of one transaction, by documents and by bytes."""

from engine.records import Document
from engine.store.transaction import Sort, Transaction

BATCH = 500
BATCH_BYTES = 16 * 2**20

SIZE: Document = {"size": {"$bsonSize": "$$ROOT"}}


async def sized(
    transaction: Transaction, collection: str, query: Document, sort: Sort | None = None
) -> list[Document]:
    """The `_id` and `size` of up to a batch of documents."""
    return await transaction.documents(collection, query, SIZE, sort, BATCH)


def take_batch(candidates: list[Document]) -> list[str]:
    ids: list[str] = []
    room = BATCH_BYTES
    for candidate in candidates[:BATCH]:
        if room <= 0:
            break
        ids.append(candidate["_id"])
        room -= candidate["size"]
    return ids
