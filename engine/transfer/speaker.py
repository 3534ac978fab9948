"""One speaker's part of a scope. Whatever might hold another's words is left out or trimmed."""

import asyncio
from collections import Counter

from engine.language.names import name_key
from engine.records import Document, Entity, Episode, Memory
from engine.transfer import line_types
from engine.transfer.line_types import LineType
from engine.transfer.snapshot import SnapshotReader

MENTIONS_READ = 20
_SHARED = (line_types.ENTITY, line_types.RELATION, line_types.EPISODE, line_types.REMINDER)
_UNLINKED: Document = dict.fromkeys(
    ("highlight", "salience", "placed_at", "entity_ids", "relation_ids", "cited_by", "linked_as")
) | {"claims": None}


def candidates(line_type: LineType, speaker: str) -> Document | None:
    """What may belong to the part; None leaves out a whole type, as it does any new one."""
    if line_type is line_types.MEMORY:
        return _said_or_derived(speaker)
    if line_type is line_types.MEMORY_REVISION:
        return {"speaker": speaker}
    return {} if line_type in _SHARED else None


def _said_or_derived(speaker: str) -> Document:
    return {"$or": [{"speaker": speaker}, {"speaker": None, "fragile": True}]}


class SpeakerFilter:
    """Reduces the pages of one scope's export to what one speaker said."""

    def __init__(self, snapshot: SnapshotReader, speaker: str, unlinked: set[str]) -> None:
        self._snapshot = snapshot
        self._speaker = speaker
        # A memory that has just been rewritten keeps the links of its last speaker for a moment.
        self._linked = {"speaker": speaker, "_id": {"$nin": list(unlinked)}}
        self._unlinked = unlinked
        self._entity_ids: set[str] = set()
        """Those in the part. Entities are filtered before relations."""
        self._filters = {
            line_types.ENTITY: self._entities,
            line_types.RELATION: self._relations,
            line_types.MEMORY: self._memories,
            line_types.MEMORY_REVISION: self._revisions,
            line_types.EPISODE: self._episodes,
            line_types.REMINDER: self._reminders,
        }

    async def filter(self, line_type: LineType, page: list[Document]) -> list[Document]:
        return await self._filters[line_type](page)

    async def _memories(self, page: list[Document]) -> list[Document]:
        own = await self._own([memory["_id"] for memory in page if memory["speaker"] is None])
        # An LLM is shown the question that a message answers, and may note a name from it.
        return [
            memory | {"observation": None} | (_UNLINKED if memory["_id"] in self._unlinked else {})
            for memory in page
            if memory["speaker"] is not None or memory["_id"] in own
        ]

    async def _revisions(self, page: list[Document]) -> list[Document]:
        ids = [revision["record_id"] for revision in page]
        still = {"_id": {"$in": ids}, "speaker": self._speaker}
        own = await self._distinct(Memory.collection, "_id", still)
        kept = [revision for revision in page if revision["record_id"] in own]
        return [revision | _UNLINKED | {"observation": None} for revision in kept]

    async def _reminders(self, page: list[Document]) -> list[Document]:
        own = await self._own([each for reminder in page for each in reminder["source_ids"]])
        return [each for each in page if each["source_ids"] and own.issuperset(each["source_ids"])]

    async def _entities(self, page: list[Document]) -> list[Document]:
        counts = await self._count_links("entity_ids", [entity["_id"] for entity in page])
        named: list[Document] = [
            entity
            | {"name": name, "mention_count": counts[entity["_id"]]}
            | {"aliases": [], "stated_names": [], "metadata": "{}", "merged_ids": []}
            for entity in page
            if entity["_id"] in counts and (name := await self._name_used(entity))
        ]
        self._entity_ids.update(entity["_id"] for entity in named)
        return named

    async def _relations(self, page: list[Document]) -> list[Document]:
        within = [relation for relation in page if self._entity_ids.issuperset(relation["ends"])]
        weights = await self._count_links("relation_ids", [relation["_id"] for relation in within])
        return [
            each | {"weight": weights[each["_id"]]} for each in within if each["_id"] in weights
        ]

    async def _episodes(self, page: list[Document]) -> list[Document]:
        extent = {
            "started_at": {"$min": "$placed_at"},
            "ended_at": {"$max": "$placed_at"},
            "message_count": {"$sum": 1},
        }
        return [
            episode | own
            for episode in page
            for own in await self._snapshot.all(
                Memory.collection,
                Episode.from_document(episode).messages() | self._linked,
                {"$group": {"_id": None, **extent}},
                {"$unset": "_id"},
            )
        ]

    async def _own(self, ids: list[str]) -> set[str]:
        """Those that only the speaker ever said, or that the server wrote from such alone."""
        own: set[str] = set()
        sources: dict[str, set[str]] = {}
        asked, wanted = set[str](), set(ids)
        while wanted:
            asked |= wanted
            query = {"_id": {"$in": list(wanted)}} | _said_or_derived(self._speaker)
            fields = {"$project": {"speaker": 1, "source_ids": 1}}
            for memory in await self._snapshot.all(Memory.collection, query, fields):
                if memory["speaker"] is not None:
                    own.add(memory["_id"])
                elif memory["source_ids"]:
                    sources[memory["_id"]] = set(memory["source_ids"])
            wanted = set[str]().union(*sources.values()) - asked
        # What was written from a memory stays when another speaker takes over its key.
        taken_over = {"record_id": {"$in": list(own)}, "speaker": {"$ne": self._speaker}}
        own -= await self._distinct(Memory.history_collection, "record_id", taken_over)
        while derived := {each for each, its in sources.items() if its <= own} - own:
            own |= derived
        return own

    async def _distinct(self, collection: str, field: str, query: Document) -> set[str]:
        found = await self._snapshot.all(collection, query, {"$group": {"_id": f"${field}"}})
        return {each["_id"] for each in found}

    async def _count_links(self, field: str, ids: list[str]) -> Counter[str]:
        linking = {field: {"$in": ids}}
        found = await self._snapshot.all(
            Memory.collection,
            linking | self._linked,
            {"$unwind": f"${field}"},
            {"$match": linking},
            {"$group": {"_id": f"${field}", "n": {"$sum": 1}}},
        )
        return Counter({each["_id"]: each["n"] for each in found})

    async def _name_used(self, entity: Document) -> str | None:
        """A name may be another speaker's alone, after a merge or where an LLM found it."""
        for most in (1, MENTIONS_READ):
            mentions = await self._snapshot.all(
                Memory.collection,
                {"entity_ids": entity["_id"]} | self._linked,
                {"$limit": most},
                {"$project": {"text": {"$ifNull": ["$archived_text", "$text"]}}},
            )
            texts = [self._speaker, *(memory["text"] for memory in mentions)]
            said = await asyncio.to_thread(name_key, "\n".join(texts))
            for name in (entity["name"], *entity["aliases"]):
                if name_key(name) in said and await self._is_free(name, entity):
                    return str(name)
        return None

    async def _is_free(self, name: str, entity: Document) -> bool:
        """A restore refuses two entities of one name and type."""
        others = {"name_keys": name_key(name), "type_key": entity["type_key"]}
        others["_id"] = {"$ne": entity["_id"]}
        return name == entity["name"] or not await self._distinct(Entity.collection, "_id", others)
