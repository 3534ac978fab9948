"""What large requests and answers cost the server, and how long they keep others waiting."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import click
import psutil

from benchmarks.knowledge.servers import finish_jobs, new_scope, servers, store
from tests.support import documents
from tests.support.client import MEMORY_FIELDS, Api
from tests.support.documents import numbered, page

MB = 2**20
_EVENTS = """mutation($s: [String!]!, $e: [SessionEventInput!]) {
  appendEvents(scope: $s, session: "log", events: $e) { revision } }"""
_REMEMBER = """mutation($s: [String!]!, $m: [MemoryInput!]!) {
  remember(scope: $s, memories: $m, wait: false) { memories { id } } }"""


class Case(NamedTuple):
    name: str
    document: str
    variables: dict[str, Any] | None = None


def _cases(api: Api) -> Iterator[Case]:
    [small], [large], [written] = new_scope(), new_scope(), new_scope()
    sources = store(api, [small], [{"text": f"Source {n}"} for n in range(100)])
    store(api, [small], [{"text": f"Summary {n}", "sourceIds": sources} for n in range(100)])
    finish_jobs(api, [small])
    # Events, unlike memories, leave no jobs to run during the measurements.
    for n in range(100):
        api(_EVENTS, s=[large], e=[{"data": f"{n} ".ljust(MB, "x")}])

    def events(first: int, fields: str) -> str:
        return (
            f'{{ sessionLog(scope: "{large}", session: "log")'
            f" {{ events(first: {first}) {{ nodes {{ {fields} }} }} }} }}"
        )

    yield Case("One field 4,000 times", page(small, "text " * 4000))
    yield Case("One field 19,000 times", page(small, "text " * 19_000))
    yield Case("A nested field 4,000 times", "{" + "status { version } " * 4000 + "}")
    yield Case(
        "The same, with a conflict", "{" + "status { version } " * 4000 + "status: __typename }"
    )
    yield Case("The same, each spelled differently", "{" + documents.distinct_repeats(4000) + "}")
    yield Case("2,400 directives", page(small, "id @include(if: true) " * 2400))
    yield Case("150 overlapping fragments", documents.overlapping_fragments(small, 150))
    yield Case("Errors after a million lines", "\n" * 10**6 + "{" + numbered("a#", 12) + "}")
    yield Case("A variable used 500 times", *documents.reused_variable(500))
    yield Case("Introspection", documents.introspections(1))
    yield Case("Introspection under 50 aliases", documents.introspections(50))
    yield Case("8 values of 1 MB under 100 aliases", events(8, numbered("a#: data", 100)))
    yield Case("A page of 100 values of 1 MB", events(100, "data"))
    yield Case("10,000 nested memories", page(small, f"sources(first: 100) {{ {MEMORY_FIELDS} }}"))
    yield Case("500 memories inline", documents.inline_memories(written, 500))
    notes = [{"text": f"Note {n}", "tags": [f"t{i}" for i in range(100)]} for n in range(500)]
    yield Case("500 memories with 100 tags", _REMEMBER, {"s": new_scope(), "m": notes})


def _send(api: Api, body: str) -> str:
    headers = {"Content-Type": "application/json"}
    with api.http.stream("POST", "/graphql", content=body, headers=headers) as response:
        chunks = response.iter_raw()
        head = next(chunks)
        size = len(head) + sum(map(len, chunks))
    if b'"errors"' in head:
        return head.partition(b'"code":"')[2].partition(b'"')[0].decode()
    return f"{size / MB:.1f} MB"


def _measure(api: Api, case: Case) -> str:
    """The outcome, the server's CPU time, and the slowest health check meanwhile."""
    port = api.http.base_url.port
    [server] = [
        child
        for child in psutil.Process().children(recursive=True)
        if any(each.laddr.port == port for each in child.net_connections("tcp"))
    ]
    body = json.dumps({"query": case.document, "variables": case.variables})
    before, longest = sum(server.cpu_times()[:2]), 0.0
    with ThreadPoolExecutor(1) as thread, closing(Api(api.url)) as other:
        sending = thread.submit(_send, api, body)
        while not sending.done():
            started = time.perf_counter()
            other.http.get("/healthz")
            longest = max(longest, time.perf_counter() - started)
            time.sleep(0.01)
    seconds = sum(server.cpu_times()[:2]) - before
    return f"{sending.result()}, {seconds:.2f} CPU s, others wait {longest * 1000:.0f} ms"


@click.command(help=__doc__)
@click.option(
    "--baseline",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A checkout of another version, to start and measure too.",
)
def main(baseline: Path | None) -> None:
    with servers(None, baseline) as apis:
        click.echo(f"| Request | {' | '.join(apis)} |\n{'|---' * (len(apis) + 1)}|")
        for cases in zip(*map(_cases, apis.values()), strict=True):
            cells = map(_measure, apis.values(), cases)
            click.echo(f"| {cases[0].name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
