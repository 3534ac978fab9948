"""Where a file's records could not stand beside those that a scope already holds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from bson import Regex

from engine.core.clock import sortable
from engine.core.errors import Conflict
from engine.core.scope import decode
from engine.language.names import name_key
from engine.records import Document
from engine.records.entity import type_key
from engine.store.transaction import Transaction
from engine.transfer import shapes
from engine.transfer.ids import TAIL
from engine.transfer.shapes import Shape

Claims = Iterator[tuple[str, Document]]
"""What a record has, in words, and the query for another that has it too."""


def unique_claims(shape: Shape, values: Document) -> Claims:
    if shape is shapes.ENTITY:
        keys = {"name_key": name_key(values["name"]), "type_key": type_key(values.get("type"))}
        yield f"name ({values['name']!r:.60}) and type", keys
    elif shape is shapes.SESSION_LOG:
        yield f"session ({values['session']!r:.60})", {"session": values["session"]}
    elif shape is shapes.SCOPE_STATE:
        yield "scope", {}
    elif shape.is_record and "key" in values:
        yield f"key ({values['key']!r:.60})", {"key": values["key"]}


def all_claims(shape: Shape, values: Document) -> Claims:
    """Also what would have to be merged, or would be there twice."""
    yield from unique_claims(shape, values)
    if shape is shapes.EPISODE:
        span = {"ended_at": {"$gte": values["started_at"]}}
        span["started_at"] = {"$lte": values["ended_at"]}
        yield "session and time", {"session": values.get("session"), **span}
    if shape is shapes.MEMORY and "slot" in values:
        yield f"slot ({values['slot']!r:.60})", {"slot": values["slot"]}
    if shape in (shapes.MEMORY, shapes.REMINDER):
        start = sortable(values["occurred_at"]) if shape is shapes.MEMORY else ""
        yield "origin", {"sort_key": Regex(f"^{start}{values['arrival'][:-TAIL]}")}


async def refuse_clashes(
    shape: Shape, claims: Sequence[tuple[int, str, Document]], transaction: Transaction
) -> None:
    """Each claim comes with its line."""

    alike: defaultdict[tuple[str, ...], list[Document]] = defaultdict(list)
    for _, _, query in claims:
        alike[tuple(query)].append(query)
    held = [await transaction.ids(shape.collection, _any_of(each), 1) for each in alike.values()]
    for line, what, query in claims if any(held) else ():
        for record_id in await transaction.ids(shape.collection, query, 1):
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
