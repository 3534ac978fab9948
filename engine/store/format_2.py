"""The migration to format 2, in which memories have claims and a scope has a user."""

from typing import Any

from pymongo import UpdateOne

from engine.records import Document, Memory
from engine.store.batching import BATCH
from engine.store.driver import Database
from engine.store.layout import RELINK_AFTER, SCOPE_SETTINGS, SCOPES
from engine.store.migrations import Migration, UpdateBatch, UpdateDocuments


class _KeepAssistantEntities:
    """Turns `extractAssistantEntities` on where there are memories, as format 1 always had it."""

    collection = SCOPE_SETTINGS

    async def advance(self, database: Database, after: Any) -> UpdateBatch | None:
        later = {} if after is None else {"_id": {"$gt": after}}
        guards = await database[SCOPES].find(later).sort("_id").limit(BATCH).to_list(None)
        if not guards:
            return None
        these = {"scope": {"$in": [guard["scope"] for guard in guards]}}
        turn_on: Document = {
            "$set": {"values.extract_assistant_entities": True},
            "$setOnInsert": {"is_migrated": True},
        }
        requests = [
            UpdateOne({"_id": scope, "scope": scope}, turn_on, upsert=True)
            for scope in await database[Memory.collection].distinct("scope", these)
        ]
        return UpdateBatch(guards[-1]["_id"], len(guards), requests)


TO_FORMAT_2: Migration = (
    _KeepAssistantEntities(),
    UpdateDocuments(SCOPES, lambda _: {"$set": {RELINK_AFTER: ""}}),
)
