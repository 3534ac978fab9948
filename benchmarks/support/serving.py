"""A real server on a throwaway MongoDB, and a client that adds little to its timings."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from server.embedded.supervisor import embedded_mongo
from tests.support.checks import eventually
from tests.support.server import REVERIE, Server

_RECALL = """
query($scope: [String!]!, $query: String!, $mode: RecallMode!, $filter: MemoryFilter) {
  recall(scope: $scope, query: $query, mode: $mode, filter: $filter) {
    hits { score excerpt memory { id key } }
    report { passages embedded unavailable { reason } }
  }
}"""


@contextmanager
def scratch_mongo(keep: Path | None = None) -> Iterator[str]:
    with (
        TemporaryDirectory() as folder,
        embedded_mongo(keep or Path(folder), lambda _: None) as uri,
    ):
        yield uri


@contextmanager
def serving(
    uri: str,
    database: str,
    *flags: str,
    command: Sequence[str] = REVERIE,
    checkout: Path | None = None,
) -> Iterator[Server]:
    arguments, env = ["--mongo-uri", uri, "--database", database, *flags], None
    if checkout:
        # Without -P, the working directory's code would come before the checkout's.
        command, env = [sys.executable, "-P", "-m", "server"], {"PYTHONPATH": str(checkout)}
    with (
        TemporaryDirectory() as folder,
        closing(Server(arguments, Path(folder) / "log", env, command)) as server,
    ):
        server.start()
        eventually(lambda: re.search("embedding model .* is ready", server.output()), 120)
        yield server


class RecallClient:
    """Sends recalls over one kept-alive connection, and fails if any lane is unavailable."""

    def __init__(self, server: Server) -> None:
        self._connection = HTTPConnection("127.0.0.1", server.port, timeout=900)
        self._used = time.monotonic()

    def __call__(
        self, scope: Sequence[str], query: str, mode: str = "BALANCED", **conditions: object
    ) -> dict[str, Any]:
        if time.monotonic() - self._used > 2:  # The server may have closed it by now.
            self._connection.close()
        variables = {"scope": scope, "query": query, "mode": mode, "filter": conditions or None}
        body = {"query": _RECALL, "variables": variables}
        headers = {"Content-Type": "application/json"}
        self._connection.request("POST", "/graphql", json.dumps(body).encode(), headers)
        answer = json.load(self._connection.getresponse())
        self._used = time.monotonic()
        if answer.get("errors") or answer["data"]["recall"]["report"]["unavailable"]:
            raise RuntimeError(answer)
        return answer["data"]["recall"]


def import_all(server: Server, scope: Sequence[str], messages: Sequence[dict[str, Any]]) -> None:
    """Returns when every job that follows the writes is done."""
    for start in range(0, len(messages), 200):
        server.api.remember(scope, *messages[start : start + 200], wait=False)
    while server.api.stats(scope)["pendingJobs"]:
        time.sleep(0.1)


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - began)
