"""How much a busy tenant slows a quiet one, which writes and recalls the chat in QUIET.

The busy tenant imports the chat in BUSY into several scopes at once, or writes it message by
message while it holds live recalls. Each figure is compared with the idle server's, just before.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import fmean, median
from typing import Any

import click

from benchmarks.knowledge.servers import finish_jobs, new_scope, server_options, servers, store
from benchmarks.support.calls import Caller
from benchmarks.support.files import FILE, read_rows
from benchmarks.support.serving import milliseconds
from benchmarks.support.stalls import watch_stalls
from tests.support.client import Api

Messages = Sequence[dict[str, Any]]

STORED_FIRST = 100
IMPORT_BATCH = 100
"""As `reverie import` sends them."""
PAUSE_SECONDS = 0.05
_QUERY = "($scope: [String!]!, $query: String!)"
_HITS = "(scope: $scope, query: $query) { hits { score memory { id text } } }"


class QuietTenant:
    """Writes a message and asks a new question by turns."""

    def __init__(self, api: Api, messages: Messages) -> None:
        self._api, self._scope = api, new_scope()
        self._messages = cycle(_without_keys(messages[STORED_FIRST:] or messages))
        self._numbers = count()
        store(api, self._scope, messages[:STORED_FIRST])
        finish_jobs(api, self._scope)
        self.measure(0.5)

    def measure(self, seconds: float) -> dict[str, list[float]]:
        times: dict[str, list[float]] = {"remember": [], "recall": []}
        until = time.monotonic() + seconds
        with closing(Caller(self._api)) as caller:
            recall = partial(caller, f"query{_QUERY} {{ recall{_HITS} }}", scope=self._scope)
            while time.monotonic() < until:
                message = next(self._messages)
                times["remember"].append(milliseconds(caller.remember, self._scope, message))
                time.sleep(PAUSE_SECONDS)
                query = f"{_question(message)} {next(self._numbers)}"
                times["recall"].append(milliseconds(partial(recall, query=query)))
                time.sleep(PAUSE_SECONDS)
        return times


@contextmanager
def writing(
    api: Api, scopes: Sequence[list[str]], messages: Messages, batch: int
) -> Iterator[list[int]]:
    """A writer for each scope, which waits for its jobs. Gives the size of each call that ends."""
    stop, written = threading.Event(), []

    def write(scope: list[str]) -> None:
        endless = cycle(_without_keys(messages))
        with closing(Caller(api)) as caller:
            while not stop.is_set():
                caller.remember(scope, *islice(endless, batch))
                written.append(batch)

    with ThreadPoolExecutor(len(scopes)) as pool:
        writers = pool.map(write, scopes)
        try:
            yield written
        finally:
            stop.set()
        list(writers)


@contextmanager
def importing(api: Api, messages: Messages, imports: int) -> Iterator[list[int]]:
    tenant = new_scope()
    scopes = [[*tenant, str(number)] for number in range(imports)]
    with writing(api, scopes, messages, IMPORT_BATCH) as written:
        yield written
    finish_jobs(api, tenant)


@contextmanager
def following(api: Api, messages: Messages, subscriptions: int) -> Iterator[list[int]]:
    scope = new_scope()
    store(api, scope, messages[:STORED_FIRST])
    finish_jobs(api, scope)
    with ExitStack() as stack:
        subscriber = stack.enter_context(closing(Api(api.url, api.key)))
        document = f"subscription{_QUERY} {{ liveRecall{_HITS} }}"
        for number, message in enumerate(islice(cycle(messages), subscriptions)):
            query = f"{_question(message)} {number}"
            subscriber.subscribe(document, scope=scope, query=query).next()
        yield stack.enter_context(writing(api, [scope], messages[STORED_FIRST:] or messages, 1))


def report(
    name: str, api: Api, quiet: QuietTenant, load: Callable[[], Any], seconds: float
) -> None:
    idle = quiet.measure(seconds / 3)
    with load() as written, watch_stalls(api.url) as stalls:
        busy = quiet.measure(seconds)
    click.echo(
        f"  {name:<9} longest stall {stalls.longest:.0f} ms;"
        f" the busy tenant wrote {sum(written)} messages"
    )
    for call, times in busy.items():
        figures = [
            f"{label} {of(idle[call]):.0f} to {of(times):.0f} ms"
            f" ({of(times) / of(idle[call]):.1f} times)"
            for label, of in (("median", median), ("mean", fmean))
        ]
        click.echo(
            f"    {call:<9} {', '.join(figures)}, slowest of {len(times)} {max(times):.0f} ms"
        )


def _question(message: dict[str, Any]) -> str:
    return " ".join(message["text"].split()[:10])


def _without_keys(messages: Messages) -> Messages:
    """So that each is stored anew when the chat is written again."""
    return [{name: value for name, value in each.items() if name != "key"} for each in messages]


@click.command(help=__doc__)
@click.argument("quiet", type=FILE)
@click.argument("busy", type=FILE)
@click.option("--imports", default=4, show_default=True, type=click.IntRange(0))
@click.option("--live-recalls", default=300, show_default=True, type=click.IntRange(0))
@click.option("--seconds", default=12.0, show_default=True, type=click.FloatRange(1))
@server_options
def main(
    quiet: Path,
    busy: Path,
    imports: int,
    live_recalls: int,
    seconds: float,
    url: str | None,
    baseline: Path | None,
) -> None:
    messages = read_rows(busy)
    with servers(url, baseline) as apis:
        tenants = {name: QuietTenant(api, read_rows(quiet)) for name, api in apis.items()}
        for title, load, size in (
            ("imports", importing, imports),
            ("live recalls", following, live_recalls),
        ):
            if size:
                click.echo(f"{size} {title} in another tenant")
                for name, api in apis.items():
                    report(name, api, tenants[name], partial(load, api, messages, size), seconds)


if __name__ == "__main__":
    main()
