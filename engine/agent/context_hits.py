"""Chooses the hits that belong in a context, and the order in which they get its budget."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.language.authors import Author
from engine.language.change_words import word_set
from engine.language.english import STOP_WORDS
from engine.language.folding import words
from engine.language.own_words import own_words, without_code
from engine.language.small_talk import is_small_talk
from engine.memories.summaries import is_compaction
from engine.recall import Hit, Recall, RecallRequest
from engine.recall.ranking.intent import read_intent
from engine.recall.updates.ordering import ANSWER
from engine.records import MemoryKind

RELEVANT, LIKELY = 0.2, 0.5
# A less relevant hit is kept if its score is not far behind the best.
POSSIBLE, MAX_BEHIND = 0.05, 4.0
# The best few can be kept whatever their relevance.
LEADING, MAX_BEHIND_IF_LEADING = 3, 2.0
MAX_SMALL_TALK = 200
_WISH = re.compile(r"(?:Have an?|Enjoy|Good luck|Happy) [^.!?]{1,40}!")
_REACTIONS = word_set(
    """
    love loved idea ideas wonderful amazing excellent fantastic exactly appreciate appreciated
    useful interesting sense makes works understood noted congratulations congrats though anyway
    """
)


async def relevant_hits(
    recall: Recall, rights: Rights, scope: Sequence[str], reach: Reach, request: RecallRequest
) -> list[Hit]:
    """Documents take turns with the other memories, so that a folder cannot crowd those out."""
    hits = (await recall.recall(rights, scope, reach, request)).hits
    documents = [hit for hit in hits if hit.memory.kind is MemoryKind.DOCUMENT]
    others = [hit for hit in hits if hit.memory.kind is not MemoryKind.DOCUMENT]
    kinds = list({*(request.filter.kinds or MemoryKind)} - {MemoryKind.DOCUMENT})
    if kinds and len(hits) == request.first and len(documents) > len(others):
        # The documents may have kept others out of the hits.
        without = replace(request, filter=replace(request.filter, kinds=kinds))
        others = (await recall.recall(rights, scope, reach, without)).hits
    asked = set(words(request.query)) - STOP_WORDS
    others = [hit for hit in others if _can_be_shown(hit, asked)]
    best = max((hit.score for hit in (*documents, *others)), default=0)
    # What is asked of the user's own life is often in other words than its answer.
    intent = read_intent(words(request.query))
    leading = LEADING if intent.about_oneself or intent.about_assistant or intent.is_request else 0
    groups = [_relevant(group, best, leading) for group in (others, documents)]
    if hits and hits[0].memory.kind is MemoryKind.DOCUMENT:
        groups.reverse()
    return [hit for hit in chain.from_iterable(zip_longest(*groups)) if hit]


def _relevant(hits: Sequence[Hit], best_of_all: float, leading: int) -> list[Hit]:
    best = max(map(_matching, hits), default=0)
    return [
        hit
        for place, hit in enumerate(hits)
        if hit.relevance >= RELEVANT
        or (hit.relevance >= POSSIBLE and _matching(hit) >= best - MAX_BEHIND)
        or (place < leading and hit.score >= best_of_all - MAX_BEHIND_IF_LEADING)
    ]


def _matching(hit: Hit) -> float:
    """Its score without the bonus for an answer, which the model gives to only a few."""
    return hit.score - hit.signals.get(ANSWER, 0)


def _can_be_shown(hit: Hit, asked: set[str]) -> bool:
    """A block is pinned already, or overridden, and a compaction only quotes turns."""
    memory = hit.memory
    if memory.kind is MemoryKind.MESSAGE and len(memory.text) <= MAX_SMALL_TALK:
        said = set(words(memory.text))
        if is_small_talk(said):
            # A bare "yes" is relevant where it answers a question on the subject.
            return hit.relevance >= RELEVANT
        # These rank by the messages around them, unless they have a word of the query.
        is_wish = memory.author is Author.ASSISTANT and _WISH.fullmatch(memory.text)
        is_aside = is_wish or _is_reaction(said) or _is_exercise(memory.text)
        return hit.relevance >= LIKELY or not (is_aside and asked.isdisjoint(said))
    return memory.kind is not MemoryKind.BLOCK and not is_compaction(memory)


def _is_reaction(said: set[str]) -> bool:
    """True of "I love it, thanks" and "I like that idea though"."""
    return not said.isdisjoint(_REACTIONS) and is_small_talk(said - _REACTIONS | {"ok"})


def _is_exercise(text: str) -> bool:
    """True of a short text that is mostly a sample to translate or correct."""
    return 2 * len(own_words(text).split()) < len(without_code(text).split())
