import sys

import pytest

from tests.support.cluster import ReplicaSet, running
from tests.support.server import Server


@pytest.fixture(scope="module")
def fragile(tmp_path_factory):
    """A MongoDB that tests may kill, with the smallest oplog there is."""
    # The oplog is cut only after a checkpoint, and those are a minute apart by default.
    options = ["--oplogSize=1", "--syncdelay=1"]
    with running(ReplicaSet(tmp_path_factory.mktemp("fragile"), 1, options)) as mongo:
        yield mongo


@pytest.fixture(scope="module")
def fragile_server(fragile, start_module_server):
    return start_module_server("--checkpoint-seconds", 0.2, uri=fragile.uri, database="fragile")


@pytest.fixture(scope="module")
def rigged(server, tmp_path_factory):
    """A second server on the shared database, as in rigged.py, whose buffer is soon outrun."""
    flags = [*server.flags, "--feed-buffer-mb", 1]
    command = [sys.executable, "-m", "tests.feed.rigged"]
    second = Server(flags, tmp_path_factory.mktemp("rigged") / "log", command=command)
    try:
        yield second.start()
    finally:
        second.close()
