"""Stores one transaction's worth of lines of one shape.

Records that were restored earlier may since have been erased. What rested on them must then not
arrive after all, so each batch first looks for the records that it refers to.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.episodes.grouping import MAX_QUOTES, quote_of
from engine.jobs import JobKind, Jobs
from engine.records import Document, Entity, Episode, Memory, Record, Relation
from engine.store.transaction import Transaction
from engine.transfer import shapes
from engine.transfer.documents import to_document
from engine.transfer.ids import LINKS
from engine.transfer.shapes import Shape

_LINKED_TO: dict[str, type[Record]] = {
    **dict.fromkeys(("source_ids", "conflict_ids"), Memory),
    **dict.fromkeys(("relation_ids", "cited_by"), Relation),
    "entity_ids": Entity,
}


@dataclass
class Batch:
    shape: Shape
    items: Sequence[Document]
    """The lines' values, with their new ids."""
    awaited: set[str]
    """The ids among their links of records that this batch or a later one brings."""

    async def store(self, transaction: Transaction, jobs: Jobs) -> list[Document]:
        items = await self._still_wanted(transaction)
        documents = [to_document(self.shape, transaction.scope, each) for each in items]
        if self.shape is shapes.EPISODE:
            filled = [await _with_messages(transaction, each) for each in documents]
            documents = [each for each in filled if each is not None]
        elif self.shape in (shapes.SETTINGS, shapes.WORKING_MEMORY):
            held = await _present(transaction, self.shape.collection, (d["_id"] for d in documents))
            documents = [each for each in documents if each["_id"] not in held]
        if documents:
            await transaction.insert_documents(self.shape.collection, documents)
        if self.shape is shapes.MEMORY:
            now = transaction.now
            live = [each["id"] for each in items if not has_expired(each.get("expires_at"), now)]
            await jobs.enqueue(transaction, {JobKind.EMBED: live})
        return documents

    async def _still_wanted(self, transaction: Transaction) -> list[Document]:
        shape, items = self.shape, self.items
        if shape.cls and not shape.is_record:
            held = await _present(transaction, shape.cls.collection, (i["id"] for i in items))
            # History can be read for as long as its memory can.
            return [each | held[each["id"]] for each in items if each["id"] in held]
        if shape is shapes.RELATION:
            ends = [(each["subject_id"], each["object_id"]) for each in items]
            held = await _present(transaction, Entity.collection, (e for two in ends for e in two))
            return [each for each, two in zip(items, ends, strict=True) if {*two} <= held.keys()]
        gone: set[str] = set()
        for name, cls in _LINKED_TO.items():
            linked = {link for each in items for link in each.get(name, ())} - self.awaited
            gone |= linked - (await _present(transaction, cls.collection, linked)).keys()
        if shape is shapes.REMINDER:
            return [each for each in items if gone.isdisjoint(each.get("source_ids", ()))]
        return [_without(gone, each, transaction.now) for each in items]


def has_expired(expires_at: datetime | None, now: datetime) -> bool:
    return expires_at is not None and expires_at <= now


async def _present(
    transaction: Transaction, collection: str, ids: Iterable[str]
) -> dict[str, Document]:
    """The expiry of each that exists."""
    if not (wanted := list(set(ids))):
        return {}
    found = await transaction.documents(collection, {"_id": {"$in": wanted}}, {"expires_at": 1})
    return {each["_id"]: {"expires_at": each.get("expires_at")} for each in found}


def _without(gone: set[str], values: Document, now: datetime) -> Document:
    kept = {
        name: [each for each in values[name] if each not in gone] for name in LINKS & values.keys()
    }
    lost_a_source = kept.get("source_ids") != values.get("source_ids")
    rests_on_it = not values.get("independent", True) and (
        values.get("fragile") or not kept.get("source_ids")
    )
    # Expiry hides it at once, and then erases it with all that depends on it.
    return values | kept | ({"expires_at": now} if lost_a_source and rests_on_it else {})


async def _with_messages(transaction: Transaction, document: Document) -> Document | None:
    """An episode quotes and counts only messages that are stored, so erasure reaches it."""
    episode = Episode.from_document(document)
    extent = {"first": {"$min": "$placed_at"}, "last": {"$max": "$placed_at"}, "n": {"$sum": 1}}
    messages = episode.messages()
    for found in await transaction.aggregate(
        Memory.collection, messages, {"$group": {"_id": None, **extent}}
    ):
        best = await transaction.find(
            Memory, messages, [("salience", -1), ("sort_key", 1)], MAX_QUOTES
        )
        values = vars(episode) | {"quotes": [quote_of(message) for message in best]}
        values |= {"started_at": found["first"], "ended_at": found["last"]}
        return to_document(shapes.EPISODE, episode.scope, values | {"message_count": found["n"]})
    return None
