"""Changes that a noun phrase takes for granted: "my first day at Acme", "our new flat in York"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements.facts import NAMED, Ends, Fact, Holds, ended
from engine.language.extraction.statements.job_titles import is_job_title
from engine.language.extraction.statements.phrases import Phrase, phrase_at, phrases_at
from engine.language.extraction.statements.places import is_known_place, may_be_home, places
from engine.language.extraction.statements.readers.births import NOT_PREGNANT
from engine.language.extraction.statements.readers.employers import (
    is_employer,
    is_likely_employer,
    names,
)
from engine.language.extraction.statements.readers.study import SCHOOLS
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.visits import is_visited

_CHANGE = regex.compile(
    r" (?:my|our) (?:(?P<first>first (?:day|week|shift) (?:at|as))|(?P<last>last day (?:at|as))"
    r"|(?P<left>(?:old|former|previous) job at)|(?P<newborn>newborn)"
    r"|(?P<home>new (?:home|house|flat|apartment|condo|place) in)|(?P<move>move to))(?= )"
)
_TOLD = regex.compile(r" (?:today|yesterday|was|had|went|done) ")
_RECALLED = regex.compile(r" (?:remember|ago|when|in (?:19|20)\d\d) ")
_NOT_YET = regex.compile(
    r" (?:will|'ll|would|moving|move in\w*|soon|before|building|buying|going to|ready|next|once"
    r"|when|until|plan\w*|prepar\w*|sold|sell\w*) "
)


def changes_at(sentence: ParsedSentence, position: int) -> Iterator[Fact]:
    """`position` is that of "my" or "our"."""
    if not (change := _CHANGE.match(sentence.line(position, position + 5))):
        return
    line, end = sentence.line(), position + change[0].count(" ")
    if change["newborn"] and not _NOT_YET.search(line) and sentence.tag(end)[:2] != "NN":
        yield replace(NOT_PREGNANT, is_implied=True)
    if not (phrase := phrase_at(sentence, end, len(sentence.words))):
        return
    is_title = sentence.word(end - 1) == "as"
    if change["left"] or (change["last"] and _TOLD.search(line)):
        if is_title:
            yield from ended("works_as", [phrase])
        elif not regex.search(" (?:back|again|return\\w*) ", line):
            yield from ended("works_at studies_at", names([phrase]))
    elif change["first"] and not _RECALLED.search(line):
        yield from _first_day(sentence, phrase, is_title=is_title)
    elif change["home"] or (change["move"] and sentence.word(position - 1) == "since"):
        towns = [o for o in places([phrase]) if may_be_home(o.text.casefold())]
        yield from (Holds("lives_in", o, "place") for o in towns if not _NOT_YET.search(line))


def _first_day(sentence: ParsedSentence, phrase: Phrase, *, is_title: bool) -> Iterator[Fact]:
    is_headline = sentence.candidate.supplied is not None
    if not (is_headline or _TOLD.search(sentence.line())):
        return
    if is_title and is_job_title(phrase):
        yield Holds("works_as", phrase.reworded(phrase.text.lower()), "occupation")
        yield Ends("works_as", is_implied=True)
        is_placed = sentence.word(phrase.end) == "at"
        firms = phrases_at(sentence, phrase.end + 1, len(sentence.words))[:1] if is_placed else []
        for firm in filter(is_employer, firms):
            yield from _employed(firm)
    for firm in [] if is_title else names([phrase]):
        is_other = is_known_place(firm.text.casefold()) or not SCHOOLS.isdisjoint(firm.terms)
        is_other |= is_visited(sentence, firm)
        if not is_other and (is_likely_employer(firm) or not is_headline):
            yield from _employed(firm)


def _employed(firm: Phrase) -> Iterator[Fact]:
    yield Holds("works_at", firm, "organization", (NAMED,) if firm.name else ())
    yield Ends("works_at", is_implied=True)
