"""Where someone lives and comes from."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements.clauses import Clause, Tense
from engine.language.extraction.statements.facts import (
    Ends,
    Fact,
    Holds,
    ended,
    stated,
)
from engine.language.extraction.statements.phrases import (
    Phrase,
)
from engine.language.extraction.vocabulary import PLACES, WordType, word_set, word_type

# "Moved to" one of these is a change of employer or product, not of home.
_NOT_PLACES = word_set(
    """
    google microsoft amazon facebook twitter instagram tesla boeing disney claude linux android
    ubuntu gmail firefox
    """
)
# Products' names are seldom accented, and seldom end like a town's.
_LOOKS_LIKE_A_PLACE = regex.compile(
    r"[\p{Latin}--\p{ASCII}]|(?:burg|berg|ville|ton|ford|ham|field| city| beach| county| islands?"
    r"| springs)$",
    regex.V1,
)
_DWELLINGS = word_set(
    "apartment flat house home condo place studio town village suburb city neighborhood farm"
)
_MOVED_ON = regex.compile(r" (?:then|later|afterwards?|before|until) | (?:but|and) (?:i )?left ")


def read(clause: Clause) -> Iterator[Fact]:
    verb, word = clause.verb, clause.next_word
    if verb in ("live", "reside") and clause.holds:
        yield from _lives_in(clause, _home(clause, "in"))
    elif verb in ("move", "relocate", "settle") and clause.happened and not clause.is_brief:
        yield from _moved(clause)
    elif verb == "be" and word in ("based", "located", "headquartered") and clause.holds:
        for fact in stated(clause, "based_in", _places(clause.after("in")), "place"):
            yield fact
            if isinstance(fact, Holds) and not clause.is_addition:
                yield Ends("based_in", is_implied=True)
    elif verb in ("be", "come") and word == "from" and clause.tense is Tense.PRESENT:
        yield from stated(clause, "comes_from", _places(clause.following("from")), "place")
    elif verb == "grow" and word == "up" and clause.is_past:
        yield from stated(clause, "comes_from", _places(clause.following("up in")), "place")
    elif verb == "be" and word == "born":
        yield from stated(clause, "born_in", _places(clause.after("in")), "place")
    elif verb == "be" and clause.holds and not clause.negated:
        places = [place for noun in clause.objects[:1] for place in _resident_of(clause, noun)]
        yield from _lives_in(clause, places)
    elif verb == "rent" and clause.holds and _rents_a_home(clause):
        yield from _lives_in(clause, _places(clause.after("in")))


def _rents_a_home(clause: Clause) -> bool:
    is_dwelling = any(each.head in _DWELLINGS for each in clause.objects)
    return is_dwelling and clause.tense is Tense.PRESENT and " out " not in clause.rest


def _resident_of(clause: Clause, noun: Phrase) -> list[Phrase]:
    """The place in "I am a nurse living in Leeds"."""
    position = noun.end + (clause.sentence.word(noun.end) == ",")
    is_resident = clause.sentence.line(position, position + 2) in (" living in ", " based in ")
    return _places(clause.phrases(position + 2)) if is_resident else []


def _lives_in(clause: Clause, places: list[Phrase]) -> Iterator[Fact]:
    if clause.negated or len(places) == 1:
        yield from stated(clause, "lives_in", places, "place")


def _moved(clause: Clause) -> Iterator[Fact]:
    # "I moved the meeting to Berlin."
    if clause.objects and clause.objects[0].text not in ("house", "home"):
        return
    yield from ended("lives_in", _places(clause.following("out of", "away from", "from")))
    if _MOVED_ON.search(clause.sentence.line(clause.position)) or clause.next_word == "on":
        return
    places = _home(clause, "in" if clause.verb == "settle" else "to", "into")
    is_certain = clause.verb == "relocate" or clause.next_word == "house"
    if all(is_certain or _is_place(place.text.casefold()) for place in places):
        yield from _lives_in(clause, places)


def _home(clause: Clause, *prepositions: str) -> list[Phrase]:
    """The place after a preposition, also in "in a small flat in Oslo"."""
    phrases = clause.after(*prepositions)
    if phrases and not phrases[0].name and phrases[0].head in _DWELLINGS:
        end = phrases[0].end
        if clause.sentence.word(end) in ("in", "of", "called"):
            phrases = clause.phrases(end + 1)
    return _places(phrases)


def _places(phrases: list[Phrase]) -> list[Phrase]:
    """Only names: "I live in a flat" must not end living in Oslo."""
    places = [_as_place(phrase) for phrase in phrases if phrase.determiner in ("", "the")]
    return [place for place in places if place]


def _as_place(phrase: Phrase) -> Phrase | None:
    if phrase.name and phrase.has_capital:
        return phrase
    text = regex.sub(r"^(?:downtown|central|sunny|rural|suburban) | area$", "", phrase.text)
    text = f"new {text}" if phrase.dropped[-1:] == ("new",) else text
    if "'" in text or not (text.istitle() or _is_listed(text.casefold())):
        return None
    name = text.upper() if len(text) < 4 and text.casefold() != "rio" else text.title()
    return replace(phrase, text=name, name=Mention(name))


def _is_listed(name: str) -> bool:
    last_word = name.split()[-1]
    return name in PLACES or (
        word_type(last_word) is WordType.PROPER and last_word not in _NOT_PLACES
    )


def _is_place(name: str) -> bool:
    """A wrong `lives_in` would end the right one, so "moved to" must name a likely place."""
    return _is_listed(name) or _LOOKS_LIKE_A_PLACE.search(name) is not None
