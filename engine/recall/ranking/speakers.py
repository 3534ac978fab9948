"""Finds the speakers that a query names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from engine.language.folding import words
from engine.language.terms import Analyzer
from engine.recall.index import keys
from engine.recall.index.postings import Rows
from engine.recall.index.scope_index import ScopeIndex

WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_POSSESSIVE = re.compile(r"['’]s\b")

MOST_WORDS = 100
LONGEST_NAME = 3
# A word that ends a sentence after a comma may be a name or, as in "Porto, Portugal.", not.
LEAST_VOTES, LEAST_SHARE = 2, 0.8


@dataclass(frozen=True, slots=True)
class Name:
    start: int
    end: int
    words: list[str]
    key: int = 0
    """What the speaker's rows are posted under."""
    terms: Sequence[str] = ()


def find_speakers(query: str, analyzer: Analyzer, indexes: Sequence[ScopeIndex]) -> list[Name]:
    """A whole name counts in any case. A part of one or a nickname needs its capital:
    "support" is no mention of "Support Bot".
    """
    guesses = list(_guesses(query, analyzer))
    known: set[int] = set()
    for index in filter(None, indexes):
        wanted = [guess.key for guess in guesses]
        known.update(k for k, rows in zip(wanted, _alive(index, wanted), strict=True) if len(rows))
    names: list[Name] = []
    for guess in guesses:
        if names and guess.start < names[-1].end:
            continue
        key = guess.key if guess.key in known else 0
        if not key and guess.key == keys.label("name", guess.words[0]):
            key = _answering_to(guess.words[0], indexes)
        if key:
            names.append(replace(guess, key=key, terms=analyzer.terms(guess.words)))
    return names


def in_first_person(query: str, names: list[Name]) -> str:
    for name in reversed(names):
        possessive = _POSSESSIVE.match(query, name.end)
        pronoun, end = ("my", possessive.end()) if possessive else ("I", name.end)
        query = query[: name.start] + pronoun + query[end:]
    return query


def _guesses(query: str, analyzer: Analyzer) -> Iterator[Name]:
    """From left to right, the longest first."""
    tokens = list(WORD.finditer(query))[:MOST_WORDS]
    spelled = [words(token[0]) for token in tokens]
    for first, token in enumerate(tokens):
        capitalised = token[0].istitle() and len(token[0]) > 1
        for last in reversed(range(first, min(first + LONGEST_NAME, len(tokens)))):
            name = [word for each in spelled[first : last + 1] for word in each]
            # Will is a name in the middle of a sentence.
            if analyzer.telling(name) or (name and first and capitalised):
                key = keys.label("whole name", " ".join(name))
                yield Name(token.start(), tokens[last].end(), name, key)
        if capitalised and (name := analyzer.telling(spelled[first])):
            yield Name(token.start(), token.end(), name, keys.label("name", name[0]))


def _answering_to(name: str, indexes: Sequence[ScopeIndex]) -> int:
    """The voice that others call by this name, or that gave it as its own; 0 if there is none.

    This is how "Mel" finds Melanie, and a name finds someone who is stored only as `user`.
    """
    votes: Counter[int] = Counter()
    wanted = [keys.label("addressee", name), keys.label("introduced", name)]
    for index in filter(None, indexes):
        addressing, introducing = _alive(index, wanted)
        columns = index.columns
        votes.update(columns.speaker[introducing].tolist() * LEAST_VOTES)
        for row in addressing[-50:].tolist():
            beside = columns.speaker[[columns.previous[row], columns.next[row]]].tolist()
            votes.update(set(beside) - {int(columns.speaker[row]), 0})
    for voice, count in votes.most_common(1):
        if count >= max(LEAST_VOTES, LEAST_SHARE * votes.total()):
            return voice
    return 0


def _alive(index: ScopeIndex, wanted: Sequence[int]) -> list[Rows]:
    alive = index.columns.alive
    return [rows[alive.take(rows)] if len(rows) else rows for rows in index.postings.find(wanted)]
