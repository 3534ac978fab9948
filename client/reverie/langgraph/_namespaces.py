"""Walks the tree of scopes in order, no further than the page that was asked for."""

from collections.abc import Iterator
from functools import partial

from langgraph.store.base import ListNamespacesOp

from reverie._bulk import every
from reverie.client import Client
from reverie.inputs import MemoryFilter

Namespace = tuple[str, ...]


class Namespaces:
    """Iterates in order over the namespaces that hold items and match a listing's conditions."""

    def __init__(
        self, client: Client, root: list[str], items: MemoryFilter, op: ListNamespacesOp
    ) -> None:
        self._client = client
        self._root = root
        self._items = items
        self._max_depth = op.max_depth
        self._paths: dict[str, list[Namespace]] = {"prefix": [], "suffix": []}
        for condition in op.match_conditions or ():
            self._paths[condition.match_type].append(tuple(condition.path))

    def __iter__(self) -> Iterator[Namespace]:
        return self._walk((), has_children=True)

    def _walk(self, namespace: Namespace, *, has_children: bool) -> Iterator[Namespace]:
        found = self._within(namespace, has_children=has_children)
        if len(namespace) != self._max_depth:
            yield from found
        elif next(found, None) is not None:
            yield namespace

    def _within(self, namespace: Namespace, *, has_children: bool) -> Iterator[Namespace]:
        scope = [*self._root, *namespace]
        if self._is_wanted(namespace) and self._has_items(scope):
            yield namespace
        for label, is_parent in self._children(scope, len(namespace)) if has_children else ():
            child = (*namespace, label)
            if all(_agrees(child, prefix) for prefix in self._paths["prefix"]):
                yield from self._walk(child, has_children=is_parent)

    def _children(self, scope: list[str], depth: int) -> list[tuple[str, bool]]:
        """A prefix that names the child spares a listing, which a confined key could not make."""
        for prefix in self._paths["prefix"]:
            if depth < len(prefix) and prefix[depth] != "*":
                return [(prefix[depth], True)]
        children = every(partial(self._client.scopes, scope=scope))
        return sorted((child.path[-1], child.has_children) for child in children)

    def _is_wanted(self, namespace: Namespace) -> bool:
        paths = [*self._paths["prefix"], *self._paths["suffix"]]
        is_long_enough = len(namespace) >= max(map(len, paths), default=1)
        return is_long_enough and all(
            _agrees(namespace[::-1], suffix[::-1]) for suffix in self._paths["suffix"]
        )

    def _has_items(self, scope: list[str]) -> bool:
        return bool(self._client.memories(scope=scope, filter=self._items, first=1).nodes)


def _agrees(namespace: Namespace, pattern: Namespace) -> bool:
    return all(wanted in ("*", label) for label, wanted in zip(namespace, pattern, strict=False))
