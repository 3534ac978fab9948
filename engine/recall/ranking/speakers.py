"""Finds the speakers that a query names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import regex

from engine.language.folding import words
from engine.language.terms import Analyzer
from engine.recall.index import posting_keys
from engine.recall.index.postings import Rows
from engine.recall.index.scope_index import ScopeIndex

WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
_POSSESSIVE = re.compile(r"['’]s\b")

MAX_WORDS = 100
MAX_NAME_WORDS = 3
# Several votes are needed: a word after a comma may not be an addressee, as in "Porto, Portugal."
MIN_VOTES, MIN_VOTE_SHARE = 2, 0.8


@dataclass(frozen=True, slots=True)
class SpeakerMention:
    """A speaker's name in a query, with its character range."""

    start: int
    end: int
    words: list[str]
    key: int = 0
    """The posting key of the speaker's rows."""
    terms: Sequence[str] = ()


def find_speakers(
    query: str, analyzer: Analyzer, indexes: Sequence[ScopeIndex]
) -> list[SpeakerMention]:
    """A whole name matches in any case, but part of one or a nickname must be capitalized.

    So "support" does not match the speaker "Support Bot".
    """
    candidates = list(_candidates(query, analyzer))
    known: set[int] = set()
    for index in filter(None, indexes):
        keys = [candidate.key for candidate in candidates]
        known.update(k for k, rows in zip(keys, _live_rows(index, keys), strict=True) if len(rows))
    names: list[SpeakerMention] = []
    for candidate in candidates:
        if names and candidate.start < names[-1].end:
            continue
        key = candidate.key if candidate.key in known else 0
        if not key and candidate.key == posting_keys.label("name", candidate.words[0]):
            key = _speaker_called(candidate.words[0], indexes)
        if key:
            terms = {term for index in indexes for term in index.analyzer.terms(candidate.words)}
            names.append(replace(candidate, key=key, terms=list(terms)))
    return names


def in_first_person(query: str, names: list[SpeakerMention]) -> str:
    for name in reversed(names):
        possessive = _POSSESSIVE.match(query, name.end)
        pronoun, end = ("my", possessive.end()) if possessive else ("I", name.end)
        query = query[: name.start] + pronoun + query[end:]
    return query


def _candidates(query: str, analyzer: Analyzer) -> Iterator[SpeakerMention]:
    """From left to right, the longest first."""
    tokens = list(WORD.finditer(query))[:MAX_WORDS]
    spelled = [words(token[0]) for token in tokens]
    for first, token in enumerate(tokens):
        capitalised = token[0].istitle() and len(token[0]) > 1
        for last in reversed(range(first, min(first + MAX_NAME_WORDS, len(tokens)))):
            name = [word for each in spelled[first : last + 1] for word in each]
            # A stop word such as "Will" is a name if it is capitalized in mid-sentence.
            if analyzer.without_stop_words(name) or (name and first and capitalised):
                key = posting_keys.label("whole name", " ".join(name))
                yield SpeakerMention(token.start(), tokens[last].end(), name, key)
        if capitalised and (name := analyzer.without_stop_words(spelled[first])):
            yield SpeakerMention(
                token.start(), token.end(), name, posting_keys.label("name", name[0])
            )


def _speaker_called(name: str, indexes: Sequence[ScopeIndex]) -> int:
    """The key of the speaker who is addressed or introduced by this name; 0 if there is none.

    This is how "Mel" finds Melanie, and a name finds someone who is stored only as `user`.
    """
    votes: Counter[int] = Counter()
    keys = [posting_keys.label("addressee", name), posting_keys.label("introduced", name)]
    for index in filter(None, indexes):
        addressing, introducing = _live_rows(index, keys)
        columns = index.columns
        votes.update(columns.speaker[introducing].tolist() * MIN_VOTES)
        latest = columns.sort_key.take(addressing).argsort(kind="stable")[-50:]
        for row in addressing.take(latest).tolist():
            beside = columns.speaker[[columns.previous[row], columns.next[row]]].tolist()
            votes.update(set(beside) - {int(columns.speaker[row]), 0})
    for speaker, count in votes.most_common(1):
        if count >= max(MIN_VOTES, MIN_VOTE_SHARE * votes.total()):
            return speaker
    return 0


def _live_rows(index: ScopeIndex, keys: Sequence[int]) -> list[Rows]:
    alive = index.columns.alive
    return [rows[alive.take(rows)] if len(rows) else rows for rows in index.postings.find(keys)]
