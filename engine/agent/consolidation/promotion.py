"""Finds the preferences and decisions in a message, and ends those that an edit removes."""

import asyncio
import re
from collections.abc import Iterator

from engine.agent.consolidation.fact_analysis import normalized_words
from engine.language.authors import Author
from engine.language.extraction import split_sentences
from engine.language.folding import fold
from engine.language.own_words import own_words
from engine.records import Memory, MemoryKind
from engine.store.changeset import Changeset

MAX_PROMOTED_LENGTH = 300
PROMOTED_PER_MESSAGE = 5

_OPENING = r"(?:(?:and|but|so|well|oh|ok|okay|yes|yeah|no|also|actually|honestly|btw|fyi),? )*"
_ADVERBS = r"(?:(?:really|absolutely|just|also|much|always|usually|generally|strongly|finally) )*"
_NOT_ANAPHORIC = (
    r"(?!(?:it|that|this|these|those|them|you|your|him|her|how|what|when|the way|to)\b)"
)
_STATED = {
    "preference": re.compile(
        rf"{_OPENING}(?:i {_ADVERBS}(?:(?:do not|don't|never) {_ADVERBS})?"
        rf"(?:(?:prefer|like|love|hate) to (?!(?:hear|see|know|think)\b)"
        rf"|(?:prefer|like|love|enjoy|hate|dislike|can't stand) {_NOT_ANAPHORIC})"
        r"|i(?:'m| am) (?:allergic to|a (?:big |huge )?fan of|(?:a )?(?:vegan|vegetarian)\b)"
        r"|i(?:'d| would) rather (?!not (?:say|talk|answer))"
        r"|my favou?rite (?:\w+ ){1,3}(?:is|are) )"
    ),
    "decision": re.compile(
        rf"{_OPENING}(?:(?:i|we)(?:'ve| have)? {_ADVERBS}"
        r"(?:decided|chose|chosen|agreed|settled on) "
        r"|(?:let's|(?:i|we)(?:'ll| will)) (?:go with|use|stick with) )"
    ),
}
_HEDGE = re.compile(r"\?|\b(?:if|maybe|perhaps|unless)\b")
_PARTS_OF_A_CHAT = (
    r"(?:option|choice|alternative|suggestion|recommendation|idea|tip|point|answer|response|reply"
    r"|explanation|example|version|draft|revision|edit|change|paragraph|sentence|line|section|part"
    r"|bullet|step|item|list|outline|summary|intro|introduction|conclusion|ending|title|headline"
    r"|wording|phrasing|tone|format|layout|approach|plan|proposal|solution|sound|look|one|rest)s?"
)
_POSITION = r"(?:first|second|third|fourth|fifth|\d+(?:st|nd|rd|th)|last|final|previous|other|next)"
_REMARK = re.compile(
    # "the second recipe", but not "the second season of Lost"
    rf"(?:the |your )(?:{_POSITION}\b(?!(?: \w+){{1,2}} of (?!the |your ))|latter|former|above)"
    rf"|(?:(?:all|both|most|some|any|each) (?:of )?)?(?:the|th[ai][ts]|th[eo]se|your|both|either)"
    rf" (?:(?:new|old|original|revised|updated|overall|whole|same|\w+er) )?{_PARTS_OF_A_CHAT}\b"
    rf"|(?:{_PARTS_OF_A_CHAT}|number|no\.) ?#?(?:\d+|[a-e]|one|two|three)\b|#\d"
    r"|(?:it|this|that|these|those|them|both|either|neither)(?: one)?\W*$"
    r"|(?:\w+ ){1,5}(?:above\W*$|you(?:'ve| have| just)? (?:\w+ed|gave|wrote|made|sent|came up)\b)"
)


def promotable(message: Memory) -> list[tuple[str, str]]:
    if message.kind is not MemoryKind.MESSAGE or message.author is Author.ASSISTANT:
        return []
    return list(stated_sentences(message.full_text))


def stated_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Each of the author's sentences that states a preference or a decision, with which it is."""
    own = own_words(text)
    found = end = 0
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        end = start + len(sentence)
        # A fact is word for word, so all of the sentence must be the author's.
        if own[start:end] != sentence:
            continue
        if (stated := _stated(sentence)) and not _REMARK.match(stated[1]):
            yield sentence, stated[0]
            if (found := found + 1) == PROMOTED_PER_MESSAGE:
                return


async def end_stale_promotions(changeset: Changeset[Memory]) -> None:
    """Call before saving, so that a fact ends in the transaction that edits its message."""
    edited = [
        memory
        for memory in changeset.records
        if (stored := changeset.stored(memory))
        and stored.kind is MemoryKind.MESSAGE
        and (stored.full_text, stored.author) != (memory.full_text, memory.author)
    ]
    await retract_promoted(changeset, edited)


async def retract_promoted(changeset: Changeset[Memory], edited: list[Memory]) -> None:
    """Drop each edited message as a source of the facts that it no longer states."""
    if not edited:
        return
    ids = [message.id for message in edited]
    derived = {"source_ids": {"$in": ids}, "independent": False, "valid_to": None}
    if not (facts := list(filter(_is_promoted, await changeset.find(derived)))):
        return
    stated = await asyncio.to_thread(
        lambda: {m.id: [normalized_words(each) for each, _ in promotable(m)] for m in edited}
    )
    for fact in facts:
        words = normalized_words(fact.full_text)
        if supporting := [
            source for source in fact.source_ids if source not in stated or words in stated[source]
        ]:
            fact.source_ids = supporting
        else:
            fact.stated_valid_to = fact.valid_to = changeset.transaction.now


def _is_promoted(fact: Memory) -> bool:
    stated = _stated(fact.full_text)
    return fact.kind is MemoryKind.FACT and not fact.key and bool(stated and stated[0] in fact.tags)


def _stated(sentence: str) -> tuple[str, str] | None:
    """The sentence's tag, and what it says is preferred or decided."""
    if len(sentence) > MAX_PROMOTED_LENGTH:
        return None
    plain = " ".join(fold(sentence).split())
    for tag, pattern in _STATED.items():
        if (opening := pattern.match(plain)) and not _HEDGE.search(plain):
            return tag, plain[opening.end() :].removeprefix("to go with ").removeprefix("on ")
    return None
