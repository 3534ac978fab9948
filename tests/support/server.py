"""A real `reverie serve` process."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.checks import eventually
from tests.support.client import Api
from tests.support.forked import Forked

PROJECT = Path(__file__).parents[2]
NO_PARSER = "/no/parser"
"""A server with this `--parser-dir` links nothing, so that old data stays as it is."""
REVERIE = [sys.executable, "-m", "server"]


def clean_environment(**variables):
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith("REVERIE_")
    }
    return inherited | {"PYTHONPATH": f"{PROJECT}{os.pathsep}{PROJECT / 'client'}"} | variables


class Server:
    def __init__(self, flags, log, env=None, command=REVERIE):
        self.flags = [str(flag) for flag in flags]
        self.log = log
        self.port = 0
        self._command = command
        self._env = clean_environment(**(env or {}))
        self._clients = []

    def start(self):
        """Start, on the same port if it has run before, and wait until it is ready."""
        self.log.write_text("")
        self.process = self._launch(["serve", "--port", str(self.port), *self.flags])
        self.url = eventually(self._announced_url, 180)
        self.port = int(self.url.rpartition(":")[2])
        self.api = self.client(self._env.get("REVERIE_ADMIN_KEY"))
        return self

    def client(self, key=None):
        self._clients.append(Api(self.url, key))
        return self._clients[-1]

    def output(self):
        return self.log.read_text()

    def stop(self, signal_number=signal.SIGTERM):
        if self.process.poll() is None:
            self.process.send_signal(signal_number)
            self.process.send_signal(signal.SIGCONT)
        try:
            return self.process.wait(40)
        finally:
            self.process.kill()

    def kill(self):
        self.stop(signal.SIGKILL)

    def close(self):
        try:
            self.stop()
        finally:
            for client in self._clients:
                client.close()

    def _launch(self, arguments):
        with self.log.open("a") as output:
            return subprocess.Popen(
                [*self._command, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=self._env,
            )

    def _announced_url(self):
        assert self.process.poll() is None, self.output()
        found = re.search(r"Reverie is ready at ([^\s\"]+)[\n\"]", self.output())
        return found and found[1]


class ForkedServer(Server):
    def _launch(self, arguments):
        # The hub's client reads its variables on import, which a fork has behind it.
        if any(v != os.environ.get(k) for k, v in self._env.items() if k.startswith("HF_")):
            return super()._launch(arguments)
        return Forked(arguments, self._env, self.log, self.log)


def reverie(*arguments, **variables):
    """Run a command to its end."""
    return subprocess.run(
        [*REVERIE, *map(str, arguments)],
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
        timeout=90,
    )


def forked_reverie(*arguments, **variables):
    """Like `reverie`, but seconds sooner, for tests that are not about imports or the exit."""
    arguments = [*map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        process = Forked(arguments, clean_environment(**variables), stdout, stderr)
        try:
            status = process.wait(90)
        finally:
            process.kill()
        return subprocess.CompletedProcess(
            arguments, status, stdout.read_text(), stderr.read_text()
        )
