"""Reads clauses about the author that have another subject: "Acme laid me off"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.complements import KINDS
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended
from engine.language.extraction.statements.lists import things_or_activities
from engine.language.extraction.statements.phrases import Phrase, phrase_at
from engine.language.extraction.statements.places import is_known_place, places
from engine.language.extraction.statements.readers.health import switched
from engine.language.extraction.statements.readers.plans import OCCASIONS
from engine.language.extraction.statements.readers.tastes import is_pleasure, taste

_DISMISSAL = regex.compile(
    r" (?:(?:fired|sacked) me(?! up)|laid me off|made me redundant"
    r"|let me go(?! (?:to|home|early|out|first|back|with|on (?!\w+day )))) "
)
_CALLED_OFF = regex.compile(r" (?:(?:is|'s|was|got|been) (?:cancell?ed|called off)|fell through) ")
_IS_HOME = regex.compile(r"(?: now)? (?:my home|home)(?: now| these days| for .*| since .*)? ")
_VERDICT = regex.compile(
    r"(?: (?:so|really|just|absolutely|pretty|very))* "
    r"(?:(?P<good>the best(?: (?:food|colou?r|sport|drink|thing))?(?: ever)?|my go(?: -)? to"
    r"|delicious|awesome|amazing|(?:so much |a lot of )?fun|relaxing|yummy|tasty|life|the greatest)"
    r"|the worst|disgusting|gross|nasty|boring|not (?:for me|my cup of tea))"
    r"(?: too| though| lol| ,.*)? "
)
_PRAISED_WORK = regex.compile(
    r"(?: such| really)? (?:an? (?:great|awesome|amazing|fantastic)|the best)"
    r" (?:show|band|movie|film|book|game|singer|author|album)(?: ever| too)? "
)
_EFFECT = regex.compile(
    r"(?P<good>make me (?:so )?happy|help me (?:to )?(?:relax|unwind)|relax me) "
    r"|(?:scare|terrify|disgust) me |(?:freak|creep|gross) me out "
)


def about_author(clause: Clause) -> Iterator[Fact]:
    subject = phrase_at(clause.sentence, clause.start, clause.position)
    said = clause.sentence.line(clause.start, clause.end)
    if clause.holds and subject:
        yield from _verdict(clause, subject)
    if clause.negated:
        return
    if said.startswith(" nothing beats "):
        yield from taste(
            clause,
            things_or_activities(clause.sentence, clause.complement, clause.end),
            is_liking=True,
        )
    if _DISMISSAL.search(said):
        yield from _dismissal(clause, subject)
    elif clause.verb == "take" and clause.happened:
        yield from ended("takes_medication", clause.following("me off of", "me off"))
    elif clause.verb == "switch" and clause.happened:
        yield from switched(clause)
    elif subject and subject.head in OCCASIONS and subject.determiner in ("the", "my", "our"):
        is_off = clause.verb == "be" and clause.holds and clause.rest == " off "
        if is_off or (_CALLED_OFF.search(said) and (clause.holds or clause.happened)):
            is_placed = clause.sentence.word(subject.end) == "to"
            where = clause.phrases(subject.end + 1)[:1] if is_placed else []
            terms = (*subject.terms, *(term for each in where for term in each.terms))
            yield Ends("plans", terms=terms)
    elif subject and clause.verb == "be" and clause.holds and _IS_HOME.fullmatch(clause.rest):
        for place in places([subject]):
            if is_known_place(place.text.casefold()):
                yield Holds("lives_in", place, "place")


def _dismissal(clause: Clause, subject: Phrase | None) -> Iterator[Fact]:
    # After a name, "let" with no auxiliary is in the past.
    is_let = clause.verb == "let" and subject and subject.end == clause.position
    if not (clause.happened or is_let):
        return
    if clause.verb != "let" and clause.subject.lower_ in ("they", "boss", "company", "employer"):
        yield from (Ends("works_at"), Ends("works_as"), Ends("reports_to"))
    elif subject and not subject.determiner:
        yield Ends("works_at", subject)


def _verdict(clause: Clause, subject: Phrase) -> Iterator[Fact]:
    """Only a verdict on a work, or on a kind of food or pastime, tells of a taste."""
    if (
        clause.verb == "be"
        and subject.end == clause.position
        and _PRAISED_WORK.fullmatch(clause.rest)
    ):
        is_title = subject.determiner in ("", "the") and (subject.name or subject.head not in KINDS)
        yield from taste(
            clause,
            [replace(subject, text=subject.with_article, determiner="")] if is_title else [],
            is_liking=True,
        )
    verdict = (
        _VERDICT.fullmatch(clause.rest)
        if clause.verb == "be"
        else _EFFECT.match(f"{clause.verb}{clause.rest}")
    )
    if (
        verdict
        and (clause.verb == "be" or not clause.negated)
        and is_pleasure(subject)
        and subject.end == clause.position
    ):
        asserted = replace(clause, negated=False)
        yield from taste(asserted, [subject], is_liking=bool(verdict["good"]))
