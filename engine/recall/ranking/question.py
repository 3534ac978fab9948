"""What a query asks for: its terms, the speakers and days that it names, its kind of answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

import regex

from engine.recall.index import keys
from engine.recall.index.scope_index import ScopeIndex
from engine.text import Analyzer, english, fold, words
from engine.text.dates import Days, find_dates

MOST_WORDS = 400
MOST_SPANS = 64
YEARS_BACK = 12
# A name or a date has a signal of its own, so as a word it counts for little.
NAME_EMPHASIS = 0.05
DATE_EMPHASIS = 0.15

WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_POSSESSIVE = re.compile(r"['’]s\b")
_WANTS_TIME = re.compile(r"^\W*when\b|\b(?:what|which) (?:year|month|week|day|date|time)\b")
_WANTS_DURATION = re.compile(r"\bhow long\b")
_WANTS_NUMBER = re.compile(r"\bhow (?:many|much|old|often|long)\b")
_WANTS_NAME = re.compile(r"^\W*(?:where|who|which)\b|\b(?:names?|called)\b")


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    key: int
    """What the speaker's rows are posted under."""
    words: list[str]
    terms: Sequence[str] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    as_spoken: str
    """What is embedded: "Where does Ana live?" is answered by Ana, who says "I"."""
    terms: dict[str, float]
    """Each with its emphasis."""
    phrases: list[int]
    names: list[Name]
    days: list[Days]
    bygone_days: list[Days]
    """Those whose talk is wanted. "What shall I cook today?" is not about today's talk."""
    wants_time: bool
    wants_duration: bool
    wants_number: bool
    wants_name: bool


def parse(query: str, analyzer: Analyzer, indexes: Sequence[ScopeIndex], today: date) -> Question:
    folded = fold(query)
    days, undated = find_dates(folded, today, range(today.year - YEARS_BACK, today.year + 2))
    all_words, plain = words(query)[:MOST_WORDS], set(words(undated))
    names = _find_speakers(query, analyzer, indexes)
    named = {word for name in names for word in name.words}
    telling = analyzer.telling(all_words) or all_words
    terms: dict[str, float] = {}
    for word, term in zip(telling, analyzer.terms(telling), strict=True):
        emphasis = NAME_EMPHASIS if word in named else 1 if word in plain else DATE_EMPHASIS
        terms[term] = max(emphasis, terms.get(term, 0))
    topic = analyzer.terms(word for word in telling if word not in named)
    days = list(dict.fromkeys(days))[:MOST_SPANS]
    looks_back = any(map(english.is_past, all_words))
    wants_time = bool(_WANTS_TIME.search(folded))
    return Question(
        as_spoken=_in_first_person(query, names) if analyzer.is_english and topic else query,
        terms=terms,
        phrases=list({keys.phrase(first, second) for first, second in pairwise(topic)}),
        names=names,
        days=days,
        bygone_days=[span for span in days if looks_back or span[1] <= today.toordinal()],
        wants_time=wants_time,
        wants_duration=wants_time or bool(_WANTS_DURATION.search(folded)),
        wants_number=bool(_WANTS_NUMBER.search(folded)),
        wants_name=bool(_WANTS_NAME.search(folded)),
    )


def _find_speakers(query: str, analyzer: Analyzer, indexes: Sequence[ScopeIndex]) -> list[Name]:
    """A whole name counts in any case. A part of one needs its capital: "support" is no
    mention of "Support Bot".
    """
    tokens = list(WORD.finditer(query))[:MOST_WORDS]
    spelled = [words(token[0]) for token in tokens]
    guesses: list[Name] = []
    for position, token in enumerate(tokens):
        for last in reversed(range(position, min(position + 3, len(tokens)))):
            name = [word for each in spelled[position : last + 1] for word in each]
            if analyzer.telling(name) or (position and token[0].istitle() and len(token[0]) > 1):
                key = keys.label("whole name", " ".join(name))
                guesses.append(Name(token.start(), tokens[last].end(), key, name))
        if token[0].istitle() and (name := analyzer.telling(spelled[position])):
            guesses.append(Name(token.start(), token.end(), keys.label("name", name[0]), name))
    known = set()
    for index in indexes:
        if index.size:
            known |= index.holds([guess.key for guess in guesses])
    names: list[Name] = []
    for guess in guesses:
        if guess.key in known and (not names or guess.start >= names[-1].end):
            names.append(replace(guess, terms=analyzer.terms(guess.words)))
    return names


def _in_first_person(query: str, names: list[Name]) -> str:
    for name in reversed(names):
        possessive = _POSSESSIVE.match(query, name.end)
        pronoun, end = ("my", possessive.end()) if possessive else ("I", name.end)
        query = query[: name.start] + pronoun + query[end:]
    return query
