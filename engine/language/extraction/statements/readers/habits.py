"""What someone does regularly."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.activities import activity_at
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, Holds, stated
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.vocabulary import word_set

_REGULARLY = regex.compile(
    r" (?:always|usually|often|regularly|normally|typically|daily|weekly|mostly|sometimes|a lot"
    r"|(?:every|each|most) (?:other |single )?(?:\w*day|morning|evening|night|week|weekend|month"
    r"|year|summer|winter)s?|on (?:the )?(?:\w+days|weekends)|(?:once|twice|times) (?:a|per) \w+"
    r"|for fun|(?:free|spare) time|all the time) "
)
# In the simple present, these tell of a habit if their object is general: "I drink tea".
_HABITUAL = word_set(
    "drink eat watch listen wear collect grow make read write ride train breed raise brew build"
)
# These do so only together with how often.
_ROUTINE = word_set("take walk go work drive commute visit attend fly shop")
_PRACTISING = word_set("play do go practice practise")
# "I run a script" and "I've been reading about it" are no pastimes.
_ALSO_WORK = word_set("read write code run draw lift box cook row")


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    is_regular = _REGULARLY.search(clause.line) is not None
    is_now = clause.tense is Tense.PROGRESSIVE and not (is_regular or clause.ceased)
    if not clause.holds or is_now:
        return
    if verb == "be":
        yield from _is_keen(clause)
    elif verb in lexicon.PASTIMES | _HABITUAL | _ROUTINE | _PRACTISING:
        for activity in _activities(clause):
            if clause.negated:
                if clause.ceased or clause.end <= activity.end:
                    yield Ends("has_habit", terms=activity.terms[-1:])
            elif _is_pastime(clause, activity) or (is_regular and verb != "do"):
                yield Holds("has_habit", activity, "activity")


def _activities(clause: Clause) -> list[Phrase]:
    verb, objects = clause.verb, clause.objects
    if verb == "take":
        objects = [each for each in objects if not any(map(lexicon.is_medication, each.terms))]
        return [
            each.reworded(f"taking {each.with_article}")
            for each in objects[:1]
            if not each.is_vague
        ]
    first = activity_at(clause.sentence, clause.position, clause.end)
    if not first or (verb == "work" and not first.text.startswith("working out")):
        return []
    # "I play chess and tennis."
    others = [each for each in objects[1:] if not each.is_vague and not each.determiner]
    prefix = "" if verb in ("do", "go") else f"{gerund(verb)} "
    return [first, *(each.reworded(prefix + each.text) for each in others)]


def _is_pastime(clause: Clause, activity: Phrase) -> bool:
    verb, is_simple = clause.verb, clause.tense is Tense.PRESENT
    is_general = not any(each.determiner for each in clause.objects)
    if verb in _PRACTISING:
        is_listed = activity.terms[-1] in lexicon.ACTIVITIES | lexicon.INSTRUMENTS
        is_played = verb == "play" and bool(clause.objects) and is_general
        return (
            is_listed
            or is_played
            or (verb != "play" and base_form(activity.terms[0]) in lexicon.PASTIMES)
        )
    if verb in _HABITUAL and (clause.objects or verb == "listen"):
        is_worn = verb == "wear" and is_simple and clause.objects[0].determiner in ("a", "an")
        return is_worn or (is_general and (is_simple or verb == "collect"))
    if verb == "run" and activity.terms[-1] in lexicon.ACTIVITIES - {"running"}:
        return is_general
    if verb in _ALSO_WORK:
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
        return is_bare and (clause.begun or verb == "run" or (is_simple and verb != "read"))
    return is_general and (verb in lexicon.PASTIMES or verb == "work")


def _is_keen(clause: Clause) -> Iterator[Fact]:
    """An avid runner has the habit of running."""
    for noun in clause.objects[:1]:
        verb = base_form(f"{noun.head.removesuffix('er')}ing")
        is_amateur = not lexicon.is_occupation(noun.head) or "avid" in noun.terms
        is_keen = {"slow", "fast", "bad", "terrible"}.isdisjoint(noun.terms)
        if noun.head.endswith("er") and verb in lexicon.PASTIMES and is_amateur and is_keen:
            activity = word_phrase(gerund(verb), noun.start)
            yield from stated(clause, "has_habit", [activity], "activity")
