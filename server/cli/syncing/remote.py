"""The scope's side of a sync."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from server.cli.api import Api, ApiError, Json
from server.cli.records import FILE_FIELD
from server.cli.syncing.stored import Stored

T = TypeVar("T")

_PAGE = 100
# Few enough for the server to make their vectors before it answers.
_BATCH = 50

_LIST = """
query Synced($scope: [String!]!, $test: MetadataCondition!, $first: Int!, $after: String) {
  memories(scope: $scope, first: $first, after: $after,
           filter: {kinds: [DOCUMENT], metadata: [$test], anyValidity: true}) {
    nodes { key tags metadata }
    pageInfo { hasNextPage endCursor }
  }
}
"""
_WRITE = """
mutation Sync($scope: [String!]!, $memories: [MemoryInput!]!) {
  remember(scope: $scope, memories: $memories) { __typename }
}
"""
_ERASE = """
mutation Unsync($scope: [String!]!, $keys: [String!]!) {
  forgetMemories(scope: $scope, filter: {keys: $keys}) { count }
}
"""


class Remote:
    """A request that passes a limit is halved, for a server's limits may have been lowered."""

    def __init__(self, api: Api, scope: list[str]) -> None:
        self._api = api
        self._scope = scope

    def passages(self, folder: str | None) -> list[Stored]:
        """Those of one folder, or of all."""
        test = {"path": [FILE_FIELD, "folder"], **({"eq": folder} if folder else {"exists": True})}
        found: list[Stored] = []
        first, after = _PAGE, None
        while True:
            try:
                page = self._api.execute(
                    _LIST, scope=self._scope, test=test, first=first, after=after
                )["memories"]
            except ApiError as error:
                if error.code != "LIMIT_EXCEEDED" or first == 1:
                    raise
                first //= 2
                continue
            found += filter(None, map(Stored.of, page["nodes"]))
            if not page["pageInfo"]["hasNextPage"]:
                return found
            after = page["pageInfo"]["endCursor"]

    def write(self, memories: list[Json], progress: Callable[[int, int], None]) -> dict[str, str]:
        """Returns the server's reason, by path, for each file with a passage that it refused."""
        refused = {}
        for start in range(0, len(memories), _BATCH):
            progress(start, len(memories))
            for memory, error in self._send(_WRITE, "memories", memories[start : start + _BATCH]):
                reason = error.message.removeprefix("memories[0].").rstrip(".")
                refused[memory["metadata"][FILE_FIELD]["path"]] = reason
        return refused

    def erase(self, keys: list[str]) -> None:
        for start in range(0, len(keys), _PAGE):
            for _, error in self._send(_ERASE, "keys", keys[start : start + _PAGE]):
                raise error

    def _send(self, document: str, name: str, items: list[T]) -> Iterator[tuple[T, ApiError]]:
        """Yields the items that pass a limit even alone."""
        try:
            self._api.execute(document, scope=self._scope, **{name: items})
        except ApiError as error:
            if error.code != "LIMIT_EXCEEDED":
                raise
            if len(items) == 1:
                yield items[0], error
            else:
                yield from self._send(document, name, items[: len(items) // 2])
                yield from self._send(document, name, items[len(items) // 2 :])
