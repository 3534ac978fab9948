"""What a statement ends without saying so: whoever has a partner is no longer single."""

from collections.abc import Iterator

from engine.language.extraction.interface import Ending, Statement

_EMPLOYED = [("has_trait", "unemployed"), ("plans", "finding job")]
_WED = [("has_trait", "single"), ("has_trait", "engaged")]
# By the predicate, or by the predicate and the object: the predicates and terms that end.
_ENDED = {
    "works_at": _EMPLOYED,
    "has_partner": [("has_trait", "single")],
    "married_to": _WED,
    "has_trait married": [*_WED, ("plans", "wedding"), ("has_partner", "fiance")],
    "avoids smoking": [("has_trait", "smoker")],
}


def consequences(statement: Statement) -> Iterator[Ending]:
    for key in (statement.predicate, f"{statement.predicate} {statement.object.name}"):
        for predicate, terms in _ENDED.get(key, ()):
            yield Ending(statement.subject, predicate, terms=tuple(terms.split()))
