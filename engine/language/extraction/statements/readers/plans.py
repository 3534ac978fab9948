"""Decided plans: journeys, moves and occasions."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, ended, stated
from engine.language.extraction.statements.inflection import gerund
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.statements.places import may_be_home, places
from engine.language.extraction.vocabulary import word_set

_JOURNEYS = word_set("trip vacation holiday getaway honeymoon cruise")
OCCASIONS = _JOURNEYS | word_set(
    "wedding party reunion marathon triathlon race move renovation shower celebration 5k 10k exam"
)
_UNSPECIFIC = _JOURNEYS | word_set(
    "party short quick long big bigger small day future summer weekend"
)
_EFFORT = regex.compile(
    r" to (?|(lose|gain)(?: some)? (weight)|(quit) (\w+ing)(?= $| ,| and)"
    r"|(get) (fit|in shape|pregnant)) "
)
_ERRANDS = word_set("grocery shopping")
_TRAVELLING = word_set("go travel fly head visit")


def read(clause: Clause) -> Iterator[Fact]:
    verb, tense = clause.verb, clause.tense
    if clause.happened and verb in ("cancel", "call"):
        is_off = verb == "cancel" or " off " in clause.rest
        for plan in clause.following("off") or (clause.objects if is_off else []):
            where = clause.after("to")[:1]
            yield from ended(
                "plans", [plan.reworded(f"{plan.text} {w.text}") for w in where] or [plan]
            )
    elif clause.happened:
        yield from _carried_out(clause)
    yield from _plans(clause, _career(clause))
    if verb == "be" and clause.holds and not clause.negated:
        yield from _plans(clause, _to(clause, "trip", clause.following("off to")))
        yield from _back(clause)
    if tense not in (Tense.PROGRESSIVE, Tense.PLANNED, Tense.ONGOING):
        return
    yield from _plans(clause, _efforts(clause))
    if verb in ("plan", "organize", "organise", "host", "throw", "take", "run", "train"):
        objects = clause.following("for") if verb == "train" else clause.objects
        yield from _plans(
            clause, [_with_place(clause, o) for o in objects[:1] if o.head in OCCASIONS]
        )
    elif tense is Tense.ONGOING:
        return
    elif verb in ("move", "relocate"):
        yield from _plans(
            clause, _to(clause, "move", clause.after("to") if not clause.objects else [])
        )
    elif verb in _TRAVELLING:
        goals = clause.objects if verb == "visit" else clause.following("to", "back to")
        yield from _plans(clause, _to(clause, "trip", goals))
        trips = [each for each in clause.following("on") if each.head in _JOURNEYS]
        yield from _plans(clause, [_with_place(clause, each) for each in trips])
    elif verb == "get" and clause.next_word == "married":
        yield from _plans(clause, [word_phrase("wedding", clause.complement)])


def _carried_out(clause: Clause) -> Iterator[Fact]:
    """A plan is over once it has happened."""
    if clause.verb in ("run", "finish", "complete", "pass"):
        done = [o for o in clause.objects[:1] if o.head in OCCASIONS]
        yield from ended("plans", [o for o in done if o.determiner in ("the", "my", "our")])
    elif clause.verb in ("get", "come", "fly", "return"):
        yield from _back(clause)
    elif clause.verb == "book":
        trips = [o for o in clause.objects[:1] if o.head in _JOURNEYS]
        yield from _plans(clause, [_with_place(clause, each) for each in trips])


def _back(clause: Clause) -> Iterator[Fact]:
    for visited in clause.following("back from", "home from", "from")[:1]:
        if clause.verb == "return" or clause.next_word != "from":
            if visited.head in _JOURNEYS and (trip := _with_place(clause, visited)).has_capital:
                yield Ends("plans", trip)
            elif places([visited]):
                yield Ends("plans", terms=("trip", *visited.terms))


def _plans(clause: Clause, plans: list[Phrase]) -> Iterator[Fact]:
    """Leaves out errands, and plans with no more to them than "a short trip"."""
    definite = [plan for plan in plans if not _UNSPECIFIC.issuperset(plan.terms)]
    return stated(
        clause, "plans", [each for each in definite if _ERRANDS.isdisjoint(each.terms)], "activity"
    )


def _to(clause: Clause, noun: str, phrases: list[Phrase]) -> list[Phrase]:
    return [
        replace(place.reworded(f"{noun} to {place.with_article}"), head=noun)
        for place in places(phrases)
        if place.name
        and place.name.type != "person"
        and (clause.verb not in ("go", "be") or may_be_home(place.text.casefold()))
    ]


def _with_place(clause: Clause, plan: Phrase) -> Phrase:
    if clause.sentence.word(plan.end) in ("to", "in"):
        for place in clause.phrases(plan.end + 1)[:1]:
            if place.name:
                return plan.reworded(
                    f"{plan.text} {clause.sentence.word(plan.end)} {place.with_article}"
                )
    return plan


def _efforts(clause: Clause) -> list[Phrase]:
    """Aims that someone is already working towards."""
    if clause.verb == "save":
        goals = [
            o
            for o in clause.following("for", "up for", "money for")
            if o.determiner in ("a", "an", "")
        ]
        return [o.reworded(f"saving for {o.with_article}") for o in goals[:1] if not o.is_vague]
    if clause.verb in ("study", "prepare"):
        return [o for o in clause.following("for")[:1] if o.head == "exam" and len(o.terms) > 1]
    if clause.verb == "look":
        jobs = [o for o in clause.following("for")[:1] if o.head in ("job", "internship")]
        return [o.reworded(f"finding {o.with_article}") for o in jobs if o.determiner != "another"]
    effort = _EFFORT.match(clause.rest) if clause.verb == "try" else None
    return [word_phrase(f"{gerund(effort[1])} {effort[2]}", clause.position)] if effort else []


def _career(clause: Clause) -> list[Phrase]:
    """The aim in "I am studying to be a nurse"."""
    if clause.verb in ("be", "become") and clause.tense is Tense.PLANNED:
        return becoming(clause.objects)
    is_training = clause.verb in ("study", "train", "work") or regex.search(
        " (?:school|college|university) to ", clause.rest
    )
    aim = regex.search(r" to (?:be|become)(?= an? )", clause.rest)
    if not (is_training and aim and clause.holds):
        return []
    roles = clause.phrases(clause.position + 1 + clause.rest[: aim.end()].count(" "))[:1]
    return becoming(roles)


def becoming(roles: list[Phrase]) -> list[Phrase]:
    return [
        role.reworded(f"becoming {role.with_article}")
        for role in roles
        if lexicon.is_occupation(role.head)
    ]
