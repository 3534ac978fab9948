"""The tree of scopes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from engine.core.rights import Rights
from engine.core.scope import Reach, beyond
from engine.erasure import Erased, Erasure, scope_to_forget
from engine.records import Document
from engine.store.layout import SCOPES
from engine.store.paging import ListQuery, Page, PageRequest
from engine.store.store import Store
from engine.tenancy.keys import Keys


@dataclass(frozen=True)
class ChildScope:
    """A scope one level below another."""

    sort_key: str
    has_children: bool

    @property
    def scope(self) -> str:
        return self.sort_key


class Scopes:
    """Lists the scopes that hold something, and forgets one with its keys."""

    def __init__(self, store: Store, erasure: Erasure, keys: Keys) -> None:
        self._store = store
        self._erasure = erasure
        self._keys = keys

    async def forget(self, rights: Rights, scope: Sequence[str], *, revoke_keys: bool) -> Erased:
        target = scope_to_forget(rights, scope)
        if not revoke_keys:
            return await self._erasure.forget_scope(rights, scope)
        revoke = partial(self._keys.revoke_within, rights, target)
        # The caller keeps its key until the erasure is sure to finish, so that it can try again.
        await revoke(own_too=False)
        return await self._erasure.forget_scope(rights, scope, partial(revoke, own_too=True))

    async def children(
        self, rights: Rights, scope: Sequence[str], request: PageRequest
    ) -> Page[ChildScope]:
        """The scopes one level down that hold something, themselves or further below."""
        parent = rights.readable(scope, Reach.WITH_DESCENDANTS).scopes[0]
        children = ListQuery(
            SCOPES,
            {"scope": {"$gt": parent, "$lt": beyond(parent)}},
            [{"$group": {"_id": child_of(parent), "deepest": {"$max": "$scope"}}}],
        )
        found = await self._store.aggregate(SCOPES, children.page(request, "_id"))
        items = [ChildScope(each["_id"], each["deepest"] != each["_id"]) for each in found]
        return Page.cut(items, request, children)


def child_of(parent: str) -> Document:
    """An expression for the child of `parent` that a document's scope is in, or `parent` itself."""
    length = len(parent.encode())
    end = {"$add": [{"$indexOfBytes": ["$scope", "/", length]}, 1]}
    return {"$substrBytes": ["$scope", 0, {"$max": [end, length]}]}
