"""Chooses what one transaction of an erasure takes."""

from engine.records import Document, Memory
from engine.store.transaction import Sort, Transaction

BATCH = 500
BATCH_BYTES = 16 * 2**20


async def sized(
    transaction: Transaction, collection: str, query: Document, sort: Sort | None = None
) -> list[Document]:
    """The `_id` and `size` of up to a batch of documents."""
    projection = {"size": {"$bsonSize": "$$ROOT"}}
    return await transaction.documents(collection, query, projection, sort, BATCH)


def take_batch(candidates: list[Document]) -> list[str]:
    ids: list[str] = []
    room = BATCH_BYTES
    for candidate in candidates[:BATCH]:
        if room <= 0:
            break
        ids.append(candidate["_id"])
        room -= candidate["size"]
    return ids


async def next_memories(transaction: Transaction, query: Document) -> tuple[list[str], bool]:
    """Some memories that match or that rest only on such memories, and whether more may remain.

    Dependants come first: were a source to go before them, a crash would leave nothing that
    leads a repeated erasure to them.
    """
    level = await sized(transaction, Memory.collection, query)
    more = len(level) == BATCH
    doomed: list[str] = []
    candidates: list[Document] = []
    while level:
        if len(level) == BATCH and doomed:
            # This level may be incomplete, so the ones above it must wait.
            candidates, more = [], True
        candidates += level
        doomed += [document["_id"] for document in level]
        unsupported = {
            "source_ids": {"$in": [document["_id"] for document in level]},
            "independent": False,
            "$or": [{"fragile": True}, {"source_ids": {"$not": {"$elemMatch": {"$nin": doomed}}}}],
            "_id": {"$nin": doomed},
        }
        level = await sized(transaction, Memory.collection, unsupported)
    ids = take_batch(candidates[::-1])
    return ids, more or len(ids) < len(candidates)
