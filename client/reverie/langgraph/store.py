from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any, Self

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
    validate_op_namespace,
)

from reverie._bulk import PAGE, cut_query, cut_text, every, forget_keys, remember_all
from reverie._conversion import listed
from reverie._deadline import client_options, deadline, on_thread
from reverie.client import Client
from reverie.inputs import MemoryFilter, MemoryInput, RecallMode, Scope
from reverie.langgraph._filters import conditions, matches
from reverie.langgraph._namespaces import Namespace, Namespaces
from reverie.models import Memory

ITEM = "langgraph"
SEARCHABLE = "langgraph:searchable"
_TEXT_FIELDS = ("text", "content", "memory", "data")


class ReverieStore(BaseStore):
    """Keeps each item as a memory in the scope `[*scope, *namespace]`, with its value as metadata.

    `fields` are the paths that a search reads where `put` names none; by default, all of a value.
    `timeout` is the most seconds that one call takes, with all its requests and retries.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        key: str | None = None,
        scope: Scope = (),
        fields: Sequence[str] | None = None,
        mode: RecallMode = "BALANCED",
        timeout: float | None = None,
    ) -> None:
        self._client = Client(url, key=key, **client_options(timeout))
        self._timeout = timeout
        self._root: list[str] = listed(scope)
        self._fields = fields
        self._mode = mode

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads do not see the batch's writes."""
        with deadline(self._timeout):
            return self._batch(ops)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        """On a thread, so that one store serves any event loop."""
        with deadline(self._timeout):
            return await on_thread(self.batch, list(ops))

    def _batch(self, ops: Iterable[Op]) -> list[Result]:
        results: list[Result] = []
        puts: defaultdict[Namespace, dict[str, PutOp]] = defaultdict(dict)
        for op in ops:
            validate_op_namespace(op)
            if isinstance(op, PutOp):
                puts[tuple(op.namespace)][op.key] = op
                results.append(None)
            else:
                results.append(self._read(op))
        for namespace, by_key in puts.items():
            scope = [*self._root, *namespace]
            kept = [self._memory(op, op.value) for op in by_key.values() if op.value is not None]
            remember_all(self._client, scope, kept)
            deleted = [key for key, op in by_key.items() if op.value is None]
            forget_keys(self._client, scope, deleted, tags=[ITEM])
        return results

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            wanted: MemoryFilter = {"keys": [op.key], "tags": [ITEM]}
            page = self._client.memories(scope=[*self._root, *op.namespace], filter=wanted, first=1)
            return Item(**self._item(page.nodes[0])) if page.nodes else None
        if isinstance(op, SearchOp):
            return list(islice(self._search(op), op.offset, op.offset + op.limit))
        namespaces = Namespaces(self._client, self._root, {"tags": [ITEM]}, op)
        return list(islice(namespaces, op.offset, op.offset + op.limit))

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        """The items that recall ranks, and then the others, oldest first and with no score."""
        scope, wanted = [*self._root, *op.namespace_prefix], op.filter or {}
        narrowed: MemoryFilter = {"tags": [ITEM]}
        if metadata := list(conditions(wanted)):
            narrowed["metadata"] = metadata
        enough = PAGE if wanted else min(op.offset + op.limit, PAGE)
        ranked: set[str] = set()
        if query := cut_query(op.query or ""):
            for hit in self._client.recall(
                query,
                scope=scope,
                reach="WITH_DESCENDANTS",
                filter=narrowed | {"tags": [SEARCHABLE]},
                mode=self._mode,
                first=enough,
            ):
                ranked.add(hit.memory.id)
                if matches(hit.memory.metadata, wanted):
                    yield SearchItem(**self._item(hit.memory), score=hit.relevance)
        fetch = partial(
            self._client.memories,
            scope=scope,
            reach="WITH_DESCENDANTS",
            filter=narrowed,
            order="OLDEST_FIRST",
        )
        for memory in every(fetch, enough):
            if memory.id not in ranked and matches(memory.metadata, wanted):
                yield SearchItem(**self._item(memory))

    def _item(self, memory: Memory) -> dict[str, Any]:
        return {
            "namespace": tuple(memory.scope[len(self._root) :]),
            "key": memory.key,
            "value": memory.metadata,
            "created_at": memory.created_at,
            "updated_at": memory.updated_at,
        }

    def _memory(self, op: PutOp, value: Mapping[str, Any]) -> MemoryInput:
        paths = self._fields if op.index is None else op.index or ()
        lines = _lines(value) if paths is None else _at_paths(dict(value), listed(paths))
        text = cut_text("\n".join(lines))
        return {
            "text": text or op.key,
            # Consolidation would fold facts that are alike, and an item must stay as it was put.
            "kind": "DOCUMENT",
            "key": op.key,
            "tags": [ITEM, SEARCHABLE] if text else [ITEM],
            "metadata": value,
        }


def _at_paths(value: dict[str, Any], paths: Iterable[str]) -> Iterator[str]:
    for path in paths:
        yield from _lines(value) if path == "$" else get_text_at_path(value, path)


def _lines(value: Any, label: str = "") -> Iterator[str]:
    """A field's name is part of what it says: `diet: vegan`."""
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _lines(each, label if key in _TEXT_FIELDS else f"{key}: ")
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _lines(each, label)
    elif value not in (None, ""):
        yield f"{label}{value}"
