"""Where someone lives and comes from."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, ended, replacing, stated
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.places import is_likely_place, places
from engine.language.extraction.vocabulary import word_set

_DWELLINGS = word_set(
    "apartment flat house home condo studio farm ranch cabin cottage dorm basement trailer boat"
    " townhouse bungalow van"
)
_SURROUNDINGS = word_set("town village suburb city country countryside coast mountain wood island")
_OF_A_HOME = regex.compile(
    r" (?:house|flat|apartment|rent|boxes|unpacking|neighbou?r\w*|town|village|city|commute"
    r"|moved (?:up|down|out|back) to|with my (?:wife|husband|partner|family|kids)) "
)
_MOVED_ON = regex.compile(
    r" (?:then|later|afterwards?|after that|before|until) | (?:but|and) (?:i )?left "
)


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if verb in ("live", "reside") and clause.holds:
        yield from _lives_in(clause, _place_after(clause, "in"))
        yield from _has_home(clause, clause.after("in", "on"))
        # "I live in Boston in an apartment."
        for place in places(clause.following("in"))[:1]:
            is_next = clause.sentence.word(place.end) in ("in", "on")
            yield from _has_home(clause, clause.phrases(place.end + 1) if is_next else [])
    elif verb in ("move", "relocate", "settle") and clause.happened and not clause.is_brief:
        yield from _moved(clause)
    elif verb == "come" and clause.tense is Tense.PRESENT:
        yield from stated(clause, "comes_from", places(clause.following("from")), "place")
    elif verb == "grow" and clause.is_past:
        yield from stated(clause, "comes_from", places(clause.following("up in")), "place")
    elif verb == "be" and clause.next_word == "born":
        yield from stated(clause, "born_in", places(clause.after("in")), "place")
    elif verb == "be" and clause.holds:
        yield from _is(clause)
    elif verb == "rent" and clause.tense is Tense.PRESENT and " out " not in clause.rest:
        homes = [each for each in clause.objects if each.head in _DWELLINGS]
        yield from _has_home(clause, homes)
        yield from _lives_in(clause, places(clause.after("in")) if homes else [])


def _is(clause: Clause) -> Iterator[Fact]:
    if clause.next_word in ("based", "located", "headquartered"):
        yield from replacing(clause, "based_in", places(clause.after("in"))[:1], "place")
    yield from stated(clause, "comes_from", places(clause.following("from")), "place")
    # "I am a nurse living in Leeds."
    for noun in clause.objects[:1] if not clause.negated else ():
        position = noun.end + (clause.sentence.word(noun.end) == ",")
        link = clause.sentence.line(position, position + 2)
        if link == " based in " and not lexicon.is_occupation(noun.head):
            yield from stated(clause, "based_in", places(clause.phrases(position + 2))[:1], "place")
        elif link in (" living in ", " based in "):
            yield from _lives_in(clause, places(clause.phrases(position + 2)))
        elif (
            clause.sentence.word(position) == "from"
            and noun.determiner in ("a", "an")
            and noun.head != "graduate"
        ):
            yield from stated(clause, "comes_from", places(clause.phrases(position + 1)), "place")


def _lives_in(clause: Clause, homes: list[Phrase]) -> Iterator[Fact]:
    is_part_time = regex.search(" (?:half|part) (?:of )?the (?:year|time) ", clause.line)
    if clause.negated or (len(homes) == 1 and not is_part_time):
        yield from stated(clause, "lives_in", homes, "place")


def _has_home(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    for phrase in phrases[:1]:
        if phrase.head in _DWELLINGS | _SURROUNDINGS and not phrase.has_capital:
            yield from stated(clause, "has_home", [phrase], "place")
            if not clause.negated and clause.is_change:
                yield Ends("has_home", is_implied=True)


def _moved(clause: Clause) -> Iterator[Fact]:
    # "I moved the meeting to Berlin."
    if clause.objects and clause.objects[0].text not in ("house", "home"):
        return
    yield from ended("lives_in", places(clause.following("out of", "away from", "from")))
    if _MOVED_ON.search(clause.sentence.line(clause.position)) or clause.next_word == "on":
        return
    homes = _place_after(clause, "in" if clause.verb == "settle" else "to", "into")
    # The words around a name that no list has can show that it is a place.
    is_certain = clause.verb == "relocate" or bool(_OF_A_HOME.search(clause.sentence.line()))
    is_certain = is_certain or any(
        is_likely_place(each.text.casefold()) for each in clause.after("from")
    )
    if homes and all(is_certain or is_likely_place(each.text.casefold()) for each in homes):
        yield from _lives_in(clause, homes)
        yield Ends("has_home", is_implied=True)
        yield Ends("plans", terms=("move", *homes[0].terms), is_implied=True)
    yield from _has_home(clause, clause.following("to", "into", "in"))


def _place_after(clause: Clause, *prepositions: str) -> list[Phrase]:
    """The place after a preposition, also in "in a small flat in Oslo"."""
    phrases = clause.after(*prepositions)
    if (
        phrases
        and not phrases[0].name
        and phrases[0].head in _DWELLINGS | _SURROUNDINGS | {"place"}
    ):
        end = phrases[0].end
        if clause.sentence.word(end) in ("in", "of", "called"):
            phrases = clause.phrases(end + 1)
    return places(phrases)
