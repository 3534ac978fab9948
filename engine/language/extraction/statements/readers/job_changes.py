"""Starting and leaving a job or a group."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, ended, stated
from engine.language.extraction.statements.phrases import (
    Phrase,
)
from engine.language.extraction.statements.places import is_likely_place
from engine.language.extraction.statements.readers.work import (
    FORCES,
    GROUPS,
    employer,
    is_job_title,
    job,
    names,
    occupation,
    roles,
)
from engine.language.extraction.vocabulary import (
    word_set,
)

_JOBS = word_set("job position role work gig internship post offer")
_WORKPLACES = FORCES | word_set("company firm startup agency bank hospital")
_JOURNEY = regex.compile(r" (?:for(?! good)|to|on|by|today|yesterday|tonight|night) ")
_OUTING = regex.compile(r" (?:at \d|early|late|this (?:morning|afternoon|evening)|for the|on foot)")


def read(clause: Clause) -> Iterator[Fact]:
    if clause.happened or (
        clause.verb == "start" and clause.tense is Tense.PROGRESSIVE and clause.holds
    ):
        yield from _begun(clause)
    if clause.happened or (clause.verb == "be" and clause.holds and not clause.negated):
        yield from _left(clause)


def _begun(clause: Clause) -> Iterator[Fact]:
    verb, objects = clause.verb, clause.objects
    if verb == "join":
        joined = [each for each in names(objects) if each.head not in GROUPS]
        if joined and not joined[0].determiner and not regex.search(" (?:for|on) ", clause.rest):
            yield from _joined(clause, joined[:1])
        groups = [each for each in objects if each.head in GROUPS]
        yield from stated(clause, "member_of", groups, "organization")
        yield from employer(clause, [each for each in objects if each.head in _WORKPLACES])
    elif verb in ("start", "get", "land", "accept", "take", "begin", "find", "switch", "change"):
        has_job = any(each.head in _JOBS - {"offer", "post"} for each in objects[:1])
        if has_job or clause.next_word in ("hired", "promoted"):
            yield from job(clause)
            yield from occupation(clause, [*filter(is_job_title, clause.after("to"))])
        elif verb == "accept" and objects and objects[0].head == "offer":
            yield from employer(clause, names(clause.after("at", "from")))
        elif verb == "start" and clause.next_word in ("at", "as"):
            yield from employer(clause, names(clause.after("at")))
            yield from occupation(clause, [*filter(is_job_title, clause.after("as"))])
        if has_job and verb in ("switch", "change"):
            yield Ends("works_at")
    elif verb == "be" and clause.next_word in ("hired", "promoted"):
        yield from job(clause)
        yield from occupation(clause, [*filter(is_job_title, clause.after("to"))])
    elif verb == "go" and clause.next_word == "into":
        yield from employer(clause, [o for o in clause.following("into") if o.head in FORCES])
    elif verb == "become":
        yield from roles(clause)


def _joined(clause: Clause, joined: list[Phrase]) -> Iterator[Fact]:
    """People also join friends, games and websites, so the sentence must be about work."""
    name = joined[0].name
    if name and name.type != "person" and joined[0].head not in _NOT_JOINED_FOR_WORK:
        yield from employer(clause, joined)
        yield from occupation(clause, [*filter(is_job_title, clause.after("as"))])


_NOT_JOINED_FOR_WORK = word_set(
    "twitter instagram facebook tiktok reddit discord linkedin tinder strava goodreads zoom"
)


def _left(clause: Clause) -> Iterator[Fact]:
    verb, word = clause.verb, clause.next_word
    is_dismissed = verb in ("be", "get") and (
        word in ("fired", "sacked", "retired", "unemployed", "jobless")
        or regex.match(r" (?:\w+ )?(?:laid off|let go|made redundant|between jobs) ", clause.rest)
    )
    if is_dismissed and " fired up " not in clause.rest:
        left = clause.after("from", "by")
    elif verb in ("resign", "retire"):
        left = clause.after("from")
    elif verb in ("leave", "quit", "lose") and not _OUTING.search(clause.rest):
        left = clause.objects
        if not left or (verb == "lose" and left[0].head != "job"):
            return
    else:
        return
    if left and (left[0].head not in ("job", "position", "company") or left[0].name):
        yield from ended("works_at member_of studies_at", left)
        successors = names(clause.after("for")) if left[0].name else []
        if verb == "quit":
            yield from ended("has_habit uses", left)
        elif not _JOURNEY.search(clause.rest):
            yield from ended("lives_in", names(left))
        if not any(is_likely_place(each.text.casefold()) for each in (*left, *successors)):
            yield from employer(clause, successors)
    elif employers := names(clause.after("at")):
        yield from ended("works_at", employers)
    elif not left or not {"old", "second", "side", "first"} & {*left[0].dropped, *left[0].terms}:
        yield from (Ends("works_at"), Ends("works_as"), Ends("reports_to"))
