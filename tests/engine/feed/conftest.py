import sys

import pytest

from tests.support.cluster import ReplicaSet, running
from tests.support.server import Server


@pytest.fixture(scope="module")
def own_mongo(tmp_path_factory):
    """A MongoDB that tests may kill, with the smallest oplog there is."""
    # The oplog is cut only after a checkpoint, and those are a minute apart by default.
    options = ["--oplogSize=1", "--syncdelay=1"]
    with running(ReplicaSet(tmp_path_factory.mktemp("own_mongo"), 1, options)) as mongo:
        yield mongo


@pytest.fixture(scope="module")
def own_server(own_mongo, start_module_server):
    return start_module_server("--checkpoint-seconds", 0.2, uri=own_mongo.uri, database="outages")


@pytest.fixture(scope="module")
def faulty_server(server, tmp_path_factory):
    """A second server on the shared database, with injected faults and a small buffer."""
    flags = [*server.flags, "--feed-buffer-mb", 1]
    command = [sys.executable, "-m", "tests.engine.feed.faulty_server"]
    second = Server(flags, tmp_path_factory.mktemp("faulty_server") / "log", command=command)
    try:
        yield second.start()
    finally:
        second.close()
