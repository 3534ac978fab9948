"""The LINK job: finds the entities, relations, episodes and reminders that memories bear on."""

import asyncio
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

from engine.agent.reminders import Reminders
from engine.core import clock
from engine.core.threads import BULK_CHARACTERS, pausable, run_on_text
from engine.episodes.forming import assign_to_episodes
from engine.episodes.highlights import highlights_of
from engine.graph.entity_resolution import likeliest_first
from engine.graph.linking import link
from engine.jobs import JobKind, Jobs
from engine.jobs.tenants import TenantSemaphores
from engine.language.authors import Author
from engine.language.extraction import (
    USER,
    Extraction,
    Extractor,
    KnownName,
    Utterance,
)
from engine.language.names import text_anchors
from engine.memories.summaries import is_own_summary
from engine.pipeline.llm.observations import add_observed, needs_observing
from engine.records import Entity, Memory, MemoryKind
from engine.records.memory import unexpired
from engine.store.store import Store
from engine.store.transaction import Transaction
from engine.tenancy.settings import ScopeSettings, SettingsStore

ANCHORS_PER_QUERY = 50_000
_NOTHING = Extraction([], [])


class Linker:
    """Extracts from memories, then stores their links, episodes and fired reminders."""

    def __init__(
        self,
        store: Store,
        jobs: Jobs,
        scope_settings: SettingsStore,
        extractor: Extractor,
        reminders: Reminders,
        *,
        has_llm: bool = False,
    ) -> None:
        self._store = store
        self._jobs = jobs
        self._scope_settings = scope_settings
        self._extractor = extractor
        self._reminders = reminders
        self._has_llm = has_llm
        self._bulk = TenantSemaphores(2)

    async def run(self, scope: str, memory_ids: list[str]) -> None:
        """Extraction runs before the transaction, which skips memories that changed since."""
        these = {"scope": scope, "_id": {"$in": memory_ids}} | unexpired(clock.now())
        memories, settings = await asyncio.gather(
            self._store.find(Memory, these), self._scope_settings.in_force(scope)
        )
        if not memories:
            return
        memories.sort(key=lambda memory: memory.sort_key)
        read = {memory.id: _utterance(memory, settings) for memory in memories}
        unmatched = [memory for memory in memories if not memory.needs_relinking]
        (extractions, highlights), topic_matches = await asyncio.gather(
            self._read(scope, memories, settings),
            self._reminders.match_topics(scope, unmatched, settings),
        )

        async def store_links(transaction: Transaction) -> None:
            # A memory that was reworded meanwhile has a job of its own.
            current = [
                memory
                for memory in await transaction.find(Memory, these)
                if read.get(memory.id) == _utterance(memory, settings)
            ]
            links = {m.id: (m, extractions.get(m.id, _NOTHING)) for m in current}
            if settings.extract_entities:
                observable = [
                    links[m.id] for m in current if read[m.id].author is not Author.ASSISTANT
                ]
                links |= {pair[0].id: pair for pair in await add_observed(transaction, observable)}
            # A relink calls no LLM, fires no reminder and brings back no episode.
            fresh = [memory for memory in current if not memory.needs_relinking]
            placed = [m for m in current if not m.needs_relinking or m.placed_at]
            if settings.extract_entities and self._has_llm:
                unread = sorted(filter(needs_observing, fresh), key=lambda m: m.sort_key)
                await self._jobs.enqueue(transaction, {JobKind.OBSERVE: [m.id for m in unread]})
            pair_assistants = settings.extract_assistant_entities
            places, episodes = await assign_to_episodes(transaction, placed, highlights)
            await link(transaction, list(links.values()), places, pair_assistants=pair_assistants)
            await episodes.save()
            await self._reminders.fire_matched(transaction, topic_matches, fresh)

        await self._store.write(scope, store_links)

    async def _read(
        self, scope: str, memories: Sequence[Memory], settings: ScopeSettings
    ) -> tuple[dict[str, Extraction], dict[str, tuple[str, float]]]:
        """The memories' extractions and highlights."""
        extractions: dict[str, Extraction] = {}
        characters = sum(len(memory.full_text) for memory in memories)
        async with self._bulk.of(scope) if characters > BULK_CHARACTERS else nullcontext():
            if settings.extract_entities:
                # A summary would state old things again, as of its own later time.
                stated = {m.id: _utterance(m, settings) for m in memories if not is_own_summary(m)}
                anchors = await run_on_text(partial(_anchors, list(stated.values())), characters)
                known = await self._known_names(scope, anchors)
                found = await self._extractor.extract(list(stated.values()), known)
                extractions = dict(zip(stated, found, strict=True))
            in_episodes = [m for m in memories if settings.form_episodes or m.needs_relinking]
            return extractions, await run_on_text(partial(highlights_of, in_episodes), characters)

    async def _known_names(self, scope: str, anchors: list[str]) -> list[KnownName]:
        entities: dict[str, Entity] = {}
        for at in range(0, len(anchors), ANCHORS_PER_QUERY):
            query = {"scope": scope, "anchors": {"$in": anchors[at : at + ANCHORS_PER_QUERY]}}
            entities |= {entity.id: entity for entity in await self._store.find(Entity, query)}
        return [
            KnownName(name, entity.id, entity.asserted)
            for entity in likeliest_first(entities.values())
            for name in entity.names
            if not (entity.is_user and name == USER.name)
        ]


def _utterance(memory: Memory, settings: ScopeSettings) -> Utterance:
    author = memory.author
    is_fact = memory.kind is MemoryKind.FACT and author is not Author.ASSISTANT
    if author is Author.ASSISTANT and settings.extract_assistant_entities:
        author = Author.OTHER
    return Utterance(memory.full_text, memory.speaker, author, is_fact)


def _anchors(utterances: Sequence[Utterance]) -> list[str]:
    texts = {text for each in utterances for text in (each.text, each.speaker) if text}
    return list({anchor for text in pausable(texts) for anchor in text_anchors(text)})
