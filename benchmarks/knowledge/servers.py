"""The servers that a run compares: this checkout's or a running one, and a baseline."""

import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.support.serving import scratch_mongo
from tests.support.client import Api
from tests.support.server import PROJECT, Server

_BATCH = 200
_STALL_SECONDS = 600


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    url = click.option("--url", help="A running server to use, instead of starting one.")
    baseline = click.option(
        "--baseline",
        type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
        help="A checkout of another version, to start and measure too.",
    )
    return url(baseline(command))


@contextmanager
def servers(url: str | None, baseline: Path | None) -> Iterator[dict[str, Api]]:
    """A client for each server, by its column's heading."""
    if baseline and not (baseline / "server" / "__main__.py").is_file():
        raise click.ClickException(f"{baseline} is not a checkout of Reverie")
    with ExitStack() as stack:
        uri = stack.enter_context(scratch_mongo()) if baseline or not url else ""
        apis = {}
        if baseline:
            apis["Baseline"] = stack.enter_context(_serving(baseline, uri, "baseline"))
        if url:
            apis["Reverie"] = stack.enter_context(closing(Api(url, os.getenv("REVERIE_KEY"))))
        else:
            apis["Reverie"] = stack.enter_context(_serving(PROJECT, uri, "knowledge"))
        yield apis


@contextmanager
def _serving(checkout: Path, uri: str, database: str) -> Iterator[Api]:
    flags = ["--mongo-uri", uri, "--database", database]
    env = {"PYTHONPATH": str(checkout)}
    # Without -P, the working directory's code would come before the checkout's.
    command = [sys.executable, "-P", "-m", "server"]
    with (
        TemporaryDirectory() as folder,
        closing(Server(flags, Path(folder) / "log", env, command)) as server,
    ):
        yield server.start().api


def has_field(api: Api, type_name: str, field: str) -> bool:
    found = api("query($name: String!) { __type(name: $name) { fields { name } } }", name=type_name)
    return {"name": field} in found["fields"]


def new_scope() -> list[str]:
    return [f"knowledge-{secrets.token_hex(4)}"]


def store(api: Api, scope: Sequence[str], memories: Sequence[dict[str, Any]]) -> list[str]:
    """The memories' ids. Their jobs may still be pending."""
    return [
        memory["id"]
        for start in range(0, len(memories), _BATCH)
        for memory in api.remember(scope, *memories[start : start + _BATCH], wait=False)
    ]


def finish_jobs(api: Api, scope: Sequence[str]) -> None:
    """Returns when the scope and those below it have no job left."""

    def pending() -> int:
        stats = api.stats(scope, "pendingJobs failedJobs", "WITH_DESCENDANTS")
        if stats["failedJobs"]:
            raise click.ClickException(f"{stats['failedJobs']} jobs failed in {scope}")
        return stats["pendingJobs"]

    before, changed = 0, time.monotonic()
    while count := pending():
        if count != before:
            before, changed = count, time.monotonic()
        elif time.monotonic() - changed > _STALL_SECONDS:
            raise click.ClickException(f"{count} jobs are not progressing in {scope}")
        time.sleep(0.1)
