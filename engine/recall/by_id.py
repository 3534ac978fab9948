from collections.abc import Collection, Sequence

from engine.records import Document
from engine.store.store import Store
from engine.store.transaction import ONE_BATCH


async def find_by_id(
    store: Store,
    collection: str,
    ids: Collection[str],
    conditions: Document,
    fields: Sequence[str] | None = None,
) -> list[Document]:
    """The index is named. Given hundreds of ids, MongoDB may prefer the one on scope or model
    because its first entries happen to match, and then read all the rest.
    """
    query = conditions | {"_id": {"$in": list(ids)}}
    cursor = store[collection].find(query, fields, hint=[("_id", 1)], batch_size=ONE_BATCH)
    return await cursor.to_list(None)
