"""Finds conflicts between a file's records and those that a scope already holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from bson import Regex

from engine.core.errors import Conflict
from engine.core.scope import decode
from engine.language.names import name_key
from engine.records import Document
from engine.records.entity import type_key
from engine.store.transaction import Transaction
from engine.transfer import line_types
from engine.transfer.ids import TAIL
from engine.transfer.line_types import LineType

ConflictKeys = Iterator[tuple[str, Document]]
"""For each thing that two records cannot share: its description, and a query that finds it."""

# A second copy of one of these conflicts in another way: by its entities, session or scope.
_WITHOUT_ORIGIN = (line_types.RELATION, line_types.SESSION_LOG, line_types.SCOPE_STATE)


def unique_keys(line_type: LineType, values: Document) -> ConflictKeys:
    """What must be unique in a scope."""
    if line_type is line_types.ENTITY:
        keys = {"name_key": name_key(values["name"]), "type_key": type_key(values.get("type"))}
        yield f"name ({values['name']!r:.60}) and type", keys
    elif line_type is line_types.SCOPE_STATE:
        yield "scope", {}
    elif line_type.cls and line_type.is_record:
        for names in (index.fields[1:] for index in line_type.cls.indexes if index.unique):
            if all(name in values for name in names):
                what = " and ".join(f"{name} ({values[name]!r:.60})" for name in names)
                yield what, {name: values[name] for name in names}


def conflict_keys(line_type: LineType, values: Document) -> ConflictKeys:
    """A record's unique keys, and what would need a merge or be stored twice."""
    yield from unique_keys(line_type, values)
    if line_type is line_types.ENTITY and values.get("is_user"):
        yield "role, that of the scope's user", {"is_user": True}
    if line_type is line_types.EPISODE:
        span = {"ended_at": {"$gte": values["started_at"]}}
        span["started_at"] = {"$lte": values["ended_at"]}
        yield "session and time", {"session": values.get("session"), **span}
    if line_type is line_types.MEMORY and "slot" in values:
        yield f"slot ({values['slot']!r:.60})", {"slot": values["slot"]}
    if line_type.cls and "arrival" in values and line_type not in _WITHOUT_ORIGIN:
        start = line_type.cls.sort_key_for(values)[:-TAIL]
        yield "origin", {"sort_key": Regex(f"^{re.escape(start)}")}


async def refuse_conflicts(
    line_type: LineType, keys: Sequence[tuple[int, str, Document]], transaction: Transaction
) -> None:
    """Each key comes with the number of its line."""
    alike: defaultdict[tuple[str, ...], list[Document]] = defaultdict(list)
    for _, _, query in keys:
        alike[tuple(query)].append(query)
    held = [
        await transaction.ids(line_type.collection, _any_of(each), 1) for each in alike.values()
    ]
    for line, what, query in keys if any(held) else ():
        for record_id in await transaction.ids(line_type.collection, query, 1):
            raise Conflict(
                f"line {line}: the scope {decode(transaction.scope)} already holds "
                f"{record_id}, which has the same {what}; import under another scope, "
                "or forget what is in the way"
            )


def _any_of(queries: list[Document]) -> Document:
    """The list of first fields lets MongoDB use that index, which it may not for a long $or."""
    if not queries[0]:
        return {}
    first, *others = queries[0]
    listed = {first: {"$in": [query[first] for query in queries]}}
    return listed | {"$or": queries} if others else listed
