"""simplemma's English dictionary."""

import re
from collections.abc import Mapping
from functools import cache

from simplemma.strategies import DefaultDictionaryFactory

from engine.language import english

# Not a part of an address, a path or an identifier.
_WORD = re.compile(r"(?<![\w@./])[^\W\d_]+(?![\w@/]|\.\w)")
MAX_UNKNOWN = 0.3


@cache
def lemmas() -> Mapping[str, str]:
    """The lemma of each form. Names are listed with their capital."""
    return DefaultDictionaryFactory().get_dictionary("en")


def may_be_english(text: str) -> bool:
    """False if many of its words are not in the dictionary. Names, and one rare word, may be."""
    found = {word for word in _WORD.findall(text) if not word[0].isupper()}
    unknown = sum(
        lemmas().get(word) is None and lemmas().get(word.capitalize()) is None
        for word in found - english.STOP_WORDS
    )
    return unknown <= max(MAX_UNKNOWN * len(found), 1)
