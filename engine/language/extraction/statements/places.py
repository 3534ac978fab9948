"""Tells the names of places from other phrases."""

from dataclasses import replace

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements.lexicon import COMPANIES, SOFTWARE, TOWNS
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.vocabulary import PLACES, WordType, word_type

# "Moved to" one of these is a change of employer or product, not of home.
_NOT_PLACES = COMPANIES | SOFTWARE
# Products' names are seldom accented, and seldom end like a town's.
_LOOKS_LIKE_A_PLACE = regex.compile(
    r"[\p{Latin}--\p{ASCII}]|(?:burg|berg|ville|ton|ford|ham|field| city| beach| county| islands?"
    r"| springs)$",
    regex.V1,
)


def places(phrases: list[Phrase]) -> list[Phrase]:
    """Only names: "I live in a flat" must not end living in Oslo."""
    found = [_as_place(phrase) for phrase in phrases if phrase.determiner in ("", "the")]
    return [place for place in found if place]


def _as_place(phrase: Phrase) -> Phrase | None:
    is_product = phrase.terms[0] in COMPANIES or phrase.head in ("airbnb", "doc", "sheet")
    is_level = phrase.terms[0] in ("grade", "level", "year", "stage")
    if is_product or is_level or phrase.head in _NOT_PLACES:
        return None
    if phrase.name and phrase.has_capital:
        return phrase
    text = regex.sub(r"^(?:downtown|central|sunny|rural|suburban) | area$", "", phrase.text)
    text = f"new {text}" if phrase.dropped[-1:] == ("new",) else text
    is_town = text in TOWNS and (" " in text or word_type(text) is not WordType.COMMON)
    if "'" in text or not (text.istitle() or is_town or _is_listed(text.casefold())):
        return None
    name = text.upper() if len(text) < 4 and text.casefold() != "rio" else text.title()
    return replace(phrase, text=name, name=Mention(name))


def _is_listed(name: str) -> bool:
    last_word = name.split()[-1]
    return name in PLACES or (
        len(last_word) > 1
        and word_type(last_word) is WordType.PROPER
        and last_word not in _NOT_PLACES
    )


def is_known_place(name: str) -> bool:
    """Unlike `is_likely_place`, false of most people's names."""
    return name in PLACES or name in TOWNS or _LOOKS_LIKE_A_PLACE.search(name) is not None


def is_likely_place(name: str) -> bool:
    return _is_listed(name) or _LOOKS_LIKE_A_PLACE.search(name) is not None


def may_be_home(name: str) -> bool:
    """A wrong `lives_in` would end the right one, so "moved to" must name a likely place."""
    return name in TOWNS or is_likely_place(name)
