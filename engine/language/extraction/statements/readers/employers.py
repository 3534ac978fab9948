"""Tells an employer from the other things that one works at, for or with."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Fact, replacing, stated
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.places import is_likely_place
from engine.language.extraction.vocabulary import (
    CALENDAR,
    NAME_HEADS,
    WordType,
    word_set,
    word_type,
)

NOT_EMPLOYERS = word_set(
    """
    home night living money pace desk computer laptop speed capacity free weekend scale while
    morning evening afternoon shift silence bed industry field sector job work task heart noon
    midnight dawn lunch table bedroom garden room corner team group pair client
    """
)
_FIRMS = word_set("inc ltd llc llp gmbh plc corp consulting technologies")
_TITLES = word_set("mr mrs ms miss dr prof professor sir judge senator")
_NAMED_AFTER_PEOPLE = ("john lewis", "john deere", "charles schwab", "edward jones", "tim hortons")


def has_been_at(clause: Clause) -> list[Phrase]:
    """The employer in "I have been at Siemens for five years"."""
    if clause.tense is not Tense.PERFECT or not regex.search(
        " (?:years?|months|since) ", clause.rest
    ):
        return []
    firms = [
        each for each in names(clause.following("at")) if not is_likely_place(each.text.casefold())
    ]
    return [each for each in firms if each.head not in ("university", "college")]


def is_with(clause: Clause) -> list[Phrase]:
    """The employer in "I am with Deloitte now". People are also with friends, and at shops."""
    linked = clause.following("with", "at")[:1]
    if clause.ceased:
        return [each for each in linked if not each.determiner or each.name]
    if not (firms := names(linked)):
        return []
    is_lasting = regex.search(" (?:(?<!right )now|these days|nowadays|currently) ", clause.line)
    is_known = firms[0].head in lexicon.EMPLOYERS | _FIRMS
    has_team = regex.search(r" (?:on|in) (?:the|their) (?:\w+ ){1,2}team ", clause.rest)
    return firms if (is_known and is_lasting) or (has_team and clause.next_word == "at") else []


def paid_by(clause: Clause) -> list[Phrase]:
    """Not "for 12 years" or "for money"."""
    phrases = clause.after("for", "by")
    return [
        each
        for each in phrases
        if each.name or each.determiner or word_type(each.text) is not WordType.COMMON
    ]


def is_employer(phrase: Phrase) -> bool:
    if regex.fullmatch(r"(?i:level|step|stage|page|chapter|grade|floor) \d+", phrase.text):
        return False
    if phrase.name:
        return not is_project(phrase)
    is_effort = not phrase.determiner and phrase.terms[0].endswith("ing") and len(phrase.terms) == 1
    return phrase.head not in NOT_EMPLOYERS and not is_effort


def is_project(phrase: Phrase) -> bool:
    return phrase.name is not None and "project" in (phrase.terms[0], phrase.head)


def employer(clause: Clause, phrases: list[Phrase], *, replaces: bool = True) -> Iterator[Fact]:
    read_as = replacing if replaces else stated
    for phrase in filter(is_employer, map(_as_name, phrases)):
        link = clause.sentence.word(phrase.start - 1 - bool(phrase.determiner))
        # One works at a firm that bears its founder's name, but for a person.
        if link == "at" or not is_person(phrase):
            yield from read_as(clause, "works_at", [phrase], "organization")
        elif link in ("for", "by") and phrase.name:
            yield from stated(clause, "reports_to", [phrase], "person")


def names(phrases: list[Phrase]) -> list[Phrase]:
    return [phrase for phrase in map(_as_name, phrases) if phrase.name]


def _as_name(phrase: Phrase) -> Phrase:
    """A word that no dictionary has is a name, even in lower case."""
    text = phrase.text
    if phrase.name or phrase.determiner or not text.isalpha() or lexicon.kind_of(phrase.head):
        return phrase
    is_name = is_firm(phrase) or (len(text) > 3 and word_type(text) is WordType.UNLISTED)
    return replace(phrase, name=Mention(text)) if is_name else phrase


def may_employ(name: Phrase) -> bool:
    """False of what one is good at, or somewhere at: "Excel", "Spanish", "Christmas"."""
    is_skill = name.head in lexicon.SOFTWARE or lexicon.kind_of(name.head) or name.head in CALENDAR
    return is_firm(name) or not (is_skill or is_person(name))


def is_firm(phrase: Phrase) -> bool:
    return phrase.head in lexicon.COMPANIES or phrase.head in _FIRMS


def is_person(phrase: Phrase) -> bool:
    """True of "Sarah", "Dr Patel" and "my uncle", unlike "Wendy's" and "Sarah Lawrence College"."""
    if lexicon.relationship(phrase.head) and phrase.determiner:
        return True
    if phrase.name and "person" in (phrase.name.type, phrase.name.guessed_type):
        return True
    text = phrase.text.lower()
    first, *others = text.replace(".", "").split()
    is_named_after = phrase.head in NAME_HEADS or text in _NAMED_AFTER_PEOPLE or "'" in text
    is_personal = first in lexicon.GIVEN_NAMES or (first in _TITLES and bool(others))
    return (
        is_personal
        and len(others) < 2
        and not (is_firm(phrase) or is_named_after or phrase.determiner)
    )


def is_likely_employer(name: Phrase) -> bool:
    """The dictionary's names are mostly those of people and places."""
    is_listed = word_type(name.terms[0]) in (WordType.PROPER, WordType.EITHER)
    return name.head in lexicon.COMPANIES or not (
        is_listed or is_likely_place(name.text.casefold())
    )
