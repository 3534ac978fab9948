"""Real MongoDB deployments on loopback, made to be broken."""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import psutil
from pymongo import MongoClient
from pymongo.errors import PyMongoError

from server.embedded import wrapper
from server.embedded.binary import find_mongod
from server.embedded.process import HOST, free_port
from tests.support.checks import eventually

TIMEOUT_SECONDS = 120
_COMMON = [
    f"--bind_ip={HOST}",
    "--nounixsocket",
    "--quiet",
    "--setParameter=enableTestCommands=true",
    "--setParameter=diagnosticDataCollectionEnabled=false",
]
# A node's port is unbound before it starts and while it is down, so each test worker has a range of
# its own, below those of the embedded MongoDB and of outgoing connections.
_FIRST_PORT = 10_000 + 200 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = cycle(random.sample(range(_FIRST_PORT, _FIRST_PORT + 200), 200))


@contextmanager
def database_folder():
    """A temporary folder, in memory where there is room: MongoDB syncs at every commit."""
    memory = Path("/dev/shm")
    has_room = memory.is_dir() and shutil.disk_usage(memory).free > 8 * 2**30
    with tempfile.TemporaryDirectory(prefix="reverie-", dir=memory if has_room else None) as folder:
        yield Path(folder)


def succeeds(command):
    """Repeat a command until MongoDB is well enough to give a true answer."""

    def attempt():
        with suppress(PyMongoError):
            return command()

    return eventually(attempt, TIMEOUT_SECONDS)


class Node:
    """One mongod or mongos. Its wrapper stops it should this process die."""

    def __init__(self, program, folder, options):
        self.port = next(each for each in _PORTS if free_port(each) == each)
        self.address = f"{HOST}:{self.port}"
        self.folder = folder
        self.client = MongoClient(
            self.address, directConnection=True, serverSelectionTimeoutMS=1000, connect=False
        )
        self._command = [program, f"--port={self.port}", *_COMMON, *options]
        self._wrapper = None
        (folder / "data").mkdir(parents=True)

    def start(self):
        self._wrapper = subprocess.Popen(
            [sys.executable, "-I", "-S", wrapper.__file__, "log", *self._command],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C must not stop the wrapper before the node.
        )
        [self.process] = eventually(psutil.Process(self._wrapper.pid).children)

    def kill(self):
        with suppress(psutil.NoSuchProcess):
            self.process.kill()
        self._wrapper.stdin.close()
        self._wrapper.wait()

    def hello(self):
        if self._wrapper.poll() is not None and not self._wrapper.stdin.closed:
            raise RuntimeError(f"it stopped by itself:\n{(self.folder / 'log').read_text()}")
        return self.client.admin.command("hello")

    def close(self):
        self.client.close()
        if self._wrapper is not None:
            self.kill()


class ReplicaSet:
    def __init__(self, folder, size=1, options=(), name="rs"):
        self.name = name
        options = [
            f"--replSet={name}",
            "--dbpath=data",
            "--wiredTigerCacheSizeGB=0.25",
            *(options or ["--oplogSize=500"]),
        ]
        mongod = find_mongod(print)
        self.nodes = [Node(mongod, folder / f"{name}-{n}", options) for n in range(size)]
        self._members = [self.announce(node) for node in self.nodes]
        self.hosts = ",".join(self._members)
        self.uri = f"mongodb://{self.hosts}/?replicaSet={name}"
        self.client = MongoClient(self.uri, tz_aware=True, connect=False, w="majority")

    def announce(self, node):
        """The address by which a member is known."""
        return node.address

    def start(self, **configuration):
        self.launch()
        return self.initiate(**configuration)

    def launch(self):
        for node in self.nodes:
            node.start()
        for node in self.nodes:
            succeeds(node.hello)

    def initiate(self, **configuration):
        configuration |= {
            "_id": self.name,
            "members": [{"_id": n, "host": host} for n, host in enumerate(self._members)],
            "settings": {"electionTimeoutMillis": 1000, "heartbeatIntervalMillis": 300},
        }
        self.nodes[0].client.admin.command("replSetInitiate", configuration)
        self.wait_until_whole()
        return self

    def primary(self):
        return succeeds(lambda: next((n for n in self.nodes if _is_primary(n)), None))

    def wait_until_whole(self):
        self.primary()
        for node in self.nodes:
            succeeds(lambda node=node: _is_primary(node) or node.hello()["secondary"])

    def close(self):
        self.client.close()
        for node in self.nodes:
            node.close()


class ShardedCluster:
    """Two shards and a config server, each of one node, behind a router."""

    def __init__(self, folder):
        # Otherwise an event waits up to 10 seconds for an idle node's clock to pass it.
        options = ["--setParameter=periodicNoopIntervalSecs=1", "--oplogSize=200"]
        self.config = ReplicaSet(folder, 1, ["--configsvr", *options], "config")
        self.shards = [ReplicaSet(folder, 1, ["--shardsvr", *options], f"shard{n}") for n in (0, 1)]
        mongos = find_mongod(print).with_name("mongos")
        self.router = Node(mongos, folder / "router", [f"--configdb=config/{self.config.hosts}"])
        self.uri = f"mongodb://{self.router.address}"
        self.client = MongoClient(self.uri, tz_aware=True, connect=False, w="majority")

    def start(self):
        with ThreadPoolExecutor() as pool:
            shards = [pool.submit(shard.start) for shard in self.shards]
            self.config.start(configsvr=True)
            self.router.start()
            succeeds(self.router.hello)
        for shard in (started.result() for started in shards):
            self.client.admin.command("addShard", f"{shard.name}/{shard.hosts}")
        return self

    def close(self):
        self.client.close()
        for part in (self.router, *self.shards, self.config):
            part.close()


@contextmanager
def running(deployment):
    try:
        yield deployment.start()
    finally:
        deployment.close()


def _is_primary(node):
    with suppress(PyMongoError):
        return node.hello()["isWritablePrimary"]
    return False
