"""A full disk, which is a small tmpfs that only the test's own processes can see."""

import asyncio
import errno
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from pymongo import MongoClient
from pymongo.errors import ConnectionFailure

from engine.core.disk_space import FULL_BYTES
from engine.core.errors import UnusableDatabase
from engine.store.format import FORMAT_VERSION
from engine.store.layout import FORMAT, KEYS, META
from engine.store.store import Store
from server.embedded.folder import DataFolder
from server.embedded.replica_set import connection_uri
from tests.support.checks import eventually, refused, unless_unavailable
from tests.support.server import (
    NO_PARSER,
    REVERIE,
    Server,
    clean_environment,
    forked_reverie,
)

SIZE = 640 * 2**20
NO_MODELS = ["--embedding-model", "/no/model", "--parser-dir", NO_PARSER]
_MOUNT = 'mount -t tmpfs -o size=$1 tmpfs "$2" && echo mounted && read end'


@dataclass
class SmallDisk:
    inside: Path
    """Its path for a command that begins with `enter`."""
    outside: Path
    enter: list[str]

    def fill(self, leaving=0):
        assert shutil.disk_usage(self.outside).total == SIZE
        with (self.outside / "filler").open("ab") as file:
            while (room := shutil.disk_usage(self.outside).free - leaving) > 0:
                # mongod may take some of the room first.
                try:
                    os.posix_fallocate(file.fileno(), file.seek(0, os.SEEK_END), room)
                except OSError as error:
                    if error.errno != errno.ENOSPC:
                        raise

    def free(self):
        (self.outside / "filler").unlink()


@pytest.fixture
def disk(tmp_path):
    """In a user namespace, which needs no root. The mount ends with its last process."""
    unavailable = pytest.fail if os.environ.get("CI") else pytest.skip
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        unavailable("a small disk needs Linux's unshare and nsenter")
    (inside := tmp_path / "disk").mkdir()
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", _MOUNT, "sh", str(SIZE), inside]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if (said := holder.stdout.readline()) != "mounted\n":
            unavailable(f"this user may not mount a tmpfs in a namespace: {said}")
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield SmallDisk(inside, Path(f"/proc/{holder.pid}/root{inside}"), enter)


def attention(api):
    return " ".join(api("{ status { attention } }")["attention"])


def measured_free_bytes(server):
    metrics = server.api.http.get("/metrics").text
    return float(re.search(r"^reverie_disk_free_bytes (.+)", metrics, re.MULTILINE)[1])


def upload(server):
    return server.api.http.post("/import", content=b"x" * 20_000)


def check_an_index_cannot_be_built(uri):
    """MongoDB wants 500 MB for that, as on an upgrade."""
    with MongoClient(uri, w="majority") as client:
        client.older[META].insert_one(FORMAT | {"version": FORMAT_VERSION})
        client.older[KEYS].insert_one({})
    with pytest.raises(UnusableDatabase, match="disk is too full"):
        asyncio.run(Store.open(uri, "older"))


def check_write_is_refused(server, scope):
    with refused("UNAVAILABLE", "disk is full"):
        server.client().remember(scope, "refused", wait=False)


def check_status_says_why(server):
    shown = forked_reverie("status", "--url", server.url).stdout
    assert "disk is full" in shown
    assert "MongoDB is not available" in shown


def test_the_error_and_status_say_so_and_the_server_recovers(disk, start_server, tmp_path, scope):
    flags = ["--data-dir", disk.inside / "data", *NO_MODELS]
    env, command = {"TMPDIR": str(disk.inside)}, [*disk.enter, *REVERIE]
    with closing(Server(flags, tmp_path / "log", env, command)) as embedded:
        embedded.start()
        folder = DataFolder(disk.outside / "data")
        uri = connection_uri(folder.state()["port"], folder.key())
        external = start_server(*NO_MODELS, uri=uri, database="reverie")
        servers = (embedded, external)
        subscriber = embedded.api.follow(scope)
        embedded.api.remember(scope, "before", wait=False)
        assert all("disk is nearly full" in attention(each.api) for each in servers)

        assert upload(embedded).status_code == 400
        check_an_index_cannot_be_built(uri)

        disk.fill(leaving=FULL_BYTES // 2)
        eventually(lambda: measured_free_bytes(external) < FULL_BYTES)
        disk.fill()
        assert (response := upload(embedded)).status_code == 503
        assert "the server's disk is full" in response.text
        # A checkpoint, which it would otherwise come to within a minute.
        with (
            MongoClient(uri, serverSelectionTimeoutMS=3000) as client,
            pytest.raises(ConnectionFailure),
        ):
            client.admin.command("fsync")
        with ThreadPoolExecutor(4) as pool:
            checks = [pool.submit(check_write_is_refused, each, scope) for each in servers]
            checks += [pool.submit(check_status_says_why, each) for each in servers]
        for check in checks:
            check.result()
        assert "is full; it will start again" in embedded.output()

        disk.free()
        after = {"text": "after", "key": "a"}
        eventually(lambda: unless_unavailable(lambda: external.api.remember(scope, after)))
        assert [change["node"]["text"] for change in subscriber.take(2)] == ["before", "after"]
        assert embedded.api.texts(scope) == ["before", "after"]
        assert not any("disk is full" in attention(each.api) for each in servers)
        external.stop()


def test_a_start_on_a_full_disk_says_so(disk):
    disk.fill()
    command = [*disk.enter, *REVERIE, "keys", "list", "--data-dir", disk.inside / "data"]
    result = subprocess.run(command, env=clean_environment(), capture_output=True, text=True)
    assert result.returncode == 1
    assert "is full; free some space" in result.stderr
