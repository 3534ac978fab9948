from collections.abc import Collection, Sequence

from engine.records import Document
from engine.store.store import Store
from engine.store.transaction import ONE_BATCH, index_for


async def find_by_id(
    store: Store,
    collection: str,
    ids: Collection[str],
    conditions: Document,
    fields: Sequence[str] | None = None,
) -> list[Document]:
    query = conditions | {"_id": {"$in": list(ids)}}
    cursor = store[collection].find(query, fields, hint=index_for(query), batch_size=ONE_BATCH)
    return await cursor.to_list(None)
