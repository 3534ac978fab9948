"""What a reader finds in a clause, before it has a subject and a quote."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.phrases import Phrase

NAMED = "named"
"""A term of employers, schools and partners that have a name. "A hospital" may be the same one."""
CHILDLESS = "childless"
"""A term of the trait "no kids", which any child ends."""


@dataclass(frozen=True)
class Holds:
    """The subject has this predicate and object."""

    predicate: str
    phrase: Phrase
    kind: str | None = None
    terms: tuple[str, ...] = ()
    """Besides the phrase's own."""


@dataclass(frozen=True)
class Ends:
    """The subject's statements with this predicate end: those with the phrase or the terms."""

    predicate: str
    phrase: Phrase | None = None
    terms: tuple[str, ...] = ()
    is_implied: bool = False


Fact = Holds | Ends


def exactly(phrase: Phrase) -> tuple[str]:
    """A term that only this phrase has. To like tea does not end a dislike of green tea."""
    return (f"={' '.join(phrase.terms)}",)


def stated(
    clause: Clause,
    predicate: str,
    phrases: Iterable[Phrase],
    kind: str | None = None,
    terms: tuple[str, ...] = (),
) -> Iterator[Fact]:
    """A statement for each phrase, or an ending if the clause is negated."""
    for phrase in phrases:
        if phrase.is_vague:
            continue
        if not clause.negated:
            yield Holds(predicate, phrase, kind, terms)
        elif clause.denies(phrase):
            yield Ends(predicate, phrase)


def ended(predicates: str, phrases: Iterable[Phrase]) -> Iterator[Fact]:
    for phrase in phrases:
        if not phrase.is_vague:
            yield from (Ends(predicate, phrase) for predicate in predicates.split())


def replacing(
    clause: Clause, predicate: str, phrases: Iterable[Phrase], kind: str
) -> Iterator[Fact]:
    """Like `stated`, for what most people have one of, such as an employer."""
    for phrase in phrases:
        for fact in stated(clause, predicate, [phrase], kind, (NAMED,) if phrase.name else ()):
            yield fact
            if isinstance(fact, Ends) or clause.is_addition:
                continue
            if clause.is_change or kind in ("occupation", "subject"):
                yield Ends(predicate, is_implied=True)
            elif phrase.name:
                yield Ends(predicate, terms=(NAMED,), is_implied=True)
