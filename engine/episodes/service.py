"""Queries on episodes."""

from collections.abc import Sequence

from engine.core import clock
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.records import Document, Entity, Episode, Memory, MemoryKind
from engine.records.memory import unexpired
from engine.store.paging import Page, PageRequest
from engine.store.store import Store


class Episodes:
    """Lists episodes, and reads their messages and entities."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def page(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        session: str | None,
        request: PageRequest,
    ) -> Page[Episode]:
        query = rights.readable(scope, reach).query()
        if session is not None:
            query["session"] = session
        return (await self._store.pages(Episode, [query], request))[0]

    async def containing(self, rights: Rights, memories: Sequence[Memory]) -> list[list[Episode]]:
        """For each memory, a list with its episode, or an empty list."""
        messages = [each for each in await self._store.refresh(rights, memories) if each.placed_at]
        pipelines: list[list[Document]] = [
            [
                {
                    "$match": {
                        "scope": m.scope,
                        "session": m.session,
                        "ended_at": {"$gte": m.occurred_at},
                    }
                },
                {"$sort": {"ended_at": 1}},
                {"$limit": 1},
            ]
            for m in messages
        ]
        found = await self._store.each(Episode.collection, pipelines)
        episodes = {
            message.id: [Episode.from_document(documents[0])]
            for message, documents in zip(messages, found, strict=True)
            if documents and documents[0]["started_at"] <= message.occurred_at
        }
        return [episodes.get(memory.id, []) for memory in memories]

    async def ids_of(self, rights: Rights, memories: Sequence[Memory]) -> list[str | None]:
        """Each memory's episode. It reads only for messages that do not name theirs."""
        unknown = [m for m in memories if m.kind is MemoryKind.MESSAGE and m.episode_id is None]
        found = zip(unknown, await self.containing(rights, unknown) if unknown else [], strict=True)
        ids = {memory.id: episode.id for memory, episodes in found for episode in episodes}
        return [memory.episode_id or ids.get(memory.id) for memory in memories]

    async def messages(
        self, rights: Rights, episodes: Sequence[Episode], request: PageRequest
    ) -> list[Page[Memory]]:
        return await self._store.pages(Memory, await self._members(rights, episodes), request)

    async def entities(
        self, rights: Rights, episodes: Sequence[Episode], first: int
    ) -> list[list[Entity]]:
        """What each episode mentions, most often first."""
        most_often: list[Document] = [{"$sort": {"n": -1, "_id": 1}}, {"$limit": first + 1}]
        ids = await self._mentioned(rights, episodes, most_often)
        return await self._store.get_groups(rights, Entity, [each[:first] for each in ids])

    async def entity_pages(
        self, rights: Rights, episodes: Sequence[Episode], request: PageRequest
    ) -> list[Page[Entity]]:
        """By name, since counts change between one page and the next."""
        ids = await self._mentioned(rights, episodes, [])
        return await self._store.pages_by_ids(Entity, episodes, ids, request)

    async def _mentioned(
        self, rights: Rights, episodes: Sequence[Episode], then: list[Document]
    ) -> list[list[str]]:
        counting: list[Document] = [
            {"$unwind": "$entity_ids"},
            {"$group": {"_id": "$entity_ids", "n": {"$sum": 1}}},
        ]
        members = await self._members(rights, episodes)
        pipelines = [[{"$match": query}, *counting, *then] for query in members]
        counted = await self._store.each(Memory.collection, pipelines)
        return [[document["_id"] for document in each] for each in counted]

    async def _members(self, rights: Rights, episodes: Sequence[Episode]) -> list[Document]:
        readable = unexpired(clock.now())
        return [each.messages() | readable for each in await self._store.refresh(rights, episodes)]
