"""Single messages of the chat in FILE from many writers into one scope, until the jobs are done.

The servers take turns. A lone writer's time for one message is given too.
"""

import time
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from statistics import median
from typing import Any

import click

from benchmarks.knowledge.servers import finish_jobs, new_scope, server_options, servers
from benchmarks.support.calls import Caller
from benchmarks.support.files import FILE, read_rows
from benchmarks.support.serving import milliseconds
from benchmarks.support.stalls import watch_stalls
from tests.support.client import Api

LONE_MESSAGES = 100


def messages_a_second(api: Api, messages: Sequence[dict[str, Any]], writers: int) -> float:
    scope, waiting = new_scope(), iter(messages)

    def write(_: int) -> None:
        with closing(Caller(api)) as caller:
            for message in waiting:
                caller.remember(scope, message)

    began = time.perf_counter()
    with ThreadPoolExecutor(writers) as pool:
        list(pool.map(write, range(writers)))
    finish_jobs(api, scope)
    seconds = time.perf_counter() - began
    if (stored := api.stats(scope)["memories"]) != len(messages):
        raise click.ClickException(f"{stored} of {len(messages)} messages were stored")
    return len(messages) / seconds


def lone_milliseconds(apis: dict[str, Api], messages: Sequence[dict[str, Any]]) -> dict[str, float]:
    scope, times = new_scope(), defaultdict(list)
    with ExitStack() as stack:
        callers = {name: stack.enter_context(closing(Caller(api))) for name, api in apis.items()}
        for number, message in enumerate(messages):
            for name in sorted(apis, reverse=number % 2 == 1):
                times[name].append(milliseconds(callers[name].remember, scope, message))
    return {name: median(each) for name, each in times.items()}


@click.command(help=__doc__)
@click.argument("file", type=FILE)
@click.option("--messages", "count", default=400, show_default=True, type=click.IntRange(1))
@click.option("--writers", default=32, show_default=True, type=click.IntRange(1))
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
@server_options
def main(
    file: Path, count: int, writers: int, rounds: int, url: str | None, baseline: Path | None
) -> None:
    messages = read_rows(file)[:count]
    rates, stalls = defaultdict(list), defaultdict(list)
    with servers(url, baseline) as apis:
        for api in apis.values():
            messages_a_second(api, messages[:8], writers)  # Waits for the models to load.
        lone = lone_milliseconds(apis, messages[:LONE_MESSAGES])
        for number in range(rounds):
            for name in sorted(apis, reverse=number % 2 == 1):
                with watch_stalls(apis[name].url) as watched:
                    rates[name].append(messages_a_second(apis[name], messages, writers))
                stalls[name].append(watched.longest)
    click.echo(f"{file.name}, {len(messages)} messages from {writers} writers")
    for name, each in rates.items():
        click.echo(
            f"  {name:<9} {median(each):.0f} a second ({min(each):.0f} to {max(each):.0f}),"
            f" longest stall {max(stalls[name]):.0f} ms; alone, {lone[name]:.0f} ms each"
        )
    if baseline:
        click.echo(f"  {'Ratio':<9} {median(rates['Reverie']) / median(rates['Baseline']):.1f}")


if __name__ == "__main__":
    main()
