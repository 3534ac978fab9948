"""Moving house."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Ends, Fact, ended
from engine.language.extraction.statements.phrases import Phrase, phrases_at
from engine.language.extraction.statements.places import may_be_home, places
from engine.language.extraction.statements.readers.home import (
    DWELLINGS,
    has_home,
    lives_in,
    place_after,
    place_of,
)
from engine.language.extraction.vocabulary import PLACES

_OF_A_HOME = regex.compile(
    r" (?:house|flat|apartment|rent|boxes|unpacking|neighbou?r\w*|town|village|city|commute"
    r"|moved (?:up|down|out|back) to|with my (?:wife|husband|partner|family|kids)) "
)
_OF_A_TOOL = regex.compile(
    r" (?:apps?|stack|database|servers?|hosting|repos?|codebase|browser|editor|framework|software"
    r"|platform|provider|subscription|backend|frontend|builds?|deploy\w*|notes|email) "
)
_OF_A_SERVER = regex.compile(r" (?:latency|data ?cent(?:er|re)s?|clusters?|aws|gcp|azure) ")
_HOMES = DWELLINGS | {"place"}
_RESETTLING = ("relocate", "emigrate", "immigrate")
_MOVED_ON = regex.compile(
    r" (?:then|later|afterwards?|after that|before|until) | (?:but|and) (?:i )?left "
)


def read(clause: Clause) -> Iterator[Fact]:
    if clause.verb in ("move", "settle", *_RESETTLING) and _has_moved(clause):
        yield from _moved(clause)
    elif clause.verb == "make" and clause.happened and clause.rest.startswith(" the move "):
        yield from _moved(replace(clause, position=clause.position + 2))


def _has_moved(clause: Clause) -> bool:
    is_settling = clause.verb == "settle" and clause.holds and " my new " in clause.rest
    return (clause.happened and not clause.is_brief) or (is_settling and not clause.negated)


def _moved(clause: Clause) -> Iterator[Fact]:
    # "I moved the meeting to Berlin."
    if clause.objects and clause.objects[0].text not in ("house", "home", "back"):
        return
    if clause.subject.lower_ == "we" and _OF_A_SERVER.search(clause.sentence.line()):
        return
    yield from ended("lives_in", places(clause.following("out of", "away from", "from")))
    if _MOVED_ON.search(clause.sentence.line(clause.position)) or clause.next_word == "on":
        return
    homes = place_after(clause, "in" if clause.verb == "settle" else "to", "into")
    if not homes and clause.next_word == "in":
        homes = _bought_in(clause)
    if not homes and regex.match("(?: back)? in with ", clause.rest):
        homes = [o for each in clause.after("with")[:1] for o in place_of(clause, each)]
    # The words around a name that no list has can show that it is a place.
    is_certain = clause.verb in _RESETTLING or bool(_OF_A_HOME.search(clause.sentence.line()))
    is_certain = is_certain or any(
        may_be_home(each.text.casefold()) for each in clause.after("from")
    )
    is_of_tools = _OF_A_TOOL.search(clause.sentence.line()) or any(
        each.head in lexicon.SOFTWARE for each in clause.after("from")
    )
    fits = PLACES.__contains__ if is_of_tools else may_be_home
    if homes and all(is_certain or fits(each.text.casefold()) for each in homes):
        yield from lives_in(clause, homes)
        yield Ends("has_home", is_implied=True)
        yield Ends("plans", terms=("move", *homes[0].terms), is_implied=True)
    yield from has_home(clause, clause.following("to", "into", "in"))


def _bought_in(clause: Clause) -> list[Phrase]:
    """The place in "we bought a house in York and moved in on Friday"."""
    sentence = clause.sentence
    starts = [
        each + 2
        for each in range(clause.start)
        if sentence.word(each) in _HOMES and sentence.word(each + 1) == "in"
    ]
    return places(phrases_at(sentence, starts[-1], clause.start))[:1] if starts else []
