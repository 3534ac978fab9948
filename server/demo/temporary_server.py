"""A `reverie serve` on a temporary folder, which shares nothing with the user's own."""

import os
import re
import subprocess
import sys
from collections.abc import Generator
from contextlib import contextmanager
from dataclasses import dataclass

from server.core.errors import CommandError

_READY = re.compile(r"Reverie is ready at (\S+)")


@dataclass(frozen=True)
class TemporaryServer:
    """The demo's server process, and the URL that it announced."""

    url: str
    process: subprocess.Popen[str]


@contextmanager
def temporary_server(module: str, port: int) -> Generator[TemporaryServer]:
    """Runs `python -m MODULE PORT`, which must serve until its standard input closes."""
    process = subprocess.Popen(
        # -P keeps a `server` package in the working directory from being run instead.
        [sys.executable, "-P", "-m", module, str(port)],
        env={name: value for name, value in os.environ.items() if _is_passed_on(name)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        errors="replace",
        # Ctrl-C then reaches only this process, which stops the server cleanly.
        start_new_session=True,
    )
    try:
        yield TemporaryServer(_announced_url(process), process)
    finally:
        process.communicate()


def _is_passed_on(variable: str) -> bool:
    """Keep only the user's embedding settings, which a machine with no network needs."""
    return not variable.startswith("REVERIE_") or variable.startswith("REVERIE_EMBEDDING_")


def _announced_url(process: subprocess.Popen[str]) -> str:
    for line in process.stdout or ():
        if found := _READY.match(line):
            return found[1]
    raise CommandError("The demo's server did not start.")
