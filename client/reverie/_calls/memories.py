"""Writing, reading and erasing memories."""

from collections.abc import Iterable
from typing import Unpack

from reverie._calls.call import PAGED, SCOPE, SPAN, Call, Operation, new_idempotency_key
from reverie._calls.shapes import COUNT, inside, many, maybe, one, page
from reverie._conversion import camel_keys, listed
from reverie.inputs import (
    BlockEdit,
    MemoryFields,
    MemoryFilter,
    MemoryInput,
    MemoryPatch,
    Order,
    Reach,
    Scope,
)
from reverie.models import Memory, Page, Record

REMEMBER = Operation(
    "mutation",
    "remember",
    inside("memories", many(Memory)),
    **SCOPE,
    memories="[MemoryInput!]!",
    wait="Boolean",
    idempotencyKey="String",
)
REVISE = Operation(
    "mutation", "revise", one(Memory), id="ID!", patch="MemoryPatch!", ifRevision="Int"
)
EDIT_BLOCK = Operation(
    "mutation",
    "editBlock",
    one(Memory),
    **SCOPE,
    name="String!",
    text="String!",
    edit="BlockEdit",
    ifRevision="Int",
)
FORGET = Operation("mutation", "forget", COUNT, ids="[ID!]!")
FORGET_MEMORIES = Operation("mutation", "forgetMemories", COUNT, **SPAN, filter="MemoryFilter!")
NODE = Operation("query", "node", maybe(Record), id="ID!")
MEMORIES = Operation(
    "query", "memories", page(Memory), **SPAN, **PAGED, filter="MemoryFilter", order="Order"
)


def remember(
    text: str,
    *,
    scope: Scope,
    wait: bool = True,
    idempotency_key: str | None = None,
    **fields: Unpack[MemoryFields],
) -> Call[Memory]:
    """Store one memory. With `wait`, its vector and entities are made before this returns."""
    memory: MemoryInput = {"text": text, **fields}
    call = remember_many([memory], scope=scope, wait=wait, idempotency_key=idempotency_key)
    return Call(
        call.document, call.variables, lambda data: call.read(data)[0], may_ask_for_less=True
    )


def remember_many(
    memories: Iterable[str | MemoryInput],
    *,
    scope: Scope,
    wait: bool = True,
    idempotency_key: str | None = None,
) -> Call[list[Memory]]:
    """Store up to 500 memories, all or none."""
    return REMEMBER(
        scope=scope,
        memories=[{"text": m} if isinstance(m, str) else camel_keys(m) for m in listed(memories)],
        wait=wait,
        idempotency_key=idempotency_key or new_idempotency_key(),
        repeatable=True,
    )


def revise(
    id: str, *, if_revision: int | None = None, **patch: Unpack[MemoryPatch]
) -> Call[Memory]:
    """Change a memory, keeping the earlier revision in its history."""
    # A repeat would conflict with the revision that its first try made.
    repeatable = if_revision is None
    return REVISE(id=id, patch=camel_keys(patch), if_revision=if_revision, repeatable=repeatable)


def edit_block(
    name: str,
    text: str,
    *,
    scope: Scope,
    edit: BlockEdit = "REPLACE",
    if_revision: int | None = None,
) -> Call[Memory]:
    """Write a named, pinned block, which `context` always shows."""
    return EDIT_BLOCK(
        scope=scope,
        name=name,
        text=text,
        edit=edit,
        if_revision=if_revision,
        repeatable=edit == "REPLACE" and if_revision is None,
    )


def forget(*ids: str) -> Call[int]:
    """Erase records of any type, with what was derived from them. Returns how many existed."""
    return FORGET(ids=ids, repeatable=True)


def forget_memories(*, scope: Scope, filter: MemoryFilter, reach: Reach = "EXACT") -> Call[int]:
    """Erase the memories that match. A filter with no condition, or with a None, is refused."""
    return FORGET_MEMORIES(scope=scope, filter=camel_keys(filter), reach=reach, repeatable=True)


def get(id: str) -> Call[Record | None]:
    """A record of any type, or None if there is none that the key may read."""
    return NODE(id=id)


def memories(
    *,
    scope: Scope,
    reach: Reach = "EXACT",
    filter: MemoryFilter | None = None,
    order: Order = "NEWEST_FIRST",
    first: int = 20,
    after: str | None = None,
    last: int | None = None,
    before: str | None = None,
    total_count: bool = False,
) -> Call[Page[Memory]]:
    """A page of memories, by when they occurred."""
    return MEMORIES(
        scope=scope,
        reach=reach,
        filter=camel_keys(filter or {}),
        order=order,
        first=first,
        after=after,
        last=last,
        before=before,
        total_count=total_count,
    )
