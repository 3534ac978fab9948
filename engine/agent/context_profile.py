"""The lines of a context that say what holds now, in the words that it was said in."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime

from engine.agent.context_layout import ContextLine
from engine.agent.profile import Profile
from engine.core import clock
from engine.core.local_time import borrowed_offset, local_day
from engine.core.rights import Rights
from engine.graph.outdated import (
    Outdated,
    bare_endings,
    ended_claims,
    ended_for_good,
    how_outdated,
    undone,
)
from engine.graph.quotes import quoted_sources
from engine.language.extraction import USER
from engine.language.extraction.topics import PREDICATES, TOPICS
from engine.recall import Hit
from engine.records import Entity, Episode, Memory, MemoryKind, Relation
from engine.records.claim import ClaimKind, states
from engine.records.memory import unexpired
from engine.store.store import Store
from engine.tenancy.settings import ScopeSettings, SettingsTree

MAX_ENDINGS = 3
MAX_NAMES = 12
_WORTH_AN_ENDING = (*PREDICATES["health"], *PREDICATES["diet"])
"""That one of these has ended matters as much as that it held."""
_BEAR_ON_ANY_TASK = ("instructions", "health", "diet", "home", "work", None)
"""None stands for the predicates that a caller made up."""


def always_relevant(profile: Profile) -> Profile:
    """What a context has whatever its query. Recall finds the rest where it matters."""

    def matters(relation: Relation) -> bool:
        return TOPICS.get(relation.predicate) in _BEAR_ON_ANY_TASK

    # A caller's correction of a line goes where that line would.
    minor = {
        fact_id
        for fact_id, ended in profile.endings.items()
        if all(each.asserted and not matters(each) for each in ended)
    }
    facts = [fact for fact in profile.facts if fact.id not in minor]
    return replace(profile, relations=[*filter(matters, profile.relations)], facts=facts)


async def profile_lines(
    store: Store, rights: Rights, profile: Profile, settings: SettingsTree, hits: Sequence[Hit]
) -> list[ContextLine]:
    """Without a statement that the hits show to be outdated, though the graph has not ended it."""
    subject, relations = profile.subject, profile.relations
    outdated = {hit.memory.id: hit.outdated_claims for hit in hits}
    if subject is None:
        return []
    sources = await quoted_sources(store, relations)
    ended = await ended_claims(store, [found[0] for found in sources if found], clock.now())
    entities = await store.get(rights, Entity, (end for each in relations for end in each.ends))
    lines = []
    for relation, found in zip(relations, sources, strict=True):
        claims = outdated.get(found[0].id, ()) if found else ()
        if not {*relation.ends} <= entities.keys() or any(states(c, relation) for c in claims):
            continue
        holder = entities[relation.subject_id]
        triple = (
            holder.name,
            relation.predicate.replace("_", " "),
            entities[relation.object_id].name,
        )
        citing = (f for f in profile.facts if relation.id in f.cited_by and triple[2] in f.text)
        if found is None and (fact := next(citing, None)):
            lines.append(ContextLine.from_memory(fact, settings))
        # Words that also say something outdated cannot stand for what holds.
        elif found is None or any(
            _overlap(found[1], c["quote"]) for c in ended.get(found[0].id, ())
        ):
            since = relation.valid_from or relation.created_at
            day = _day(since, found[0] if found else None, settings.of(relation.scope))
            lines.append(ContextLine.of(f"{day}", " ".join(triple), relation))
        else:
            is_own = holder.is_user or holder.id == subject.id
            is_clear = is_own or holder.name.casefold() in found[1].casefold()
            lines.append(_quoting(*found, settings, note="" if is_clear else f" ({holder.name})"))
    name = next(iter(subject.stated_names), subject.name)
    named = [] if name == USER.name else [ContextLine.of("name", name, subject)]
    return [*named, *await _endings(store, subject, settings), *_without_repeats(lines)]


def _without_repeats(lines: list[ContextLine]) -> list[ContextLine]:
    """The quote "my daughter" gives way to "my daughter is allergic to nuts"."""

    def fullest(line: ContextLine) -> ContextLine:
        same = (o for o in lines if o.source_id == line.source_id and o.text.startswith(line.text))
        return max(same, key=lambda each: len(each.text))

    return list({each.text: each for each in map(fullest, lines)}.values())


async def marks_for(
    store: Store, lines: Sequence[ContextLine], superseded_ids: set[str]
) -> dict[str, str]:
    """By memory id, what to add to the label of a line that quotes it whole."""
    memories = [line.memory for line in lines if line.memory]
    ended = await ended_claims(store, memories, clock.now())
    stale = await undone(store, await bare_endings(store, memories), clock.now())
    marks = {}
    for memory in memories:
        is_superseded = memory.id in superseded_ids or memory.id in stale
        outdated = how_outdated(memory, ended.get(memory.id, ()), is_superseded=is_superseded)
        if memory.conflict_ids:
            marks[memory.id] = "in conflict with another fact"
        elif outdated:
            marks[memory.id] = outdated.value
    return marks


async def background_lines(
    store: Store, profile: Profile, settings: SettingsTree
) -> list[ContextLine]:
    return [
        *await _often_mentioned(store, profile),
        *await _episodes(store, profile.episodes, settings),
    ]


async def _often_mentioned(store: Store, profile: Profile) -> list[ContextLine]:
    """Without what the subject has given up, since a bare "vegan" reads as if it held."""
    left_out = {relation.object_id for relation in profile.relations}
    if subject := profile.subject:
        ids = [each.id for each in profile.entities]
        own = {"scope": subject.scope, "subject_id": subject.id, "object_id": {"$in": ids}}
        ended = ended_for_good(await store.find(Relation, own), clock.now())
        left_out |= {relation.object_id for relation in ended}
    others = [each for each in profile.entities if not each.is_user and each.id not in left_out]
    names = ", ".join(entity.name for entity in others[:MAX_NAMES])
    return [ContextLine.of("often mentioned", names)] if names else []


async def _episodes(
    store: Store, episodes: Sequence[Episode], settings: SettingsTree
) -> list[ContextLine]:
    """Their summaries, marked where later words have ended a statement that one quotes."""
    keys = [quote["sort_key"] for each in episodes for quote in each.quotes]
    quoted = {
        "scope": {"$in": list({each.scope for each in episodes})},
        "sort_key": {"$in": keys},
    }
    memories = await store.find(Memory, quoted) if keys else []
    by_key = {(each.scope, each.sort_key): each for each in memories}
    ended = await ended_claims(store, [each for each in memories if each.relation_ids], clock.now())
    claims = {(each.scope, each.sort_key): ended.get(each.id, []) for each in memories}
    lines = []
    for episode in episodes:
        is_outdated = any(
            _overlap(quote["text"], claim["quote"])
            for quote in episode.quotes
            for claim in claims.get((episode.scope, quote["sort_key"]), ())
        )
        mark = f", {Outdated.PARTLY.value}" if is_outdated else ""
        if episode.summary and episode.quotes:
            earliest = min((quote["sort_key"] for quote in episode.quotes), default="")
            message = by_key.get((episode.scope, earliest))
            day = _day(episode.started_at, message, settings.of(episode.scope))
            lines.append(ContextLine.of(f"{day}{mark}", episode.summary, episode))
    return lines


async def _endings(store: Store, subject: Entity, settings: SettingsTree) -> list[ContextLine]:
    now = clock.now()
    own = {"scope": subject.scope, "subject_id": subject.id, "predicate": {"$in": _WORTH_AN_ENDING}}
    ended = [each for each in ended_for_good(await store.find(Relation, own), now) if each.ended_by]
    ended = sorted(ended, key=lambda each: each.valid_to or now, reverse=True)[:MAX_ENDINGS]
    if not ended:
        return []
    these = {"scope": subject.scope, "_id": {"$in": [each.ended_by for each in ended]}}
    predicates = {each.predicate for each in ended}
    lines = []
    for memory in await store.find(Memory, these | unexpired(now)):
        said = (c for c in memory.claims if c["kind"] == ClaimKind.ENDS and c["quote"])
        quotes = [c["quote"] for c in said if c["predicate"] in predicates]
        if quotes:
            lines.append(_quoting(memory, quotes[0], settings))
        elif memory.kind is MemoryKind.FACT and memory.states_nothing:
            lines.append(ContextLine.from_memory(memory, settings))
    return lines


def _quoting(memory: Memory, quote: str, settings: SettingsTree, note: str = "") -> ContextLine:
    """The whole memory where it says little more, so that it is not shown twice."""
    is_short_fact = memory.kind is MemoryKind.FACT and len(memory.text) <= 2 * len(quote)
    if is_short_fact or (memory.text.rstrip(".! ") == quote and not note):
        return ContextLine.from_memory(memory, settings)
    return replace(ContextLine.from_memory(memory, settings, quote + note), is_part=True)


def _day(moment: datetime, source: Memory | None, settings: ScopeSettings) -> date:
    """A relation or an episode has no offset of its own, so it takes its source's."""
    offset = source.utc_offset if source else None
    if source and source.occurred_at != moment:
        offset = borrowed_offset(moment, offset)
    return local_day(moment, offset, settings.zone)


def _overlap(one: str, other: str) -> bool:
    return one in other or other in one
