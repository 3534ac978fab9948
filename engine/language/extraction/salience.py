"""Picks a message's most informative sentence, for an episode's title and summary."""

import math
from collections.abc import Iterator

import regex

from engine.language.extraction.proper_names import proper_names
from engine.language.extraction.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    INTERJECTIONS,
    ROLES,
    is_inflected,
    word_set,
)
from engine.language.tokens import Token, TokenKind, key_at, tokenize

MAX_SENTENCE_LENGTH = 240

_BOUNDARY = regex.compile(
    r"""(?<!\b(?:Dr|Mrs?|Ms|Prof|St|Mt|vs|e\.g|i\.e|\p{Lu}))[.!?…]["'”’)]?(?=\s)"""
    r"|[.!?](?=\s+I\b)|[。！？\n]"
)
_LAST_SPACE = regex.compile(r"(?r)\s")
_CHARACTER = regex.compile(r"\X")

_FIRST_PERSON = word_set("i my we our im ive")
_SECOND_PERSON = word_set("you your yours u ur")
_ANAPHORS = word_set("it that this they those these he she")
_TIMES = CALENDAR - {"may"} | word_set(
    """
    yesterday today tonight tomorrow ago last next recently week weekend month year years weeks
    months
    """
)
_PLANS = word_set("plan planning plans gonna going decided starting booked")
_PLEASANTRIES = INTERJECTIONS | word_set(
    """
    great good nice cool glad happy proud wonderful fantastic incredible beautiful lovely sweet cute
    fun inspiring special important appreciate appreciated agree sounds sound looks luck hope
    support journey feel feeling feels means keep joy grateful thankful lucky excited exciting
    interesting talk talking chat hear well thing things stuff lot way life kind words
    """
)


def best_sentence(text: str) -> tuple[str, float]:
    """An exact excerpt, and its salience: 0 or more, and comparable between messages."""
    excerpts = dict.fromkeys(map(_truncate, split_sentences(text)))
    scored = ((sentence, _salience(sentence)) for sentence in excerpts)
    return max(scored, key=lambda pair: pair[1], default=("", 0.0))


def split_sentences(text: str) -> Iterator[str]:
    start = 0
    for end in (*(match.end() for match in _BOUNDARY.finditer(text)), len(text)):
        if sentence := text[start:end].strip():
            yield sentence
        start = end


def _truncate(sentence: str) -> str:
    if len(sentence) <= MAX_SENTENCE_LENGTH:
        return sentence
    head = sentence[: MAX_SENTENCE_LENGTH + 1]
    if space := _LAST_SPACE.search(head):
        return head[: space.start()].rstrip()
    return "".join(_CHARACTER.findall(head)[:-1]) or head[:-1]


def _salience(sentence: str) -> float:
    tokens = tokenize(sentence)
    keys = {token.key for token in tokens if token.kind is TokenKind.WORD}
    content = {key for key in keys - FUNCTION_WORDS - _PLEASANTRIES if len(key) > 2}
    # About two characters make a word in scripts without spaces.
    content_words = len(content) + sum(token.kind is TokenKind.CHARACTER for token in tokens) / 2
    names = sum(not _is_vocative(tokens, s.start, s.end) for s in proper_names(tokens))
    personal = not keys.isdisjoint(_FIRST_PERSON)
    happened = any(_is_past(tokens, position) for position in range(len(tokens)))
    facts = (
        0.5 * min(names, 2)
        + 0.6 * personal
        + 0.7 * happened
        + 0.7 * (not keys.isdisjoint(_TIMES))
        + 0.4 * (not keys.isdisjoint(_PLANS))
        + 0.2 * (not keys.isdisjoint(ROLES))
        + 0.2 * any(key[0].isdigit() for key in keys)
    )
    score = math.sqrt(min(content_words, 10)) * (1 + facts)
    score *= 0.85 ** min(len(keys & _PLEASANTRIES), 4)
    if not keys.isdisjoint(_SECOND_PERSON):
        score *= 0.6
    if key_at(tokens, 0) in _ANAPHORS:
        score *= 0.75
    if "?" in sentence or "？" in sentence:
        score *= 0.3
    if sentence.startswith("["):
        score *= 0.4
    return round(score, 4)


def _is_vocative(tokens: list[Token], start: int, end: int) -> bool:
    """True of the name in "Thanks, Ana!", which adds no information."""
    before = key_at(tokens, start - 1)
    return before in INTERJECTIONS or (
        before in (",", "") and key_at(tokens, end) in ("", *",.!?-")
    )


def _is_past(tokens: list[Token], position: int) -> bool:
    """True of "joined" in "I just joined"."""
    key = tokens[position].key
    if key in FUNCTION_WORDS or key in _PLEASANTRIES or key.endswith(("s", "ing")):
        return False
    before = key_at(tokens, position - 1)
    has_subject = before in ("i", "we", "just", "finally", "recently", "also", "even")
    return has_subject and is_inflected(key)
