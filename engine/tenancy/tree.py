"""The tree of scopes."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.core.rights import Rights
from engine.core.scope import Reach, beyond
from engine.records import Document
from engine.store.layout import SCOPES
from engine.store.paging import Page, PageRequest
from engine.store.store import Store


@dataclass(frozen=True)
class ChildScope:
    """A scope one level below another."""

    sort_key: str
    has_children: bool

    @property
    def scope(self) -> str:
        return self.sort_key


class Scopes:
    """Lists the scopes that hold something."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def children(
        self, rights: Rights, scope: Sequence[str], request: PageRequest
    ) -> Page[ChildScope]:
        """The scopes one level down that hold something, themselves or further below."""
        parent = rights.readable(scope, Reach.WITH_DESCENDANTS).scopes[0]
        stages: list[Document] = [
            {"$match": {"scope": {"$gt": parent, "$lt": beyond(parent)}}},
            {"$group": {"_id": child_of(parent), "deepest": {"$max": "$scope"}}},
            *request.stages({}, "_id"),
        ]
        found = await self._store.aggregate(SCOPES, stages)
        return Page.cut([ChildScope(d["_id"], d["deepest"] != d["_id"]) for d in found], request)


def child_of(parent: str) -> Document:
    """An expression for the child of `parent` that a document's scope is in, or `parent` itself."""
    length = len(parent.encode())
    end = {"$add": [{"$indexOfBytes": ["$scope", "/", length]}, 1]}
    return {"$substrBytes": ["$scope", 0, {"$max": [end, length]}]}
