"""python -m benchmarks.feed [MEASURE]..."""

import asyncio
import os
import resource
import signal
import tempfile
from pathlib import Path

import click
import uvloop

from benchmarks.feed import delivery, idle, latency, oplog, resume
from benchmarks.feed.harness import open_harness
from server.embedded.supervisor import embedded_mongo

MEASURES = {
    "delivery": delivery.measure,
    "latency": latency.measure,
    "sockets": idle.measure_sockets,
    "queries": idle.measure_queries,
    "resume": resume.measure,
    "oplog": oplog.measure,
}
TIMEOUT_SECONDS = 240


async def run(name: str, uri: str, folder: Path) -> list[str]:
    async with asyncio.timeout(TIMEOUT_SECONDS), open_harness(uri, folder) as harness:
        return await MEASURES[name](harness)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
def main(names: tuple[str, ...]) -> None:
    """Measure the change feed on this machine: the measures named, or all."""
    # As Ctrl-C does, so that the servers are stopped.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    max_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (idle.SOCKETS + 1000, max_files))
    click.echo(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with (
        tempfile.TemporaryDirectory() as folder,
        embedded_mongo(Path(folder) / "mongo", click.echo) as uri,
    ):
        for name in names or MEASURES:
            click.echo("\n".join(uvloop.run(run(name, uri, Path(folder)))))


if __name__ == "__main__":
    main()
