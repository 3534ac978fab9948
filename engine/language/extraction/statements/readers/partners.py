"""Marrying, dating and parting."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import NAMED, Ends, Fact, Holds, ended, stated
from engine.language.extraction.statements.lexicon import relationship
from engine.language.extraction.statements.phrases import Phrase, phrase_at, word_phrase

_PARTNERS = ("married_to", "has_partner")
_ALONE = regex.compile(
    r"(?: \w+ly| now)? (?:single|divorced|separated|widowed)"
    r"(?: now| again| lol)*(?: from .*| last .*)? "
)
_APART = regex.compile(r"(?: n't| not| no longer)* together(?: any ?more)? ")


def read(clause: Clause) -> Iterator[Fact]:
    verb, word = clause.verb, clause.next_word
    is_state = (verb == "be" and clause.holds) or (verb == "get" and clause.happened)
    if is_state and word in ("married", "engaged"):
        predicate = "married_to" if word == "married" else "has_partner"
        yield from _partner(clause, predicate, clause.following(f"{word} to") or _other(clause))
        if clause.negated and not clause.after("to"):
            yield Ends(predicate) if word == "married" else Ends(predicate, terms=("fiance",))
    elif verb == "be" and clause.ceased and _APART.fullmatch(clause.rest) and _is_couple(clause):
        yield from map(Ends, _PARTNERS)
    elif is_state and word == "with" and clause.ceased:
        yield from ended(" ".join(_PARTNERS), clause.following("with"))
    elif verb == "marry" and clause.happened:
        yield from _partner(clause, "married_to", clause.objects)
    elif verb == "tie" and clause.happened and clause.rest.startswith(" the knot "):
        if clause.subject.lower_ != "i" or clause.sentence.word(clause.subject.i - 1) == "and":
            yield Holds("has_trait", word_phrase("married", clause.position), "trait")
            yield from _partner(clause, "married_to", _other(clause))
    elif verb == "end" and clause.happened:
        yield from ended(" ".join(_PARTNERS), clause.following("things with", "it with"))
    elif verb == "date" and clause.holds:
        yield from _partner(clause, "has_partner", clause.objects)
    elif verb == "leave" and clause.happened:
        left = [o for o in clause.objects if relationship(o.head) in _PARTNERS]
        yield from ended(" ".join(_PARTNERS), [o for o in left if clause.ends_at(o.end)])
    elif not clause.negated and _has_parted(clause, is_state):
        others = clause.after("with", "from") or (clause.objects if verb == "divorce" else [])
        if others:
            yield from ended(" ".join(_PARTNERS), others)
        elif verb == "divorce" or word == "divorced":
            yield Ends("married_to")
        elif verb == "break":
            yield Ends("has_partner")
        else:
            yield from map(Ends, _PARTNERS)


def _is_couple(clause: Clause) -> bool:
    subject = clause.sentence.line(clause.start, clause.position)
    return clause.subject.lower_ == "we" or " and " in subject or bool(_other(clause))


def _other(clause: Clause) -> list[Phrase]:
    """Ana, in "Ana and I got married"."""
    is_second = clause.sentence.word(clause.start - 1) == "and"
    other = phrase_at(clause.sentence, max(clause.start - 2 * is_second, 0), clause.position)
    is_joined = other and clause.sentence.line(other.end).startswith(" and i ")
    return [other] if other and is_joined else []


def _has_parted(clause: Clause, is_state: bool) -> bool:
    if is_state:
        return _ALONE.fullmatch(clause.rest) is not None
    is_up = clause.verb in ("break", "split") and regex.match(
        r" up (?:$|with |last |recently |yesterday |a |two |in (?!\w+ \w+s )|this )", clause.rest
    )
    is_bare = _is_couple(clause) and regex.match(
        r" (?:$| |last |recently |in (?!the |a |\w+ \w+s ))", clause.rest
    )
    is_parting = is_up or (clause.verb in ("separate", "split") and is_bare)
    return clause.happened and bool(is_parting or clause.verb == "divorce")


def _partner(clause: Clause, predicate: str, phrases: list[Phrase]) -> Iterator[Fact]:
    for fact in stated(clause, predicate, [p for p in phrases[:1] if p.name], "person", (NAMED,)):
        yield fact
        if isinstance(fact, Holds):
            yield from (Ends(each, terms=(NAMED,), is_implied=True) for each in _PARTNERS)
