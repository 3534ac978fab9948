"""Employers, occupations, colleagues and memberships."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clauses import Clause, Tense
from engine.language.extraction.statements.facts import (
    Ends,
    Fact,
    ended,
    replacing,
    stated,
)
from engine.language.extraction.statements.phrases import (
    POSSESSIVES,
    Phrase,
)
from engine.language.extraction.vocabulary import word_set

_JOBS = word_set("job position role work gig internship post offer")
_NOT_EMPLOYERS = word_set(
    "home night living money pace desk computer laptop speed capacity free weekend scale while"
)
_NOT_PROFESSIONAL = word_set(
    """
    amateur aspiring avid bad terrible good great big huge hobby home casual beginner novice slow
    fast keen decent poor former retired future wannabe pet dog cat home plant proud confident
    """
)
_FORCES = word_set("army navy military marine force guard")
_GROUPS = word_set(
    "club team band choir gym society league union association group church orchestra party guild"
)
_WORKPLACES = _FORCES | word_set("company firm startup agency bank hospital")
_OUTING = regex.compile(r" (?:at \d|early|late|this (?:morning|afternoon|evening)|for the|on foot)")


def read(clause: Clause) -> Iterator[Fact]:
    if clause.holds:
        yield from _present(clause)
    if clause.happened or (clause.verb == "start" and clause.tense is Tense.PROGRESSIVE):
        yield from _begun(clause)
    if clause.happened or (clause.verb == "be" and clause.holds and not clause.negated):
        yield from _left(clause)


def _present(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if verb == "work" or (verb == "be" and clause.next_word == "employed"):
        yield from _works(clause)
    elif verb == "report":
        yield from replacing(clause, "reports_to", _names(clause.following("to")), "person")
    elif verb == "play":
        yield from stated(clause, "member_of", _names(clause.following("for")), "organization")
        yield from stated(clause, "member_of", _groups(clause.after("in")), "organization")
    elif verb == "belong":
        yield from stated(clause, "member_of", clause.following("to"), "organization")
    elif verb == "teach" and clause.tense is Tense.PRESENT:
        yield from _employer(clause, _names(clause.after("at")))
    elif verb == "have" and any(each.head == "job" for each in clause.objects):
        if clause.negated and clause.objects[0].text == "job":
            yield from (Ends("works_at"), Ends("works_as"))
        elif not clause.negated:
            yield from _job(clause)
    elif verb == "be":
        yield from _is(clause)


def _works(clause: Clause) -> Iterator[Fact]:
    if clause.ceased and clause.rest.strip() in ("", "anymore", "there anymore", "there"):
        if "there" not in clause.rest:
            yield from (Ends("works_at"), Ends("works_as"))
        return
    if clause.next_word in ("out", "on", "through", "towards", "with"):
        yield from stated(clause, "works_on", _projects(clause))
        yield from stated(clause, "works_with", _names(clause.following("with")))
        if clause.tense is not Tense.PRESENT or clause.next_word == "out":
            return
    yield from _job(clause)
    if clause.tense is Tense.PRESENT and not clause.after("at", "for"):
        places = [each for each in clause.following("in") if not each.has_capital]
        yield from _employer(clause, places, replaces=False)


def _projects(clause: Clause) -> list[Phrase]:
    return _names(clause.following("on"))


def _job(clause: Clause) -> Iterator[Fact]:
    yield from _employer(clause, clause.after("at") or clause.after("for", "by"))
    yield from _occupation(clause, [each for each in clause.after("as") if not each.name][:1])


def _employer(clause: Clause, phrases: list[Phrase], *, replaces: bool = True) -> Iterator[Fact]:
    employers = [
        each
        for each in phrases
        if each.name or not (each.head in _NOT_EMPLOYERS or each.determiner in POSSESSIVES)
    ]
    read_as = replacing if replaces else stated
    yield from read_as(clause, "works_at", employers, "organization")


def _occupation(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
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
        and phrase.determiner in ("", "a", "an", "the")
        and "'s" not in phrase.text
    )


def _is(clause: Clause) -> Iterator[Fact]:
    for phrase in clause.objects:
        link = clause.sentence.word(phrase.end)
        linked = clause.phrases(phrase.end + 1)[:1]
        if phrase.head in ("member", "part") and link in ("of", "at"):
            groups = linked if phrase.head == "member" else _groups(linked)
            yield from stated(clause, "member_of", groups, "organization")
        elif is_job_title(phrase):
            yield from _occupation(clause, [phrase])
            if link in ("at", "for", "with", "of") and not is_student(phrase):
                yield from _employer(clause, linked if link == "at" else _names(linked))
    inside = clause.following("in", "on")
    yield from _employer(clause, [each for each in inside if each.head in _FORCES])
    yield from stated(clause, "member_of", _groups(inside), "organization")


def is_student(phrase: Phrase) -> bool:
    return phrase.head in ("student", "undergrad", "undergraduate", "freshman", "sophomore")


def _begun(clause: Clause) -> Iterator[Fact]:
    verb, objects = clause.verb, clause.objects
    if verb == "join":
        names = [each for each in _names(objects) if each.head not in _GROUPS]
        if names and not names[0].determiner and not regex.search(" (?:for|on) ", clause.rest):
            yield from _joined(clause, names[:1])
        groups = [each for each in objects if each.head in _GROUPS]
        yield from stated(clause, "member_of", groups, "organization")
        yield from _employer(clause, [each for each in objects if each.head in _WORKPLACES])
    elif verb in ("start", "get", "land", "accept", "take", "begin", "find", "switch", "change"):
        has_job = any(each.head in _JOBS - {"offer", "post"} for each in objects[:1])
        if has_job or clause.next_word in ("hired", "promoted"):
            yield from _job(clause)
            yield from _occupation(clause, [*filter(is_job_title, clause.after("to"))])
        elif verb == "start" and clause.next_word in ("at", "as"):
            yield from _employer(clause, _names(clause.after("at")))
            yield from _occupation(clause, [*filter(is_job_title, clause.after("as"))])
        if has_job and verb in ("switch", "change"):
            yield Ends("works_at")
    elif verb == "be" and clause.next_word in ("hired", "promoted"):
        yield from _job(clause)
        yield from _occupation(clause, [*filter(is_job_title, clause.after("to"))])
    elif verb == "become":
        yield from _is(clause)


def _joined(clause: Clause, names: list[Phrase]) -> Iterator[Fact]:
    """People also join friends, games and websites, so the sentence must be about work."""
    name = names[0].name
    if name and name.type != "person" and names[0].head not in _NOT_JOINED_FOR_WORK:
        yield from _employer(clause, names)
        yield from _occupation(clause, [*filter(is_job_title, clause.after("as"))])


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
        if verb == "quit":
            yield from ended("has_habit uses", left)
        elif regex.search(" for good | behind | for [^ ]+ $", clause.rest) or not clause.after(
            "for"
        ):
            yield from ended("lives_in", _names(left))
    elif employers := _names(clause.after("at")):
        yield from ended("works_at", employers)
    elif not left or not {"old", "second", "side", "first"} & {*left[0].dropped, *left[0].terms}:
        yield from (Ends("works_at"), Ends("works_as"), Ends("reports_to"))


def _names(phrases: list[Phrase]) -> list[Phrase]:
    return [phrase for phrase in phrases if phrase.name]


def _groups(phrases: list[Phrase]) -> list[Phrase]:
    return [each for each in phrases if each.head in _GROUPS - {"gym", "church", "party", "group"}]
