"""A mention's position in a sentence, and tests of the words around it."""

from typing import NamedTuple

from engine.language.extraction.interface import Mention
from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.vocabulary import word_set
from engine.language.tokens import ABBREVIATIONS, Sentence, TokenKind, key_at


class MentionSpan(NamedTuple):
    """A mention and the half-open range of tokens that it covers."""

    start: int
    end: int
    mention: Mention


_MID_SENTENCE_MARKS = frozenset(",;&/")
_SUBJECT_VERBS = word_set(
    """
    said told loves likes hates wants thinks knows prefers met bought wrote is was has had does did
    's isn wasn hasn doesn didn will can and says needs uses lives works studies plays owns runs
    leads went came got gave made took sent left won
    """
)
_INTRODUCING_VERBS = frozenset(
    [
        ("lives", "in"),
        ("works", "at"),
        ("works", "for"),
        ("studies", "at"),
        ("reports", "to"),
        ("is", "from"),
    ]
)


def is_sentence_initial(sentence: Sentence, position: int) -> bool:
    """Whether any word here would be capitalized: at the start, or after a colon or an emoji."""
    if position == 0:
        return True
    before = sentence[position - 1]
    if before.key == "." and key_at(sentence, position - 2) in ABBREVIATIONS:
        return False
    if before.key.isdigit():
        return position == 1
    return before.kind is TokenKind.MARK and before.key not in _MID_SENTENCE_MARKS


def precedes_verb(sentence: Sentence, end: int) -> bool:
    """Whether the next word is a verb that takes a singular subject."""
    following = key_at(sentence, end)
    past = len(following) > 4 and following.endswith("ed")
    return past or following in _SUBJECT_VERBS or precedes_introduction(sentence, end)


def precedes_introduction(sentence: Sentence, end: int) -> bool:
    """True before "lives in Oslo" and "is my brother"."""
    if end + 2 >= len(sentence):
        return False
    verb, link, last = sentence[end : end + 3]
    if (verb.key, link.key) == ("is", "my"):
        return last.key in RELATIONSHIPS
    return (verb.key, link.key) in _INTRODUCING_VERBS and last.text[0].isupper()
