"""Starting and leaving a job or a group."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, replacing, stated
from engine.language.extraction.statements.inflection import base_form
from engine.language.extraction.statements.job_titles import is_job_title, is_student
from engine.language.extraction.statements.lexicon import EMPLOYERS, is_occupation
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.statements.readers.employers import (
    employer,
    is_firm,
    is_likely_employer,
    is_project,
    names,
    paid_by,
)
from engine.language.extraction.statements.readers.memberships import GROUPS
from engine.language.extraction.statements.readers.traits import has_retired
from engine.language.extraction.statements.readers.work import (
    FORCES,
    job,
    occupation,
    roles,
)
from engine.language.extraction.statements.visits import is_outing
from engine.language.extraction.vocabulary import word_set

_JOBS = word_set("job position role work gig internship post offer")
_SCHOOLS = word_set("university college school academy primary elementary high nursery")
_ADULTS = word_set("i we wife husband partner boyfriend girlfriend mom mum mother dad father")
_APPOINTED = word_set("hired promoted appointed named made elected")
_WORKPLACES = FORCES | word_set("company firm startup agency bank hospital")
_ON_OWN = regex.compile(
    r"(?:go|be)(?: \w+ly| now)? (?:freelance|self(?: -)? employed) (?:$|now |in |last |this |,)"
)
_NOTICE = regex.compile(
    r"(?: in)? my (?:(?:two|2) weeks(?: ')?(?: notice)?|notice|resignation) (?!on |to (?:my|the) )"
)
_JOURNEY = regex.compile(r" (?:for(?! good)|to|on|by|today|yesterday|tonight|night) ")
_OUTING = regex.compile(
    r" (?:at (?:\d|noon|midnight|dawn)|early|late|this (?:morning|afternoon|evening)"
    r"|for the|on foot)"
)
_NOT_JOINED_FOR_WORK = word_set(
    """
    twitter instagram facebook tiktok reddit discord linkedin tinder strava goodreads zoom duolingo
    bumble hinge netflix spotify bluesky mastodon twitch youtube whatsapp snapchat
    """
)
# Not "I left work", after which one may be at any shop.
_JOB_CHANGED = regex.compile(
    r" (?:used to (?:work|be at)|jobs?|companies|role|employers?|career|hired|laid off"
    r"|(?:left|quit)(?! (?:work|home|the|my|early) )) "
)
_ABOUT_WORK = regex.compile(
    r" (?:as an?|jobs?|work\w*|left|quit|company|role|employer|career|hired) "
)


def read(clause: Clause) -> Iterator[Fact]:
    is_starting = clause.verb == "start" and not clause.negated and _is_settled(clause)
    is_state = clause.verb == "be" and clause.holds and not clause.negated
    if clause.happened or is_starting:
        yield from _begun(clause)
    if clause.happened or is_state:
        yield from _left(clause)
    if _ON_OWN.match(clause.verb + clause.rest) and (clause.happened or is_state):
        yield Holds("has_trait", word_phrase("self-employed", clause.complement), "trait")
        if clause.is_change:
            yield Ends("works_at", is_implied=True)
    # "I changed jobs, I'm at Globex now."
    if is_state and clause.is_now and _JOB_CHANGED.search(clause.sentence.line()):
        yield from employer(clause, names(clause.following("at")))


def _is_settled(clause: Clause) -> bool:
    """True of "I'm starting at Acme" and "I start at Acme on Monday"."""
    is_dated = regex.search(r" (?:on \w+day|monday|tomorrow|next \w+) ", clause.rest)
    return clause.tense is Tense.PROGRESSIVE or (clause.tense is Tense.PRESENT and bool(is_dated))


def appointed(clause: Clause) -> Iterator[Fact]:
    """Reads what follows "hired", "promoted me" or "made me", at the clause's position."""
    sentence = clause.sentence
    start = clause.position + 1 + (sentence.word(clause.position + 1) in ("to", "as"))
    titles = clause.phrases(start)[:1] or clause.after("as", "to")[:1]
    # The tagger takes the "head" of "promoted to head of sales" for a verb.
    titles = [o for o in titles if is_job_title(o) or o.text == "head"]
    # "That made me a better writer", "named employee of the month".
    is_effect = " made " in clause.line and any(o.determiner for o in titles)
    if is_effect or clause.is_brief or " of the " in clause.rest:
        return
    yield from occupation(clause, titles)
    if titles or "hired" in clause.line:
        yield from employer(clause, clause.after("at") or paid_by(clause))


def _begun(clause: Clause) -> Iterator[Fact]:
    verb, objects = clause.verb, clause.objects
    if verb in ("be", "get") and clause.next_word in _APPOINTED:
        yield from appointed(replace(clause, position=clause.complement))
    elif verb == "move" and not objects:
        yield from _moved(clause)
    elif verb == "join":
        joined = [each for each in names(objects) if each.head not in GROUPS]
        if joined and not joined[0].determiner and not regex.search(" (?:for|on) ", clause.rest):
            yield from _joined(clause, joined[:1])
        yield from stated(clause, "works_on", filter(is_project, objects))
        groups = [o for o in objects if o.head in GROUPS and o.text not in ("group", "groups")]
        yield from stated(clause, "member_of", groups, "organization")
        yield from employer(clause, [each for each in objects if each.head in _WORKPLACES])
    elif verb in ("start", "get", "land", "accept", "take", "begin", "find", "switch", "change"):
        has_job = any(each.head in _JOBS - {"offer", "post"} for each in objects[:1])
        if has_job:
            yield from job(clause)
            yield from occupation(clause, [*filter(is_job_title, clause.after("to"))])
        elif verb == "accept" and objects and objects[0].head == "offer":
            yield from employer(clause, names(clause.after("at", "from")))
        elif verb in ("start", "begin") and clause.next_word in ("at", "as"):
            yield from _started_at(clause, names(clause.after("at")))
            yield from occupation(clause, [*filter(is_job_title, clause.after("as"))])
        if has_job and verb in ("switch", "change"):
            yield Ends("works_at")
            yield from employer(clause, names(clause.after("to")))
    elif verb == "go" and clause.next_word == "into":
        yield from employer(clause, [o for o in clause.following("into") if o.head in FORCES])
    elif verb in ("retrain", "qualify"):
        yield from occupation(clause, [*filter(is_job_title, clause.following("as"))])
    elif verb == "become":
        yield from roles(clause)


