"""Tells belongings and tools from the other things that people "have" and "use"."""

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_UNSPECIFIC = word_set("gear equipment machine")
# "A Ford model" is no car, and "a tea bag" is no bag.
_NOT_THE_THING = word_set("model project account app membership")
_OTHER_SENSE = word_set("class tea ear body board help wind state best pronunciation")
_TABLETS = word_set("android drawing graphic work kid")
_BORROWED = word_set("rental rented hire hired borrowed courtesy loaner")
_CAR_MAKES = lexicon.CARS - word_set("car truck van civic")
_MATERIALS = lexicon.COLORS | word_set("vintage antique leather wooden electric")
_COLORED_NON_THINGS = word_set(
    "hair eye skin nail spot mark thumb flag belt material scheme tone palette color theme game"
)
_TOOLS = word_set("app editor software browser tool planner")
_AIDS = regex.compile(r"wheelchair|cane|cpap|screen reader|hearing aids?")


def is_thing(phrase: Phrase) -> bool:
    first = phrase.terms[0]
    is_anothers = phrase.determiner in ("no", "his", "her", "their") or "'s" in phrase.text
    if is_anothers or is_borrowed(phrase) or phrase.text in _UNSPECIFIC or first in _OTHER_SENSE:
        return False
    if phrase.head == "tablet" and len(phrase.terms) > 1 and not phrase.has_capital:
        return first in _TABLETS | lexicon.COMPANIES
    if phrase.name:
        return not lexicon.THINGS.isdisjoint(phrase.terms)
    is_listed = lexicon.is_belonging(phrase.head) or (
        first in _CAR_MAKES and (first != "pickup" or phrase.head == "truck")
    )
    return phrase.head not in _NOT_THE_THING and (is_listed or _is_material(phrase))


def is_borrowed(phrase: Phrase) -> bool:
    return not _BORROWED.isdisjoint(phrase.terms)


def _is_material(phrase: Phrase) -> bool:
    """What has a colour or a material is a thing, whatever its noun."""
    others = (_COLORED_NON_THINGS, {"lab"}, lexicon.FOODS, lexicon.ANIMALS, lexicon.VAGUE)
    is_other = phrase.has_capital or any(phrase.head in nouns for nouns in others)
    return len(phrase.terms) > 1 and phrase.terms[0] in _MATERIALS and not is_other


def is_product(phrase: Phrase) -> bool:
    """True of "a Fender Telecaster"."""
    return phrase.name is not None and phrase.determiner in ("a", "an")


def is_aid(phrase: Phrase) -> bool:
    return _AIDS.fullmatch(phrase.text) is not None


def is_tool(phrase: Phrase) -> bool:
    is_branded = phrase.has_capital and (phrase.head in _TOOLS or is_thing(phrase))
    is_rare = phrase.text.isalpha() and word_type(phrase.text.lower()) is WordType.UNLISTED
    is_listed = phrase.text in lexicon.SOFTWARE or is_aid(phrase)
    return bool(phrase.name or is_branded or is_rare or is_listed)


def is_equipment(phrase: Phrase) -> bool:
    """True of "my bike" and "Slack", unlike "the regex": what replaces it is owned or used too."""
    is_brand = phrase.name is not None and not phrase.determiner
    is_listed = phrase.text.lower() in lexicon.SOFTWARE or phrase.head in _TOOLS | lexicon.CARS
    return is_brand or is_listed or is_thing(phrase)
