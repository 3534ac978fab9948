"""A name's place in a sentence, and what its neighbours say about it."""

from typing import NamedTuple

from engine.extraction.protocol import Mention
from engine.extraction.tokens import ABBREVIATIONS, Kind, Sentence, key_at
from engine.extraction.vocabulary import word_set


class Span(NamedTuple):
    start: int
    end: int
    mention: Mention


_RUNNING_MARKS = frozenset(",;&/")
_SUBJECT_VERBS = word_set(
    """
    is was has had does did 's isn wasn hasn doesn didn will can and said says told asked called
    loves likes hates wants needs thinks knows prefers uses went came got gave made took sent joined
    left moved started met bought wrote visited
    """
)
_PERSONAL_VERBS = frozenset(
    [("lives", "in"), ("works", "at"), ("works", "for"), ("studies", "at"), ("reports", "to")]
)


def opens(sentence: Sentence, position: int) -> bool:
    """Whether any word here would have a capital: at the start, or after a colon or an emoji."""
    if position == 0:
        return True
    before = sentence[position - 1]
    if before.key == "." and key_at(sentence, position - 2) in ABBREVIATIONS:
        return False
    return before.kind is Kind.MARK and before.key not in _RUNNING_MARKS


def acts(sentence: Sentence, end: int) -> bool:
    """Whether the words that end here are followed as a singular subject would be."""
    return key_at(sentence, end) in _SUBJECT_VERBS or acts_as_person(sentence, end)


def acts_as_person(sentence: Sentence, end: int) -> bool:
    """True before "lives in Oslo" and "and I"."""
    following = (key_at(sentence, end), key_at(sentence, end + 1))
    if following == ("and", "i"):
        return True
    named = end + 2 < len(sentence) and sentence[end + 2].text[0].isupper()
    return named and following in _PERSONAL_VERBS
