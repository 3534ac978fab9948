"""The `profile` query: what matters most in a scope, without a search."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from engine.agent.subject import find_subject
from engine.agent.subject_relations import current_relations
from engine.core import clock
from engine.core.limits import Limits, check_label
from engine.core.rights import Rights
from engine.core.scope import Reach, ScopeSet
from engine.graph.outdated import Outdated, bare_endings, ended_claims, how_outdated, undone
from engine.records import Document, Entity, Episode, Memory, MemoryKind, Relation
from engine.records.memory import unexpired
from engine.records.validity import valid_at
from engine.store.store import Store

SPARE_FACTS = 50
SAMPLED_MEMORIES = 500
_BY_IMPORTANCE = [("importance", -1), ("sort_key", -1)]


@dataclass(frozen=True)
class Profile:
    """A scope's subject and blocks, and its top relations, facts, entities and episodes."""

    subject: Entity | None
    relations: list[Relation] = field(default_factory=list)
    blocks: list[Memory] = field(default_factory=list)
    facts: list[Memory] = field(default_factory=list)
    entities: list[Entity] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    endings: dict[str, list[Relation]] = field(default_factory=dict)
    """The `bare_endings` of its facts."""


class Profiles:
    """Reads a scope's profile from MongoDB."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits

    async def read(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        first: int,
        subject: str | None = None,
    ) -> Profile:
        self._limits.check_page(first)
        check_label("subject", subject)
        scope_set = rights.readable(scope, reach)
        entities = await find_subject(self._store, scope_set, subject)
        if not first:
            return Profile(next(iter(entities), None))
        facts, endings = await self._facts(scope_set, first)
        return Profile(
            next(iter(entities), None),
            await current_relations(self._store, entities, clock.now(), first),
            await self._blocks(scope_set, first),
            facts,
            await self._entities(scope_set, first),
            await self._store.find(Episode, scope_set.query(), [("sort_key", -1)], first),
            endings,
        )

    async def _entities(self, scope_set: ScopeSet, first: int) -> list[Entity]:
        """The most mentioned, less those that only documents in a scope above mention."""
        query, above = scope_set.query(), list(scope_set.scopes[:-1])
        documents = {"scope": {"$in": above}, "kind": MemoryKind.DOCUMENT}
        if above and (shared := await self._store[Memory.collection].distinct("scope", documents)):
            kinds = [kind for kind in MemoryKind if kind is not MemoryKind.DOCUMENT]
            others = {"scope": {"$in": shared}, "kind": {"$in": kinds}}
            sample = await self._store.documents(
                Memory.collection, others, ["entity_ids"], _BY_IMPORTANCE, SAMPLED_MEMORIES
            )
            ids = list({each for memory in sample for each in memory.get("entity_ids", ())})
            query = {
                "$or": [
                    {"scope": {"$in": [each for each in scope_set.scopes if each not in shared]}},
                    {"scope": {"$in": shared}, "_id": {"$in": ids}},
                ]
            }
        return await self._store.find(Entity, query, [("mention_count", -1)], first)

    async def _facts(
        self, scope_set: ScopeSet, first: int
    ) -> tuple[list[Memory], dict[str, list[Relation]]]:
        """Less those that later words have replaced, unless a conflict leaves that open."""
        facts = await self._current(scope_set, MemoryKind.FACT, first + SPARE_FACTS)
        now = clock.now()
        ended = await ended_claims(self._store, facts, now)
        endings = await bare_endings(self._store, facts)
        stale = await undone(self._store, endings, now)
        current = [
            fact
            for fact in facts
            if fact.conflict_ids
            or how_outdated(fact, ended.get(fact.id, ()), is_superseded=fact.id in stale)
            is not Outdated.WHOLLY
        ]
        return current[:first], endings

    async def _blocks(self, scope_set: ScopeSet, first: int) -> list[Memory]:
        """A scope's block overrides an ancestor's block of the same name."""
        blocks = await self._current(scope_set, MemoryKind.BLOCK, first * len(scope_set.scopes))
        if blocks and len(scope_set.scopes) > 1:
            # The overriding block may not be among the most important, so fetch by name.
            names = {"key": {"$in": [block.key for block in blocks]}}
            blocks = await self._current(
                scope_set, MemoryKind.BLOCK, len(blocks) * len(scope_set.scopes), names
            )
        nearest = {
            (block.key, block.scope if scope_set.descendants else None): block
            for block in sorted(blocks, key=lambda block: len(block.scope))
        }
        return sorted(nearest.values(), key=lambda block: (-block.importance, block.key))[:first]

    async def _current(
        self, scope_set: ScopeSet, kind: MemoryKind, first: int, only: Document | None = None
    ) -> list[Memory]:
        now = clock.now()
        query = scope_set.query() | {"kind": kind, "archived_text": None} | (only or {})
        query |= valid_at(now) | unexpired(now)
        return await self._store.find(Memory, query, _BY_IMPORTANCE, first)
