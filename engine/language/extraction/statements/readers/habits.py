"""What someone does regularly."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clauses import Clause, Tense
from engine.language.extraction.statements.facts import (
    Ends,
    Fact,
    Holds,
    stated,
)
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.language.extraction.statements.phrases import (
    Phrase,
    activity_at,
    word_phrase,
)
from engine.language.extraction.vocabulary import word_set

_REGULARLY = regex.compile(
    r" (?:always|usually|often|regularly|normally|typically|daily|weekly|mostly|sometimes|a lot"
    r"|(?:every|each|most) (?:other |single )?(?:\w*day|morning|evening|night|week|weekend|month"
    r"|year|summer|winter)s?|on (?:the )?(?:\w+days|weekends)|(?:once|twice|times) (?:a|per) \w+"
    r"|for fun|(?:free|spare) time|all the time) "
)
# These say what someone does only together with how often.
_ROUTINE = word_set(
    "drink eat take walk watch listen go work drive ride commute visit make wear travel practice"
    " practise attend fly buy shop"
)


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    is_regular = _REGULARLY.search(clause.line) is not None
    if not clause.holds or (
        clause.tense is Tense.PROGRESSIVE and not (is_regular or clause.ceased)
    ):
        return
    if verb == "be":
        yield from _is_keen(clause)
        return
    if verb not in lexicon.PASTIMES | _ROUTINE | {"play", "do", "collect"}:
        return
    activity = activity_at(clause.sentence, clause.position, verb, clause.end)
    if not activity or any(map(lexicon.is_medication, activity.terms)):
        return
    if verb == "work" and activity.text != "working out":
        return
    if clause.negated:
        if clause.ceased or clause.end <= activity.end:
            yield Ends("has_habit", terms=activity.terms[-1:])
    elif (is_regular and verb != "do") or _is_pastime(clause, activity):
        yield Holds("has_habit", activity, "activity")


def _is_pastime(clause: Clause, activity: Phrase) -> bool:
    verb, last = clause.verb, activity.terms[-1]
    if verb in ("play", "do", "go", "practice", "practise"):
        is_listed = last in lexicon.ACTIVITIES | lexicon.INSTRUMENTS
        return is_listed or (last.endswith("ing") and base_form(last) in lexicon.PASTIMES)
    if verb in ("collect", "watch", "listen"):
        is_simple = clause.tense is Tense.PRESENT or verb == "collect"
        return is_simple and not any(each.determiner for each in clause.objects)
    if verb in ("read", "write", "code", "run", "draw", "lift", "box", "cook", "row"):
        # "I read an article", "I run a script" and "I've been reading about it" are no habits.
        is_bare = not clause.objects and clause.next_word not in (
            "about",
            "that",
            "into",
            "up",
            "to",
            "out",
            "a",
            "the",
        )
        is_bare &= verb != "read" or clause.begun
        return is_bare and (clause.tense is Tense.PRESENT or verb == "run" or clause.begun)
    is_bare = not any(each.determiner for each in clause.objects)
    return (verb in lexicon.PASTIMES or activity.text == "working out") and is_bare


def _is_keen(clause: Clause) -> Iterator[Fact]:
    """ "I am an avid runner" is a habit of running."""
    for noun in clause.objects[:1]:
        verb = base_form(f"{noun.head.removesuffix('er')}ing")
        is_amateur = not lexicon.is_occupation(noun.head) or "avid" in noun.terms
        is_keen = {"slow", "fast", "bad", "terrible"}.isdisjoint(noun.terms)
        if noun.head.endswith("er") and verb in lexicon.PASTIMES and is_amateur and is_keen:
            activity = word_phrase(gerund(verb), noun.start)
            yield from stated(clause, "has_habit", [activity], "activity")
