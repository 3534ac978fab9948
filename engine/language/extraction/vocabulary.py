"""What English says about a word: whether its capital letter is likely to mark a name."""

from collections.abc import Mapping
from enum import Enum, auto
from functools import cache
from importlib.resources import files

from simplemma.strategies import DefaultDictionaryFactory


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _word_list(name: str) -> frozenset[str]:
    lines = (files(__package__) / "words" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


GRAMMAR = _word_list("grammar")
CHATTER = _word_list("chatter")
CALENDAR = _word_list("calendar")
ROLES = _word_list("roles")
PLACES = frozenset(place.replace("_", " ") for place in _word_list("places"))
_EVERYDAY_NAMES = _word_list("everyday_names")
_MOSTLY_COMMON = _word_list("mostly_common")
_PEOPLES = {people + ending for people in _word_list("peoples") for ending in ("", "s")}
NEVER_ALONE = GRAMMAR | CHATTER | CALENDAR | ROLES | _PEOPLES | _word_list("generic")


_ENDINGS = ("s", "ed", "ing")


class Usage(Enum):
    COMMON = auto()  # "pottery"
    PROPER = auto()  # "Lisbon"
    EITHER = auto()  # "Turkey"
    UNLISTED = auto()  # a rare name, a rare word or a slip


def usage(key: str) -> Usage:
    if key in NEVER_ALONE or key in _MOSTLY_COMMON:
        return Usage.COMMON
    if key in _EVERYDAY_NAMES:
        return Usage.EITHER
    dictionary = _dictionary()
    listed = dictionary.get(key) is not None
    # A capitalized plural or past tense is listed for the sake of its stem: "Lakes", "Zoomed".
    if dictionary.get(key.capitalize()) is not None and not (
        listed and key.endswith(_ENDINGS) and is_inflected(key)
    ):
        return Usage.PROPER
    return Usage.COMMON if listed else Usage.UNLISTED


def is_inflected(key: str) -> bool:
    """True of "visited" and "says", which are forms of another word."""
    return _dictionary().get(key, key).casefold() != key


@cache
def _dictionary() -> Mapping[str, str]:
    return DefaultDictionaryFactory().get_dictionary("en")
