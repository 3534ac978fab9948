"""Words that end a fact of any topic: "I'm done with keto", "the Golf is gone"."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Ends, Fact, ended, stated
from engine.language.extraction.statements.phrases import Phrase, phrase_at
from engine.language.extraction.statements.readers.health import may_be_medicine
from engine.language.extraction.statements.readers.work import WORKPLACES
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.things import is_thing

_FOR_GOOD = regex.compile(r"(?: (?:for good|forever|altogether|now|lol|last \w+|for me))* +(?:$|,)")
_LOST = regex.compile(
    r"(?:be|get)(?: \w+ly| now)? (?:stolen|totall?ed|sold|scrapped|written off) "
    r"|be(?: \w+ly| now)? gone (?:$|now|for good|,)"
)
_HEALED = regex.compile(
    r"be(?: \w+ly| now| all)? (?:gone|cured|healed)(?: now)? $"
    r"|(?:clear up|go away|heal) (?!for|in )"
)
_OVER = regex.compile(r"be(?: \w+ly| now)? (?:over|history)(?: now| for me)? $")
_CLOSED_FOR_GOOD = regex.compile(r" (?:down|for good|permanently|last (?:month|year)) ")
_REPLACED = regex.compile(r" (?:got|bought|replaced|scrap\w*|new one) ")
_RUN_OUT = regex.compile(
    r" (?:have|has|got|there|out|left|refill|today|tonight|until|after|before|if|please|\?) "
)


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if verb == "be" and clause.holds and not clause.negated:
        done = clause.following("done with", "finished with", "through with")
        yield from _given_up(_whole(clause, done))
        is_over = clause.sentence.word(clause.position + 1) == "over"
        over = _whole(clause, clause.phrases(clause.position + 2) if is_over else [])
        yield from ended("has_condition", [o for o in over if lexicon.is_condition(o.head)])
    elif not clause.happened:
        return
    elif verb in ("drop", "ditch", "abandon", "pack"):
        dropped = clause.following("in") if verb == "pack" else clause.objects
        # "I dropped the kettlebell" and "I dropped my pills" are accidents.
        dropped = [o for o in dropped if verb == "pack" or not o.determiner]
        new = [o for o in clause.after("for") if o.head in lexicon.ACTIVITIES]
        yield from _given_up(dropped if new else _whole(clause, dropped))
        yield from stated(clause, "has_habit", new if dropped else [], "activity")
    elif verb in ("close", "shut", "sell"):
        closed = clause.following("down") or clause.objects
        firms = [o for o in closed if o.head in WORKPLACES | {"bookshop"} and o.determiner]
        # A shop is also closed every night.
        is_final = verb == "sell" or _CLOSED_FOR_GOOD.search(clause.rest)
        yield from ended("works_at owns", firms if is_final else [])


def _given_up(phrases: list[Phrase]) -> Iterator[Fact]:
    yield from ended("has_habit follows_diet uses studies", phrases)
    yield from ended("takes_medication", filter(may_be_medicine, phrases))


def _whole(clause: Clause, phrases: list[Phrase]) -> list[Phrase]:
    """Not "my run" or "yoga for today", which are one occasion."""
    is_whole = phrases and _FOR_GOOD.match(clause.sentence.line(phrases[-1].end, clause.end))
    return [o for o in phrases if is_whole and o.determiner in ("", "the")]


def gone(clause: Clause) -> Iterator[Fact]:
    """What ends where the subject is someone's belonging, condition or practice."""
    subject = phrase_at(clause.sentence, clause.start, clause.position)
    if not subject or subject.end < clause.subject.i:
        return
    said = f"{clause.verb}{clause.rest}"
    if lexicon.is_condition(subject.head):
        yield from ended("has_condition", [subject] if _HEALED.match(said) else [])
    elif _LOST.match(said) and (clause.happened or " gone " in said):
        yield from ended("owns uses", [subject])
    elif said.startswith("die ") and _REPLACED.search(clause.sentence.line(clause.end)):
        yield from ended("owns uses", [subject] if is_thing(subject) or subject.name else [])
    elif subject.head == "divorce" and regex.search(r" (?:through|final\w*) ", clause.rest):
        yield Ends("married_to")
    elif subject.text.lower() in lexicon.DIETS and _OVER.match(said):
        yield Ends("follows_diet", subject)


def no_more(sentence: ParsedSentence, position: int) -> Iterator[Fact]:
    """Reads "so no more football". `position` is that of "no"."""
    phrase = phrase_at(sentence, position + 2, len(sentence.words))
    is_own = sentence.word(position - 1) in ("", ",", "so", "-", ":")
    if phrase and is_own and not _RUN_OUT.search(sentence.line()):
        after = regex.split(r"[.!]", sentence.line(phrase.end))[0]
        yield from _given_up([phrase] if _FOR_GOOD.match(after) else [])
