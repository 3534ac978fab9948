"""Writing many small scopes, until their jobs are done, against one `forgetScope` of them all."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import click
import psutil

from benchmarks.knowledge.servers import finish_jobs, new_scope, server_options, servers
from benchmarks.support.stalls import watch_stalls
from tests.support.client import Api

WRITERS = 4


def write(api: Api, top: list[str], scopes: int, memories: int) -> None:
    def write_one(number: int) -> None:
        messages = (
            {"text": f"I met Ada Byron in Bern {n} times.", "speaker": "Ana", "session": "s"}
            for n in range(memories)
        )
        api.remember([*top, str(number)], *messages)

    with ThreadPoolExecutor(WRITERS) as pool:
        list(pool.map(write_one, range(scopes)))
    finish_jobs(api, top)


def forget(api: Api, top: list[str], expected: int) -> None:
    if (count := api.forget_scope(top)) != expected:
        raise click.ClickException(f"forgetScope counted {count} memories, not {expected}")


def cpu_seconds() -> float:
    """Of the servers and the mongod that this run started."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def measure(api: Api, label: str, work: Callable[[], None], scopes: int) -> float:
    with watch_stalls(api.url) as stalls:
        cpu, began = cpu_seconds(), time.perf_counter()
        work()
        seconds, cpu = time.perf_counter() - began, cpu_seconds() - cpu
    click.echo(
        f"  {label:<11}{seconds:6.2f} s, {1000 * cpu / scopes:6.1f} CPU ms a scope, "
        f"longest stall {stalls.longest:.0f} ms"
    )
    return seconds


@click.command(help=__doc__)
@click.option("--scopes", default=80, show_default=True, type=click.IntRange(1))
@click.option("--memories", default=2, show_default=True, type=click.IntRange(1, 500))
@server_options
def main(scopes: int, memories: int, url: str | None, baseline: Path | None) -> None:
    with servers(url, baseline) as apis:
        for api in apis.values():
            write(api, warm_up := new_scope(), 1, 1)  # Waits for the models to load.
            forget(api, warm_up, 1)
        for name, api in apis.items():
            click.echo(f"{name}, {scopes} scopes of {memories} memories")
            top = new_scope()
            writing = measure(api, "Writing", partial(write, api, top, scopes, memories), scopes)
            erasing = measure(
                api, "Forgetting", partial(forget, api, top, scopes * memories), scopes
            )
            click.echo(f"  {'Ratio':<11}{erasing / writing:6.2f}")


if __name__ == "__main__":
    main()
