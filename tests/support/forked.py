"""Runs `reverie` as a fork of a process that has already imported the server.

Imports are most of a server's start, and the tests start over a hundred. Forks share one hash seed
and skip the interpreter's own exit, so tests of starting and ending use whole processes.
"""

import multiprocessing
import os
import subprocess
from contextlib import suppress

from server.cli.main import main

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["server.cli.serve", __name__])


class Forked:
    """The part of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, environment, log):
        self._process = _FORKS.Process(target=_run, args=[arguments, environment, log])
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("reverie", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self._process.kill()


def _run(arguments, environment, log):
    os.environ.clear()
    os.environ.update(environment)
    with log.open("a") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    main(arguments, "reverie")
