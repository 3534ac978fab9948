"""The longest stall of a server's event loop, as the slowest answer of /healthz."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from multiprocessing.connection import Connection
from urllib.parse import urlsplit

POLL_SECONDS = 0.01


@dataclass
class Stalls:
    """How long each answer took. It is filled in when the `with` block ends."""

    milliseconds: list[float] = field(default_factory=list)

    @property
    def longest(self) -> float:
        return max(self.milliseconds)


@contextmanager
def watch_stalls(url: str) -> Iterator[Stalls]:
    """Polls from another process, so that the benchmark's own threads add nothing."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    poller = context.Process(target=_poll, args=(url, theirs), daemon=True)
    poller.start()
    theirs.close()
    stalls = Stalls()
    try:
        ours.recv()
        yield stalls
        ours.send("stop")
        stalls.milliseconds = ours.recv()
    finally:
        poller.kill()
        poller.join()
        ours.close()


def _poll(url: str, parent: Connection) -> None:
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=600)) as connection:
        _ask(connection)
        parent.send("connected")
        milliseconds = [_ask(connection)]
        while not parent.poll(POLL_SECONDS):
            milliseconds.append(_ask(connection))
    parent.send(milliseconds)


def _ask(connection: HTTPConnection) -> float:
    began = time.perf_counter()
    connection.request("GET", "/healthz")
    connection.getresponse().read()
    return 1000 * (time.perf_counter() - began)
