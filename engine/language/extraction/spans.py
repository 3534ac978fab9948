"""A name's place in a sentence, and what its neighbours say about it."""

from typing import NamedTuple

from engine.language.extraction.predicates import TIES
from engine.language.extraction.protocol import Mention
from engine.language.extraction.vocabulary import word_set
from engine.language.tokens import ABBREVIATIONS, Kind, Sentence, key_at


class Span(NamedTuple):
    start: int
    end: int
    mention: Mention


_RUNNING_MARKS = frozenset(",;&/")
_SUBJECT_VERBS = word_set(
    """
    said told loves likes hates wants thinks knows prefers met bought wrote is was has had does did
    's isn wasn hasn doesn didn will can and says needs uses lives works studies plays owns runs
    leads went came got gave made took sent left won
    """
)
_PLACINGS = frozenset(
    [
        ("lives", "in"),
        ("works", "at"),
        ("works", "for"),
        ("studies", "at"),
        ("reports", "to"),
        ("is", "from"),
    ]
)


def opens(sentence: Sentence, position: int) -> bool:
    """Whether any word here would have a capital: at the start, or after a colon or an emoji."""
    if position == 0:
        return True
    before = sentence[position - 1]
    if before.key == "." and key_at(sentence, position - 2) in ABBREVIATIONS:
        return False
    if before.key.isdigit():
        return position == 1
    return before.kind is Kind.MARK and before.key not in _RUNNING_MARKS


def acts(sentence: Sentence, end: int) -> bool:
    """Whether the words that end here are followed as a singular subject would be."""
    following = key_at(sentence, end)
    past = len(following) > 4 and following.endswith("ed")
    return past or following in _SUBJECT_VERBS or is_introduced(sentence, end)


def is_introduced(sentence: Sentence, end: int) -> bool:
    """True before "lives in Oslo" and "is my brother"."""
    if end + 2 >= len(sentence):
        return False
    verb, link, last = sentence[end : end + 3]
    if (verb.key, link.key) == ("is", "my"):
        return last.key in TIES
    return (verb.key, link.key) in _PLACINGS and last.text[0].isupper()
