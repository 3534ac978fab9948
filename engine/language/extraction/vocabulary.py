"""English word lists and dictionary look-ups, to judge whether a capitalized word is a name."""

from enum import Enum, auto
from functools import lru_cache
from importlib.resources import files

from engine.language.dictionary import lemmas


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _word_list(name: str) -> frozenset[str]:
    lines = (files(__package__) / "words" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


FUNCTION_WORDS = _word_list("function_words")
INTERJECTIONS = _word_list("interjections")
CALENDAR = _word_list("calendar")
ROLES = _word_list("roles")
PLACES = frozenset(place.replace("_", " ") for place in _word_list("places"))
ACRONYMS = _word_list("acronyms")
DISHES = _word_list("dishes")
NAME_HEADS = _word_list("name_heads")
ORDINARY_HEADS = _word_list("ordinary_heads")
_EVERYDAY_NAMES = _word_list("everyday_names")
_MOSTLY_COMMON = _word_list("mostly_common")
DEMONYMS = {demonym + ending for demonym in _word_list("demonyms") for ending in ("", "s")}
NON_NAMES = FUNCTION_WORDS | INTERJECTIONS | CALENDAR | ROLES | DEMONYMS | _word_list("generic")


_ENDINGS = ("s", "ed", "ing")


class WordType(Enum):
    """Whether English uses a word as a common word, a proper name or both."""

    COMMON = auto()  # "pottery"
    PROPER = auto()  # "Lisbon"
    EITHER = auto()  # "Turkey"
    UNLISTED = auto()  # a rare name, a rare word or a typo


@lru_cache(4096)
def word_type(key: str) -> WordType:
    if key in NON_NAMES or key in _MOSTLY_COMMON:
        return WordType.COMMON
    if key in _EVERYDAY_NAMES:
        return WordType.EITHER
    dictionary = lemmas()
    listed = dictionary.get(key) is not None
    # The dictionary lists "Lakes" and "Zoomed" only because their stems can be names.
    if dictionary.get(key.capitalize()) is not None and not (
        listed and key.endswith(_ENDINGS) and is_inflected(key)
    ):
        return WordType.PROPER
    return WordType.COMMON if listed else WordType.UNLISTED


def is_inflected(key: str) -> bool:
    """True of "visited" and "says", which are forms of another word."""
    return lemmas().get(key, key).casefold() != key
