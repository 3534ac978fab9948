"""Seconds to import each chat in FILES, until its last job is done. The servers take turns."""

import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

import click

from benchmarks.knowledge.servers import finish_jobs, new_scope, server_options, servers, store
from benchmarks.support.files import FILE, read_rows
from tests.support.client import Api

WARM_UP = [{"role": "user", "text": "I live in Bern, and I work with Ada Byron."}]


def seconds_to_import(api: Api, messages: Sequence[dict[str, Any]]) -> float:
    scope, began = new_scope(), time.perf_counter()
    store(api, scope, messages)
    finish_jobs(api, scope)
    return time.perf_counter() - began


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--rounds", default=3, show_default=True, type=click.IntRange(1))
@server_options
def main(files: list[Path], rounds: int, url: str | None, baseline: Path | None) -> None:
    with servers(url, baseline) as apis:
        for api in apis.values():
            seconds_to_import(api, WARM_UP)  # Waits for the models to load.
        for path in files:
            messages = read_rows(path)
            seconds: dict[str, list[float]] = {name: [] for name in apis}
            for number in range(rounds):
                for name in sorted(apis, reverse=number % 2 == 1):
                    seconds[name].append(seconds_to_import(apis[name], messages))
            click.echo(f"{path.name}, {len(messages)} messages")
            for name, times in seconds.items():
                spread = f"{min(times):.1f} to {max(times):.1f}"
                click.echo(f"  {name:<9} median {median(times):.1f} s ({spread})")
            if baseline:
                ratio = median(seconds["Reverie"]) / median(seconds["Baseline"])
                click.echo(f"  {'Ratio':<9} {ratio:.2f}")


if __name__ == "__main__":
    main()
