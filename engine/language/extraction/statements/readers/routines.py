"""Habits that no list of verbs covers: "I restock shelves", "I usually skip breakfast"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.complements import is_time, with_of, with_setting
from engine.language.extraction.statements.inflection import gerund, is_action
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.vocabulary import word_set

_WAYS = regex.compile(
    r"(?|work(?P<rest> (?:from|at) home|(?: the)? night shifts?"
    r"| remotely| nights| online)(?= $| now| these)"
    r"|live(?P<rest> alone)"
    r"|(?:stay|wake|get)(?P<rest> up (?:late|early))|go(?P<rest> to (?:church|therapy))"
    r"|sleep(?P<rest> in| late)(?= $| on | every| most)|eat(?P<rest> out| healthy| clean)(?! \w+s )"
    r"|(?:walk|drive|cycle|bike|(?:take|ride) (?:the|a|my) \w+)(?P<rest> to (?:work|school))) "
)
_SPENT = regex.compile(
    r"(?: \w+){1,4}? (?:time|weekends|evenings|days) (?=outdoors|outside|online|(?:on|at|in|with) )"
)
_VENUES = {"compete": "in", "act": "in", "perform": "in", "shop": "at"}
_CARING = ("care of", "after")
_UNITS = word_set(
    "dollar euro pound peso rupee cent buck percent kilo kilometre kilometer mile litre liter can"
)
_MEALS = word_set("breakfast lunch dinner")


def way_of_life(clause: Clause) -> list[Phrase]:
    """Habits whose words show that they last: "I live alone", "I compete in triathlons"."""
    link = clause.next_word
    if _VENUES.get(clause.verb) == link:
        kinds = [o for o in clause.following(link) if not (o.determiner or o.is_vague)]
        return [_doing(clause, f"{gerund(clause.verb)} {link}", each) for each in kinds]
    if clause.verb in ("take", "look") and (cared := clause.following(*_CARING)):
        kept = [o for o in cared[:1] if not o.determiner or lexicon.relationship(o.head)]
        return [_doing(clause, "caring for", o) for o in kept if not o.is_vague]
    if clause.verb == "spend" and (spent := _SPENT.match(clause.rest)) and not clause.negated:
        return list(_time_spent(clause, clause.position + spent[0].count(" ")))
    way = _WAYS.match(f"{clause.verb}{clause.rest}")
    if not way:
        return []
    said = way[0].removeprefix(clause.verb).rstrip()
    end = clause.position + 1 + said.count(" ")
    text = gerund(clause.verb) + said.replace(" my ", " a ")
    return [replace(word_phrase(text, clause.position), end=end)]


def _time_spent(clause: Clause, position: int) -> Iterator[Phrase]:
    link = clause.sentence.word(position)
    if len(link) > len("with"):
        yield word_phrase(f"spending time {link}", position)
    for place in clause.phrases(position + 1)[:1] if len(link) <= len("with") else ():
        if not place.is_vague:
            yield _doing(clause, f"spending time {link}", place)


def routines(clause: Clause, *, is_regular: bool) -> list[Phrase]:
    """An action in the simple present is a habit, if its object is a kind and not one thing."""
    is_own = clause.subject.lower_ == "i" and clause.tense is Tense.PRESENT
    if not is_own or clause.negated or clause.lacks_object:
        return []
    # After "and", the parser takes many nouns for verbs: "cardamom and rose petals".
    is_own = (
        clause.start == clause.subject.i and clause.sentence.word(clause.position) == clause.verb
    )
    if not is_own or clause.sentence.word(clause.start - 1) in ("time", "while", "as", "after"):
        return []
    is_consumed = clause.verb in ("have", "get") and is_regular
    if not (is_action(clause.verb) or is_consumed or clause.verb == "do"):
        return []
    found = []
    for each in clause.objects:
        thing = with_of(clause.sentence, each)
        tag, is_food = clause.sentence.tag(thing.end - 1), thing.head in lexicon.FOODS
        is_kind = (
            tag == "NNS"
            or is_food
            or thing.head in _MEALS
            or (tag == "NN" and len(thing.terms) > 1)
        )
        # "I charge 95 dollars" tells an amount.
        is_kind &= each.head not in _UNITS
        if thing.determiner or thing.is_vague or is_time(thing) or thing.has_capital or not is_kind:
            break
        # "I help founders raise money."
        if clause.sentence.tag(thing.end) in ("VB", "VBP"):
            break
        if is_food or not is_consumed:
            whole = with_setting(clause.sentence, thing, clause.end)
            found.append(_doing(clause, gerund(clause.verb), whole))
    return found


def _doing(clause: Clause, doing: str, thing: Phrase) -> Phrase:
    return replace(
        thing.reworded(f"{doing} {thing.with_article}"), start=clause.position, determiner=""
    )
