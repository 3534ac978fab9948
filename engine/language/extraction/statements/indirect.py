"""Reads clauses about the author that have another subject: "Acme laid me off"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.complements import KINDS
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, replacing
from engine.language.extraction.statements.lists import things_or_activities
from engine.language.extraction.statements.phrases import Phrase, phrase_at
from engine.language.extraction.statements.places import is_known_place, places
from engine.language.extraction.statements.readers.births import NOT_PREGNANT, is_birth
from engine.language.extraction.statements.readers.employers import employer, names
from engine.language.extraction.statements.readers.endings import gone
from engine.language.extraction.statements.readers.health import switched
from engine.language.extraction.statements.readers.job_changes import appointed
from engine.language.extraction.statements.readers.plans import OCCASIONS
from engine.language.extraction.statements.readers.tastes import is_pleasure, taste
from engine.language.extraction.statements.things import is_equipment, is_product, is_thing
from engine.language.extraction.vocabulary import word_set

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
_CHANGING = word_set("switch swap change replace move put start")
_HIRING = regex.compile(
    r"(?P<hired>hire me|take me on(?! (?:an?|the|my|our|their|holiday|vacation|tour) ))(?= )"
    r"|(?:promote|appoint|name|make) me(?= )"
)
_JILTING = regex.compile(r"(?:dump|divorce|break up with) me ")
_FOLDED = regex.compile(r"go (?:bust|bankrupt|under|out of business) ")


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
    elif clause.verb in ("take", "wean") and clause.happened and " me off " in clause.rest:
        yield from ended("takes_medication", clause.following("me off of", "me off"))
    elif clause.verb in _CHANGING and clause.happened:
        yield from switched(clause)
        if clause.verb == "replace" and subject and _is_successor(clause, subject):
            yield from ended("owns uses", [o for o in clause.objects if o.determiner])
            yield Holds("owns", subject, "thing")
    elif hiring := clause.happened and _HIRING.match(f"{clause.verb}{clause.rest}"):
        if clause.subject.lower_ not in ("it", "that", "this", "you", "which"):
            yield from appointed(replace(clause, position=clause.position + hiring[0].count(" ")))
        yield from employer(clause, _named(clause, subject) if hiring["hired"] else [])
    elif clause.verb in ("manage", "supervise") and clause.holds and clause.next_word == "me":
        yield from replacing(clause, "reports_to", _named(clause, subject), "person")
    elif clause.verb == "steal" and clause.happened:
        yield from ended("owns uses", [o for o in clause.objects if o.determiner == "my"])
    elif clause.happened and _JILTING.match(clause.verb + clause.rest):
        yield from ended("has_partner married_to", _named(clause, subject))
    elif is_birth(clause):
        yield NOT_PREGNANT
    elif subject and subject.name and clause.happened and _FOLDED.match(clause.verb + clause.rest):
        yield Ends("works_at", subject)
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
    elif subject and subject.determiner in ("", "the") and (clause.happened or clause.holds):
        # People call their own car "the Golf".
        is_own = subject.determiner and (subject.name or subject.head in lexicon.CARS)
        if is_own or subject.text.lower() in lexicon.DIETS or lexicon.is_condition(subject.head):
            yield from gone(clause)


def _is_successor(clause: Clause, subject: Phrase) -> bool:
    return is_thing(subject) or (is_product(subject) and any(map(is_equipment, clause.objects)))


def _named(clause: Clause, subject: Phrase | None) -> list[Phrase]:
    """The subject if it is a name, with the capital that a phrase drops at a sentence's start."""
    if not subject or subject.determiner:
        return []
    if not subject.name and clause.subject.tag_ == "NNP" and subject.end == 1:
        return [replace(subject, text=clause.subject.text, name=Mention(clause.subject.text))]
    return names([subject])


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
