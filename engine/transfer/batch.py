from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from engine.episodes.grouping import MAX_QUOTES, quote_of
from engine.episodes.membership import mark_messages
from engine.jobs import JobKind, Jobs
from engine.records import Document, Episode, Memory
from engine.store.transaction import Transaction
from engine.transfer import line_types
from engine.transfer.documents import to_document
from engine.transfer.line_fields import LineField
from engine.transfer.line_types import LineType


@dataclass
class RestoreBatch:
    """Stores some lines of one type in one transaction.

    Records that were restored earlier may have been erased since, and what depends on them must
    not be stored. So a batch first looks for the records that it refers to.
    """

    line_type: LineType
    items: Sequence[Document]
    """The lines' values, with their new ids."""
    awaited: set[str]
    """The ids that they link to, of records that this batch or a later one stores."""

    async def store(self, transaction: Transaction, jobs: Jobs) -> list[Document]:
        items = await self._without_erased(transaction)
        if self.line_type is line_types.MEMORY:
            items = [*map(_without_stray_claims, items)]
        documents = [to_document(self.line_type, transaction.scope, each) for each in items]
        if self.line_type is line_types.EPISODE:
            filled = [await _with_messages(transaction, each) for each in documents]
            documents = [each for each in filled if each is not None]
        elif self.line_type in (line_types.SETTINGS, line_types.WORKING_MEMORY):
            held = await _present(
                transaction, self.line_type.collection, (d["_id"] for d in documents)
            )
            documents = [each for each in documents if each["_id"] not in held]
        if documents:
            await transaction.insert_documents(self.line_type.collection, documents)
        if self.line_type is line_types.MEMORY:
            now = transaction.now
            live = [each["id"] for each in items if not has_expired(each.get("expires_at"), now)]
            await jobs.enqueue(transaction, {JobKind.EMBED: live})
        return documents

    async def _without_erased(self, transaction: Transaction) -> list[Document]:
        line_type, items = self.line_type, self.items
        if line_type.cls and line_type.is_revision:
            held = await _present(transaction, line_type.cls.collection, (i["id"] for i in items))
            # A revision expires when its record does.
            return [each | held[each["id"]] for each in items if each["id"] in held]
        for link in line_type.links:
            if link.target and (link.is_list or link.is_erased_with):
                linked = {each for item in items for each in link.ids_in(item)} - self.awaited
                gone = linked - (await _present(transaction, link.target.collection, linked)).keys()
                if link.is_erased_with:
                    items = [item for item in items if gone.isdisjoint(link.ids_in(item))]
                else:
                    items = [self._unlinked(item, link, gone, transaction.now) for item in items]
        return list(items)

    def _unlinked(self, item: Document, link: LineField, gone: set[str], now: datetime) -> Document:
        if gone.isdisjoint(link.ids_in(item)):
            return item
        kept = [each for each in link.ids_in(item) if each not in gone]
        is_source = self.line_type is line_types.MEMORY and link.name == "source_ids"
        if is_source and not item.get("independent", True) and (item.get("fragile") or not kept):
            # Expiry hides the memory at once, and then erases it with all that depends on it.
            return item | {link.name: kept, "expires_at": now}
        return item | {link.name: kept}


def _without_stray_claims(memory: Document) -> Document:
    """A claim needs its entities, which the file may lack."""
    linked = {None, *memory.get("entity_ids", ())}
    claims = memory.get("claims", ())
    return memory | {"claims": [c for c in claims if {c["subject_id"], c["object_id"]} <= linked]}


def has_expired(expires_at: datetime | None, now: datetime) -> bool:
    return expires_at is not None and expires_at <= now


async def _present(
    transaction: Transaction, collection: str, ids: Iterable[str]
) -> dict[str, Document]:
    """The expiry of each of these documents that exists."""
    if not (wanted := list(set(ids))):
        return {}
    found = await transaction.documents(collection, {"_id": {"$in": wanted}}, {"expires_at": 1})
    return {each["_id"]: {"expires_at": each.get("expires_at")} for each in found}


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
        filled = to_document(
            line_types.EPISODE, episode.scope, values | {"message_count": found["n"]}
        )
        await mark_messages(transaction, Episode.from_document(filled))
        return filled
    return None
