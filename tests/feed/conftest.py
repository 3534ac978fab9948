import sys

import pytest

from tests.support.cluster import ReplicaSet, running
from tests.support.server import Server


@pytest.fixture(scope="session")
def fragile(tmp_path_factory):
    """A MongoDB that tests may kill, with the smallest oplog there is."""
    # The oplog is cut only after a checkpoint, and those are a minute apart by default.
    options = ["--oplogSize=1", "--syncdelay=1"]
    with running(ReplicaSet(tmp_path_factory.mktemp("fragile"), 1, options)) as mongo:
        yield mongo


@pytest.fixture(scope="session")
def rigged(mongo_uri, tmp_path_factory):
    """A server with the changes in rigged.py, and a buffer that is soon outrun."""
    flags = ["--mongo-uri", mongo_uri, "--database", "rigged", "--feed-buffer-mb", 1]
    command = [sys.executable, "-m", "tests.feed.rigged"]
    server = Server(flags, tmp_path_factory.mktemp("rigged") / "log", command=command)
    try:
        yield server.start()
    finally:
        server.close()
