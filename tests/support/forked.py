"""Runs `reverie` as a fork of a process that has already imported the server.

Imports are most of a server's start, and the tests start over a hundred. Forks share one hash seed
and skip the interpreter's own exit, so tests of starting and ending use whole processes.
"""

import multiprocessing
import os
import subprocess
from contextlib import suppress

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded", __name__])


class Forked:
    """The part of `subprocess.Popen` that the tests use."""

    def __init__(self, arguments, environment, stdout, stderr):
        self._process = _FORKS.Process(target=_run, args=[arguments, environment, stdout, stderr])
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


def _run(arguments, environment, stdout, stderr):
    from tests.support.preloaded import main

    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in ((1, stdout), (2, stderr)):
        with path.open("a") as output:
            os.dup2(output.fileno(), descriptor)
    main(arguments, "reverie")
