"""The end of a pregnancy."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Ends, Fact

NOT_PREGNANT = Ends("has_condition", terms=("pregnant",))
_DELIVERY = regex.compile(
    r"give birth |miscarry |lose the baby |become a (?:m[ou]m|mother) "
    r"|(?:have|deliver|welcome) (?:(?:an?|the|my|our) (?:\w+ )?"
    r"(?:baby(?: boy| girl)?|c(?: -)? section|miscarriage)"
    r"|an? (?:\w+ )?(?:boy|girl)(?! (?:in|at|on(?! \w+day)) )|(?:the )?twins)"
    r" (?:$|,|on |last |this |at |in |today |yesterday |\w+day |(?:\w+ ){1,2}(?:days?|weeks?) ago )"
    r"|welcome our (?:son|daughter) (?!home|back)"
)
_AFTERWARDS = regex.compile(r"(?: \w+){0,2} post(?: -)? ?partum ")
_CHILD = regex.compile(
    r"(?: (?:my|our|the))?(?: (?:little|new|second|third))?"
    r" (?:(?P<baby>baby(?: boy| girl)?|twins|little one)"
    r"|(?<=(?:my|our) .*)(?:son|daughter|boy|girl))"
    r"(?: (?!shower|monitor|clothes)\w+)?(?: (?:has|have|just|finally))* "
)
_OF_ANOTHER = regex.compile(r" (?:grand(?:child|son|daughter|kid|baby)\w*|niece|nephew|born to) ")
_JUST_NOW = regex.compile(
    r" (?:just|today|yesterday|(?<!on a )\w+day|this \w+|last (?:night|week|month)"
    r"|(?:days?|weeks?) ago) "
)
_ARRIVAL = regex.compile(
    r"arrive |come (?: |early |on |last )|be (?:finally )?(?:here|born) (?:$|,)"
)
_NEWBORN = regex.compile(r"be \w+ (?:days?|weeks?) old ")


def read(clause: Clause) -> Iterator[Fact]:
    is_delivered = clause.happened and _DELIVERY.match(clause.verb + clause.rest)
    is_after = clause.verb == "be" and clause.holds and _AFTERWARDS.match(clause.rest)
    if is_delivered or (is_after and not clause.negated):
        yield NOT_PREGNANT


def is_birth(clause: Clause) -> bool:
    """True of "our daughter was born on Sunday", unlike "my son was born in Leeds"."""
    if not (clause.happened or (clause.verb == "be" and clause.holds)):
        return False
    child = _CHILD.fullmatch(clause.sentence.line(clause.start, clause.head.i))
    if not child or _OF_ANOTHER.search(clause.sentence.line()):
        return False
    said = clause.verb + clause.rest
    is_born = clause.next_word == "born" and _JUST_NOW.search(clause.line)
    return bool(is_born or _NEWBORN.match(said) or (child["baby"] and _ARRIVAL.match(said)))
