"""Employers, occupations, colleagues and memberships."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import (
    Ends,
    Fact,
    replacing,
    stated,
)
from engine.language.extraction.statements.phrases import (
    Phrase,
    word_phrase,
)
from engine.language.extraction.statements.places import is_likely_place, places
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_NOT_EMPLOYERS = word_set(
    "home night living money pace desk computer laptop speed capacity free weekend scale while"
    " morning evening afternoon shift silence bed industry field sector job work task"
)
_NOT_PROFESSIONAL = word_set(
    """
    amateur aspiring avid bad terrible good great big huge hobby home casual beginner novice slow
    fast keen decent poor former retired future wannabe pet dog cat plant proud confident
    """
)
FORCES = word_set("army navy military marine force guard")
_BUSINESSES = word_set(
    "business company startup bakery cafe shop store restaurant agency studio salon farm"
)
_HEADS = word_set("ceo cto cfo coo founder cofounder owner president")
_SITES = word_set("farm ranch boat ship rig site plantation")
GROUPS = word_set(
    "club team troupe band choir gym society league union association group church orchestra"
    " party guild"
)


def read(clause: Clause) -> Iterator[Fact]:
    if not clause.holds:
        return
    verb = clause.verb
    if verb == "work" or (verb == "be" and clause.next_word == "employed"):
        yield from _works(clause)
    elif verb == "report":
        yield from replacing(clause, "reports_to", names(clause.following("to")), "person")
    elif verb in ("play", "sing"):
        teams = [o for o in clause.following("for") if o.name or o.determiner == "the"]
        yield from stated(clause, "member_of", teams, "organization")
        yield from stated(clause, "member_of", _groups(clause.after("in")), "organization")
    elif verb == "belong":
        yield from stated(clause, "member_of", clause.following("to"), "organization")
    elif verb == "teach" and clause.tense is Tense.PRESENT:
        yield from employer(clause, clause.after("at"))
        if clause.after("at") or any(not each.determiner for each in clause.objects):
            yield from stated(
                clause, "works_as", [word_phrase("teacher", clause.position)], "occupation"
            )
    elif verb == "have" and any(each.head == "job" for each in clause.objects):
        if clause.negated and clause.objects[0].text == "job":
            yield from (Ends("works_at"), Ends("works_as"))
        elif not clause.negated:
            yield from job(clause)
    elif verb == "run":
        yield from stated(
            clause,
            "works_at",
            [
                o
                for o in clause.objects
                if o.head in _BUSINESSES and o.determiner in ("a", "an", "my")
            ],
            "organization",
        )
    elif verb == "be":
        yield from roles(clause)
        # "I have been at Siemens for five years."
        if clause.tense is Tense.PERFECT and regex.search(" (?:years?|months|since) ", clause.rest):
            firms = [
                o for o in names(clause.following("at")) if not is_likely_place(o.text.casefold())
            ]
            yield from employer(
                clause, [o for o in firms if o.head not in ("university", "college")]
            )


def _works(clause: Clause) -> Iterator[Fact]:
    if clause.ceased and clause.rest.strip() in ("", "anymore", "there anymore", "there"):
        if "there" not in clause.rest:
            yield from (Ends("works_at"), Ends("works_as"))
        return
    is_simple = clause.tense is Tense.PRESENT
    on, along = clause.following("on"), clause.following("with")
    if is_simple and on and on[0].head in _SITES:
        yield from employer(clause, on)
    elif clause.next_word in ("out", "on", "through", "towards", "with"):
        yield from stated(
            clause, "works_on", [o for o in on if o.name or (is_simple and not o.determiner)]
        )
        yield from stated(
            clause, "works_with", [o for o in along if o.name or (is_simple and not o.determiner)]
        )
        if not is_simple or clause.next_word == "out":
            return
    yield from job(clause)
    if clause.rest in (" at ", " for "):
        yield from employer(clause, clause.antecedent, replaces=False)
    if not clause.after("at") and (
        clause.tense is not Tense.PROGRESSIVE or clause.following("in a", "in an")
    ):
        fields = [
            each for each in clause.after("in") if not each.has_capital and not places([each])
        ]
        yield from employer(clause, [each for each in fields if each.determiner], replaces=False)
        yield from stated(
            clause,
            "works_on",
            [each for each in fields if not each.determiner and each.head not in _NOT_EMPLOYERS],
        )


def job(clause: Clause) -> Iterator[Fact]:
    yield from employer(clause, clause.after("at") or _paid_by(clause))
    yield from occupation(
        clause, [each for each in clause.after("as") if not each.name or is_job_title(each)][:1]
    )


def _paid_by(clause: Clause) -> list[Phrase]:
    """Not "for 12 years" or "for money"."""
    phrases = clause.after("for", "by")
    return [
        each
        for each in phrases
        if each.name or each.determiner or word_type(each.text) is not WordType.COMMON
    ]


def employer(clause: Clause, phrases: list[Phrase], *, replaces: bool = True) -> Iterator[Fact]:
    employers = [each for each in phrases if each.name or each.head not in _NOT_EMPLOYERS]
    read_as = replacing if replaces else stated
    yield from read_as(clause, "works_at", employers, "organization")


def occupation(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    for phrase in phrases:
        # A student may have a job too.
        read_as = stated if phrase.head == "student" else replacing
        yield from read_as(clause, "works_as", [phrase.reworded(_title(phrase))], "occupation")


def _title(phrase: Phrase) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in phrase.text.split())


def is_job_title(phrase: Phrase) -> bool:
    modifiers = {*phrase.dropped, *phrase.terms[:-1]}
    if phrase.head in ("trainer", "groomer", "walker"):
        modifiers -= {"dog", "pet"}
    return (
        lexicon.is_occupation(phrase.head)
        and _NOT_PROFESSIONAL.isdisjoint(modifiers)
        and (phrase.head != "owner" or not modifiers.isdisjoint(("business", "shop", "store")))
        and phrase.text not in ("assistant", "model", "language model", "lead", "guide", "agent")
        and phrase.determiner in ("", "a", "an", "the")
        and "'s" not in phrase.text
        and phrase.text.lower().endswith(phrase.head)
    )


def roles(clause: Clause) -> Iterator[Fact]:
    for phrase in clause.objects:
        link = clause.sentence.word(phrase.end)
        linked = clause.phrases(phrase.end + 1)[:1]
        if phrase.head in ("member", "part") and link in ("of", "at"):
            groups = linked if phrase.head == "member" else _groups(linked)
            yield from stated(clause, "member_of", groups, "organization")
        elif is_job_title(phrase) and clause.sentence.word(phrase.end + 1) not in (
            "honor",
            "honour",
        ):
            yield from occupation(clause, [phrase])
            if link in ("at", "for", "with", "of", "in") and not is_student(phrase):
                by_name = names(linked) if link in ("for", "with") or phrase.head in _HEADS else []
                yield from employer(clause, clause.after("at") or by_name)
    inside = clause.following("in", "on")
    yield from employer(clause, [each for each in inside if each.head in FORCES])
    yield from stated(clause, "member_of", _groups(inside), "organization")


def is_student(phrase: Phrase) -> bool:
    return phrase.head in ("student", "undergrad", "undergraduate", "freshman", "sophomore")


def names(phrases: list[Phrase]) -> list[Phrase]:
    return [phrase for phrase in phrases if phrase.name]


def _groups(phrases: list[Phrase]) -> list[Phrase]:
    return [each for each in phrases if each.head in GROUPS - {"gym", "church", "party", "group"}]
