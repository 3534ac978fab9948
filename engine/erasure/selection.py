"""Selects the memories that one transaction of an erasure removes."""

from collections import defaultdict

from engine.records import Document, Memory
from engine.store.batching import BATCH, SIZE, sized, take_batch
from engine.store.transaction import Transaction


async def next_memories(transaction: Transaction, query: Document) -> tuple[list[str], bool]:
    """Some memories that match or that depend only on such memories, and whether more may remain.

    Dependants come first: if their source went first, a retry after a crash could not find them.
    """
    named = await sized(transaction, Memory.collection, query)
    found = {document["_id"]: document for document in named}
    children: defaultdict[str, list[str]] = defaultdict(list)
    level = list(found)
    while level:
        dependent = {"source_ids": {"$in": level}, "independent": False}
        projection = SIZE | {"source_ids": 1, "fragile": 1}
        below = await transaction.documents(Memory.collection, dependent, projection)
        level = [document["_id"] for document in below if document["_id"] not in found]
        for document in below:
            if found.setdefault(document["_id"], document) is document:
                for source_id in document["source_ids"]:
                    children[source_id].append(document["_id"])

    supported = _still_supported(found, children)
    selected = [document["_id"] for document in named]
    seen = set(selected) | supported
    for memory_id in selected:
        selected += [child for child in children[memory_id] if child not in seen]
        seen.update(children[memory_id])
    ids = take_batch([found[memory_id] for memory_id in reversed(selected)])
    return ids, len(named) == BATCH or len(ids) < len(selected)


def _still_supported(found: dict[str, Document], children: dict[str, list[str]]) -> set[str]:
    """Support spreads from the sources outside the erasure, so a cycle cannot keep itself."""
    needed = {
        memory_id: len(document["source_ids"]) if document.get("fragile") else 1
        for memory_id, document in found.items()
        if "source_ids" in document
    }
    supporters = [source_id for source_id in children if source_id not in found]
    for source_id in supporters:
        for child in children[source_id]:
            needed[child] -= 1
            if needed[child] == 0:
                supporters.append(child)
    return set(supporters)
