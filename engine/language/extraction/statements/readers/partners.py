"""Marrying, dating and parting."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import NAMED, Ends, Fact, Holds, ended, stated
from engine.language.extraction.statements.lexicon import relationship
from engine.language.extraction.statements.phrases import Phrase

_PARTNERS = ("married_to", "has_partner")
_ALONE = regex.compile(
    r"(?: \w+ly| now)? (?:single|divorced|separated|widowed)(?: now| again| from .*| last .*)? "
)


def read(clause: Clause) -> Iterator[Fact]:
    verb, word = clause.verb, clause.next_word
    is_state = (verb == "be" and clause.holds) or (verb == "get" and clause.happened)
    if is_state and word in ("married", "engaged"):
        predicate = "married_to" if word == "married" else "has_partner"
        yield from _partner(clause, predicate, clause.following(f"{word} to"))
        if clause.negated and not clause.after("to"):
            yield Ends(predicate) if word == "married" else Ends(predicate, terms=("fiance",))
    elif is_state and word == "with" and clause.ceased:
        yield from ended(" ".join(_PARTNERS), clause.following("with"))
    elif verb == "marry" and clause.happened:
        yield from _partner(clause, "married_to", clause.objects)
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


def _has_parted(clause: Clause, is_state: bool) -> bool:
    if is_state:
        return _ALONE.fullmatch(clause.rest) is not None
    is_parting = clause.verb in ("break", "split") and regex.match(
        r" up (?:$|with |last |recently |yesterday |a |two |in (?!\w+ \w+s )|this )", clause.rest
    )
    return clause.happened and bool(is_parting or clause.verb == "divorce")


def _partner(clause: Clause, predicate: str, phrases: list[Phrase]) -> Iterator[Fact]:
    for fact in stated(clause, predicate, [p for p in phrases[:1] if p.name], "person", (NAMED,)):
        yield fact
        if isinstance(fact, Holds):
            yield from (Ends(each, terms=(NAMED,), is_implied=True) for each in _PARTNERS)
