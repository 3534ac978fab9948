"""The dashboard's own queries over HTTP, in each scope that `benchmarks.scale.seed` has filled.

Times are medians, in milliseconds. The servers take turns.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from statistics import median

import click

from benchmarks.knowledge.servers import _serving
from benchmarks.scale.seed import SIZES
from benchmarks.support.calls import Caller
from benchmarks.support.serving import milliseconds
from engine.core import clock
from tests.support.server import PROJECT

PAGES = PROJECT / "server" / "api" / "static" / "dashboard"
FILTERS = {
    "all": {},
    "true now": {"anyValidity": False},
    "a kind": {"kinds": ["MESSAGE"]},
    "a speaker": {"speaker": "Caroline"},
    "a tag": {"tags": ["urgent"]},
    "since 2022": {"since": "2022-01-01"},
}
INTERVAL_DAYS = {"MINUTE": 1 / 1440, "HOUR": 1 / 24, "DAY": 1, "WEEK": 7, "MONTH": 30.44}
MOST_BARS = 62


def documents() -> dict[str, str]:
    """The page's queries by their names, read from its source."""
    folders = ["shell", "parts", "views/activity", "views/memories", "views/mind", "views/timeline"]
    files = [path for folder in folders for path in (PAGES / folder).glob("*.js")]
    source = "\n".join(path.read_text() for path in files)
    constants = {name: text for name, _, text in re.findall(r'const (\w+) = (["`])(.*?)\2', source)}
    found = {name: text for text, name in re.findall(r"`(query (\w+)[^`]*)`", source)}

    def expand(text: str) -> str:
        return re.sub(r"\$\{(\w+_FIELDS)\}", lambda match: expand(constants[match[1]]), text)

    wanted = "Total Children Stats Jobs Matching Memories Extent Counts Sessions Blocks Conflicts"
    return {name: expand(found[name]) for name in wanted.split()}


def reads(call: Caller, scope: str) -> Iterator[tuple[str, Callable[[], object]]]:
    queries = documents()
    ask = partial(call, scope=[scope], reach="WITH_DESCENDANTS")

    def chart() -> object:
        ends = ask(queries["Extent"]).values()
        first, last = (clock.parse_time(end["nodes"][0]["occurredAt"]) for end in ends)
        days = (last - first).total_seconds() / 86_400
        interval = next((n for n, each in INTERVAL_DAYS.items() if days / each < MOST_BARS), "YEAR")
        return ask(queries["Counts"], interval=interval, timeZone="Europe/Oslo")

    yield "Counts of the scope", partial(ask, queries["Stats"])
    yield "Its total in the tree", partial(ask, queries["Total"])
    yield "Its jobs", partial(ask, queries["Jobs"])
    for name, conditions in FILTERS.items():
        selected = {"anyValidity": True, **conditions}
        yield f"Total: {name}", partial(ask, queries["Matching"], filter=selected)
    for order in ("NEWEST_FIRST", "OLDEST_FIRST"):
        page = partial(ask, queries["Memories"], filter={"anyValidity": True}, order=order)
        yield f"Memories, {order.lower().replace('_', ' ')}", page
    yield "Chart", chart
    yield "Sessions", partial(ask, queries["Sessions"])
    after = ask(queries["Sessions"])["page"]["pageInfo"]["endCursor"]
    yield "Sessions, next page", partial(ask, queries["Sessions"], after=after)
    yield "Blocks", partial(ask, queries["Blocks"])
    yield "Conflicts", partial(ask, queries["Conflicts"])


def compare(
    title: str, rows: dict[str, dict[str, Callable[[], object]]], rounds: int
) -> Iterator[str]:
    """`rows` has, for each server, its reads by their names."""
    yield f"\n{title:<28}" + "".join(f"{server:>10}" for server in rows)
    for name in rows["Reverie"]:
        times = [[milliseconds(each[name]) for each in rows.values()] for _ in range(rounds)]
        yield f"  {name:<26}" + "".join(f"{median(t):>10.0f}" for t in zip(*times, strict=True))


@click.command(help=__doc__)
@click.option("--mongo-uri", required=True, help="The MongoDB that has the seeded databases.")
@click.option("--database", required=True)
@click.option(
    "--baseline",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A checkout of another version, to start and measure too.",
)
@click.option("--baseline-database", help="A database that was seeded for that version.")
@click.option("--rounds", default=5, show_default=True, type=click.IntRange(1))
def main(
    mongo_uri: str, database: str, baseline: Path | None, baseline_database: str | None, rounds: int
) -> None:
    versions = {"Reverie": (PROJECT, database)}
    if baseline and baseline_database:
        versions["Baseline"] = (baseline, baseline_database)
    elif baseline or baseline_database:
        raise click.UsageError("Give --baseline and --baseline-database together.")
    with ExitStack() as stack:
        apis = {
            server: stack.enter_context(_serving(checkout, mongo_uri, name))
            for server, (checkout, name) in versions.items()
        }
        callers = {name: stack.enter_context(closing(Caller(api))) for name, api in apis.items()}
        for scope in SIZES:
            seeded = [server for server, api in apis.items() if api.page([scope], first=1)["nodes"]]
            if "Reverie" in seeded:
                rows = {server: dict(reads(callers[server], scope)) for server in seeded}
                for line in compare(f"{scope} memories", rows, rounds):
                    click.echo(line)
        tree = {
            server: {
                name: partial(call, documents()[query], scope=[])
                for name, query in (("Total", "Total"), ("Scopes with totals", "Children"))
            }
            for server, call in callers.items()
        }
        for line in compare("The whole database", tree, rounds):
            click.echo(line)


if __name__ == "__main__":
    main()