def _moved(clause: Clause) -> Iterator[Fact]:
    """Reads "I moved to a new role at Acme" and "I moved from Acme to Deloitte"."""
    goals = clause.after("to", "into")[:1]
    if goals and goals[0].head in _JOBS:
        yield from job(clause)
    elif left := names(clause.following("from", "on from")):
        yield from ended("works_at", left if clause.subject.lower_ == "i" else [])
        yield from employer(clause, [o for o in goals if o.head in EMPLOYERS])


def _started_at(clause: Clause, places: list[Phrase]) -> Iterator[Fact]:
    has_title = any(is_job_title(o) and not is_student(o) for o in clause.after("as"))
    for place in places:
        is_school = not _SCHOOLS.isdisjoint(place.terms) and "hospital" not in place.terms
        is_other = is_school or is_outing(clause.sentence)
        if has_title or (not is_other and _may_be_hired(clause, place)):
            yield from employer(clause, [place])
        elif is_school and clause.subject.lower_ not in _ADULTS:
            yield from replacing(clause, "studies_at", [place], "organization")


def _may_be_hired(clause: Clause, place: Phrase) -> bool:
    """Where a son or a name starts may be a school, so that needs a sign of work."""
    is_adult = clause.subject.lower_ in _ADULTS or clause.sentence.candidate.supplied
    return bool(is_adult or is_firm(place) or _ABOUT_WORK.search(clause.sentence.line()))


def _joined(clause: Clause, joined: list[Phrase]) -> Iterator[Fact]:
    """People also join friends, games and websites, so some names need a word about work."""
    is_about_work = _ABOUT_WORK.search(clause.sentence.line())
    is_person = joined[0].name and joined[0].name.type == "person"
    is_doubtful = not is_likely_employer(joined[0]) or joined[0].head in _NOT_JOINED_FOR_WORK
    is_doubtful |= not joined[0].has_capital and clause.subject.lower_ != "i"
    # A child joins a school or a club, and is seldom told of by name alone.
    name = clause.sentence.names.get(clause.subject.i)
    may_be_hired = (name and name.start == 0) or _may_be_hired(clause, joined[0])
    if not is_person and may_be_hired and (is_about_work or not is_doubtful):
        yield from employer(clause, joined)
        yield from occupation(clause, [*filter(is_job_title, clause.after("as"))])


def _left(clause: Clause) -> Iterator[Fact]:
    verb, word = clause.verb, clause.next_word
    is_dismissed = verb in ("be", "get") and (
        word in ("fired", "sacked", "retired", "unemployed", "jobless")
        or regex.match(r" (?:\w+ )?(?:laid off|let go|made redundant|between jobs) ", clause.rest)
    )
    if is_dismissed and " fired up " not in clause.rest:
        left = clause.after("from", "by")
    elif (
        has_retired(clause)
        or (verb == "resign" and not clause.objects and word != "myself")
        or (verb == "take" and word == "redundancy")
    ):
        left = clause.after("from")
    elif verb in ("hand", "give", "put") and _NOTICE.match(clause.rest):
        left = names(clause.after("at", "to"))
    elif verb in ("leave", "quit", "lose") and not _OUTING.search(clause.rest):
        left = clause.objects
        if not left or (verb == "lose" and left[0].head != "job") or _is_left_so(clause, left[-1]):
            return
    else:
        return
    if left and (left[0].head not in ("job", "position", "company") or left[0].name):
        yield from ended("works_at member_of studies_at", left)
        yield from ended("works_on", filter(is_project, left))
        yield from ended("has_habit", [o for o in left if o.head in GROUPS - {"gym", "party"}])
        yield from _left_trade(left[0])
        successors = names(clause.after("for")) if left[0].name else []
        if verb == "quit":
            yield from ended("has_habit uses", left)
        elif not _JOURNEY.search(clause.rest) and " just " not in clause.line:
            yield from ended("lives_in", names(left))
        if all(map(is_likely_employer, (*left, *successors))):
            yield from employer(clause, successors)
    elif employers := names(clause.after("at")):
        yield from ended("works_at", employers)
    elif not left or not {"old", "second", "side", "first"} & {*left[0].dropped, *left[0].terms}:
        yield from (Ends("works_at"), Ends("works_as"), Ends("reports_to"))


def _is_left_so(clause: Clause, left: Phrase) -> bool:
    """True of "I left Slack open" and "I left Acme a review"."""
    after = clause.sentence.line(left.end, clause.end)
    return bool(regex.match(r" (?:open|running|an? (?!.*(?:ago|back|earlier|later) ))", after))


def _left_trade(trade: Phrase) -> Iterator[Fact]:
    """Whoever leaves teaching or nursing is no longer a teacher or a nurse."""
    if trade.text.endswith("ing") and not trade.determiner:
        for title in (base_form(trade.text), f"{trade.text[:-3]}er"):
            if is_occupation(title):
                yield Ends("works_as", terms=(title,))
