"""Where someone lives and comes from."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, replacing, stated
from engine.language.extraction.statements.phrases import Phrase, phrases_at, word_phrase
from engine.language.extraction.statements.places import is_known_place, may_be_home, places
from engine.language.extraction.vocabulary import word_set

DWELLINGS = word_set(
    "apartment flat house home condo studio farm ranch cabin cottage dorm basement trailer boat"
    " townhouse bungalow van mansion loft duplex tent rv camper castle penthouse shelter"
)
_SURROUNDINGS = word_set(
    """
    town village suburb city country countryside coast mountain wood island beach ocean sea lake
    river forest desert area neighborhood neighbourhood south north midwest
    """
)
_NEAR = regex.compile(r" (?:near|by|next to|close to|outside(?: of)?|on the outskirts of)(?= )")
_ARRANGEMENT = regex.compile(
    r"(?: \w+ly| still)? (at home|(?:on|off) campus|off the grid|abroad|overseas|downtown"
    r"|with my (?:parents|grandparents|m[ou]m|mother|dad|father)) (?!')"
)
_RAISED = regex.compile(r" (?:and|but|,) raised in(?= )")
# "I'm from Ghana, living in Toronto", but not "I'm tired of commuting and living in Toronto".
_NOW_THERE = regex.compile(
    r"(?: originally)? (?:from|born|raised|up in|\d\d)(?: (?!with |who |i )\S+){0,9}? (?:,|and|but)"
    r"(?: now| currently)? (?P<how>living|based) in(?= )"
)
_PASSING = regex.compile(r" (?:temporarily|(?:this|for the|for a) (?:week|month|summer|winter)) ")
_MOVE_TOLD = regex.compile(
    r" (?:used to live|i lived|we lived|moved(?! (?:the|my|our) )|relocated|unpack\w+) "
)


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if verb in ("be", "come", "grow") and not clause.negated and clause.tense is not Tense.UNREAL:
        yield from _now_there(clause)
    if verb in ("live", "reside") and clause.holds:
        yield from lives_in(clause, place_after(clause, "in"))
        yield from has_home(clause, clause.after("in", "on"))
        meant = places(clause.place_meant)
        yield from lives_in(clause, [p for p in meant if may_be_home(p.text.casefold())])
        yield from _lives_near(clause)
        yield from _lives_with(clause)
        # "I live in Boston in an apartment."
        for place in places(clause.following("in"))[:1]:
            is_next = clause.sentence.word(place.end) in ("in", "on")
            yield from has_home(clause, clause.phrases(place.end + 1) if is_next else [])
    elif verb == "make" and clause.happened:
        yield from _called_home(clause)
    elif verb == "come" and clause.tense is Tense.PRESENT:
        yield from stated(clause, "comes_from", places(clause.following("from")), "place")
    elif verb == "grow" and clause.is_past:
        yield from _comes_from(clause, clause.following("up in", "up on"))
    elif verb == "be" and clause.next_word in ("born", "raised"):
        predicate = "born_in" if clause.next_word == "born" else "comes_from"
        yield from stated(clause, predicate, places(clause.after("in")), "place")
        if predicate == "born_in" and (
            raised := _RAISED.search(clause.sentence.line(clause.position))
        ):
            start = clause.position + raised.string[: raised.end()].count(" ")
            towns = phrases_at(clause.sentence, start, len(clause.sentence.words))
            yield from _comes_from(clause, towns[:1])
    elif verb == "call" and clause.holds and not clause.negated:
        yield from _called_home(clause)
    elif verb == "be" and clause.holds:
        yield from _is(clause)
    elif verb == "get" and clause.happened and not clause.is_brief:
        flats = [o for o in clause.objects[:1] if o.head in ("flat", "apartment")]
        yield from lives_in(clause, place_of(clause, flats[0]) if flats else [])
    elif verb == "rent" and clause.tense is Tense.PRESENT and " out " not in clause.rest:
        homes = [each for each in clause.objects if each.head in DWELLINGS | {"room", "place"}]
        yield from has_home(clause, homes)
        yield from lives_in(clause, places(clause.after("in")) if homes else [])


def _called_home(clause: Clause) -> Iterator[Fact]:
    if called := regex.match(r"(?: \S+){1,3}?(?= (?:my |our )?home )", clause.rest):
        end = clause.position + 1 + called[0].count(" ")
        named = places(phrases_at(clause.sentence, clause.complement, end))
        yield from lives_in(clause, [p for p in named if is_known_place(p.text.casefold())])


def _is(clause: Clause) -> Iterator[Fact]:
    is_new = clause.next_word == "new" and " moved " in clause.sentence.line()
    if is_new or clause.next_word == "settled":
        towns = [o for o in places(clause.after("in", "to")) if is_known_place(o.text.casefold())]
        yield from lives_in(clause, towns)
    if clause.next_word in ("based", "located", "headquartered"):
        bases = clause.following("based out of") or clause.after("in")
        yield from replacing(clause, "based_in", places(bases)[:1], "place")
    # "I used to live in Rome, but now I'm in Turin."
    if clause.is_now and _MOVE_TOLD.search(clause.sentence.line()):
        towns = [o for o in places(clause.following("in")) if may_be_home(o.text.casefold())]
        yield from lives_in(clause, [each for each in towns if _is_last(clause, each)])
    origins = clause.following("from")
    # "I'm Tom from Acme" gives a firm.
    if clause.head.i != clause.position:
        origins = [each for each in origins if may_be_home(each.text.casefold())]
    yield from _comes_from(clause, origins)
    # "I am a nurse living in Leeds."
    for noun in clause.objects[:1] if not clause.negated else ():
        position = noun.end + (clause.sentence.word(noun.end) == ",")
        link = clause.sentence.line(position, position + 2)
        if noun.head in ("resident", "native") and noun.determiner in ("a", "an"):
            is_after = clause.sentence.word(noun.end) == "of"
            towns = places(
                clause.phrases(noun.end + 1)
                if is_after
                else phrases_at(clause.sentence, noun.start, noun.end - 1)
            )
            predicate = "lives_in" if noun.head == "resident" else "comes_from"
            known = [each for each in towns[:1] if may_be_home(each.text.casefold())]
            yield from stated(clause, predicate, known, "place")
        elif link == " based in " and not lexicon.is_occupation(noun.head):
            yield from stated(clause, "based_in", places(clause.phrases(position + 2))[:1], "place")
        elif link in (" living in ", " based in "):
            yield from lives_in(clause, places(clause.phrases(position + 2)))
        elif (
            clause.sentence.word(position) == "from"
            and noun.determiner in ("a", "an")
            and noun.head != "graduate"
        ):
            yield from stated(clause, "comes_from", places(clause.phrases(position + 1)), "place")


def _is_last(clause: Clause, phrase: Phrase) -> bool:
    return clause.ends_at(phrase.end) or clause.sentence.line(phrase.end).startswith(" now , ")


def _now_there(clause: Clause) -> Iterator[Fact]:
    sentence = clause.sentence
    found = _NOW_THERE.match(sentence.line(clause.position + 1))
    if not found or _PASSING.search(sentence.line(clause.position)):
        return
    start = clause.position + 1 + found[0].count(" ")
    homes = places(phrases_at(sentence, start, len(sentence.words)))[:1]
    # In "and living in Toronto is expensive", it is the next subject.
    if homes and sentence.tag(homes[0].end)[:2] not in ("VB", "MD"):
        if found["how"] == "living":
            yield from lives_in(clause, homes)
        else:
            yield from replacing(clause, "based_in", homes, "place")


def _comes_from(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    kinds = [each for each in phrases[:1] if each.head in _SURROUNDINGS | {"farm", "ranch"}]
    # "From a small town in Ohio."
    for kind in kinds[:1]:
        if clause.sentence.word(kind.end) == "in":
            kinds += places(clause.phrases(kind.end + 1)[:1])
    return stated(clause, "comes_from", places(phrases) or kinds, "place")


def lives_in(clause: Clause, homes: list[Phrase]) -> Iterator[Fact]:
    is_part_time = regex.search(" (?:half|part) (?:of )?the (?:year|time) ", clause.line)
    if clause.negated or (len(homes) == 1 and not is_part_time):
        yield from stated(clause, "lives_in", homes, "place")


def _lives_near(clause: Clause) -> Iterator[Fact]:
    """Not `lives_in`, since to live near Central Park does not end living in New York."""
    position = clause.complement - (clause.sentence.word(clause.complement - 1) == "close")
    position -= clause.sentence.word(position - 1) in ("outside", "near")
    if near := _NEAR.match(clause.sentence.line(position, clause.end)):
        phrases = clause.phrases(position + near[0].count(" "))
        for place in (places(phrases) or [o for o in phrases if o.head in _SURROUNDINGS])[:1]:
            home = place.reworded(f"near {place.with_article}")
            yield from stated(clause, "has_home", [home], "place")


def _lives_with(clause: Clause) -> Iterator[Fact]:
    if where := _ARRANGEMENT.match(clause.rest):
        home = word_phrase(where[1].replace(" my ", " "), clause.complement)
        yield from stated(
            clause, "has_home", [replace(home, end=clause.position + where[0].count(" "))], "place"
        )


def has_home(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    for phrase in phrases[:1]:
        if phrase.head in DWELLINGS | _SURROUNDINGS and not phrase.has_capital:
            yield from stated(clause, "has_home", [phrase], "place")
            if not clause.negated and clause.is_change:
                yield Ends("has_home", is_implied=True)


def place_of(clause: Clause, noun: Phrase) -> list[Phrase]:
    """The place in "a flat in York" and "my parents in Derby"."""
    is_placed = clause.sentence.word(noun.end) == "in"
    towns = places(clause.phrases(noun.end + 1)) if is_placed else []
    return [each for each in towns if is_known_place(each.text.casefold())]


def place_after(clause: Clause, *prepositions: str) -> list[Phrase]:
    """The place after a preposition, also in "in a small flat in Oslo"."""
    phrases = clause.after(*prepositions)
    if (
        phrases
        and not phrases[0].name
        and phrases[0].head in DWELLINGS | _SURROUNDINGS | {"place", "share"}
    ):
        end = phrases[0].end
        if clause.sentence.word(end) in ("in", "of", "called"):
            phrases = clause.phrases(end + 1)
    return places(phrases)
