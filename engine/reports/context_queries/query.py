"""The parts of a context query, and how the job's input fills in their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from engine.core.errors import BadInput
from engine.core.limits import Limits, check_label, check_length, check_range
from engine.core.unset import UNSET
from engine.records.metadata import check_json

DEFAULT_LIMIT = 50
MAX_LIMIT = 1000
MAX_QUERIES = 20
MAX_CONDITIONS = 20

_POSITION = re.compile("0|[1-9][0-9]*")


@dataclass(frozen=True, kw_only=True)
class Condition:
    """An equality test of a field against a literal, or against a path in the job's input."""

    field: str
    value: Any = UNSET
    path: str | None = None

    def operand(self, name: str, job_input: object, limits: Limits) -> object:
        check_label(f"{name}.field", self.field)
        if (self.value is UNSET) == (self.path is None):
            raise BadInput(
                f"{name}: expected either a value or a path into the input, "
                f"got {'neither' if self.path is None else 'both'}"
            )
        value = self.value if self.path is None else _follow(f"{name}.path", job_input, self.path)
        check_json(name, value, limits)
        return value


@dataclass(frozen=True, kw_only=True)
class ContextQuery:
    """One request for records: its source, conditions and limit, under the caller's alias."""

    alias: str
    entity: str | None = None
    kind: str | None = None
    filter: Sequence[Condition] = ()
    limit: int = DEFAULT_LIMIT

    def check(self, name: str) -> None:
        for field in ("alias", "entity", "kind"):
            check_label(f"{name}.{field}", getattr(self, field))
        check_length(f"{name}.filter", self.filter, MAX_CONDITIONS)
        check_range(f"{name}.limit", self.limit, 0, MAX_LIMIT)

    def source_name(self, name: str, job_input: object) -> str:
        referred = job_input.get("entity") if isinstance(job_input, dict) else None
        if not isinstance(entity := self.entity or referred, str):
            raise BadInput(
                f"{name}.entity: expected the name of a source, here or in the input "
                'as {"entity": "orders"}, but neither has one'
            )
        return entity


def check_queries(queries: Sequence[ContextQuery]) -> None:
    check_length("queries", queries, MAX_QUERIES)
    first_use: dict[str, int] = {}
    for position, query in enumerate(queries):
        query.check(f"queries[{position}]")
        if first_use.setdefault(query.alias, position) != position:
            raise BadInput(
                f"queries[{first_use[query.alias]}] and queries[{position}] "
                f"have the same alias, {query.alias!r}"
            )


def _follow(name: str, value: object, path: str) -> object:
    check_label(name, path)
    for step in path.split("."):
        if isinstance(value, dict) and step in value:
            value = value[step]
        elif isinstance(value, list) and _POSITION.fullmatch(step) and int(step) < len(value):
            value = value[int(step)]
        else:
            raise BadInput(f"{name}: the input has no {path!r}")
    # To MongoDB, null equals every record that lacks the field.
    if value is None:
        raise BadInput(f"{name}: the input's {path!r} is null")
    return value
