"""Two servers, concurrent writers and subscribers, and faults dealt out one after another."""

import random
import signal
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress
from functools import partial

import httpx
from pymongo.errors import PyMongoError

from engine.store.abandoned import ABANDONED_SECONDS
from engine.store.layout import JOBS, VECTORS
from tests.faults import invariants
from tests.faults.subscribers import Subscriber
from tests.faults.writers import Writer
from tests.support.checks import eventually
from tests.support.client import Api
from tests.support.cluster import TIMEOUT_SECONDS, succeeds
from tests.support.server import ForkedServer, Server

DATABASE = "trial"
ROOT = ["trial"]
LATE_JOINERS = 12


class Trial(ExitStack):
    def __init__(self, mongo, folder, seed):
        super().__init__()
        self.mongo = mongo
        self.database = mongo.client[DATABASE]
        self._seed = seed
        self._random = random.Random(seed)
        self._bulk_writes = 0
        flags = ["--mongo-uri", mongo.uri, "--database", DATABASE, "--job-lease-seconds", 2]
        # One server's buffer is so small that it serves most resumes from the oplog.
        # Only one is a fork, so that their hash seeds differ.
        self.servers = [
            Server(flags, folder / "server-0.log"),
            ForkedServer([*flags, "--feed-buffer-mb", 0.03], folder / "server-1.log"),
        ]

    def __enter__(self):
        with ExitStack() as started:
            for server in self.servers:
                started.callback(server.start().close)
            self.push(started.pop_all())
        self._urls = [server.url for server in self.servers]
        return self

    def begin(self, scopes=([*ROOT, "a"], [*ROOT, "a"], [*ROOT, "b"])):
        """Start the clients. Two writers share a scope, so that the servers contend for it."""
        self._start = self.database.command("ping")["operationTime"]
        cursor = self.servers[0].api.page(ROOT)["changesCursor"]
        self.subscribers = []
        self._steady = [self._subscribe([url], cursor=cursor) for url in self._urls]
        for _ in range(2):
            self._subscribe(self._urls, cursor=cursor, reconnecting=True)
        self._from_the_start = list(self.subscribers)
        self.writers = [
            self._run(Writer(f"writer{n}", self._urls, scope, self._seed))
            for n, scope in enumerate(scopes)
        ]
        self._wait_for_progress()

    def inject(self, fault):
        if len(self.subscribers) < LATE_JOINERS:
            self._subscribe(self._urls, reconnecting=True)
        connections = [subscriber.connections for subscriber in self._steady]
        fault(self)
        self._wait_for_progress()
        if fault not in (Trial.kill_a_server, Trial.kill_a_worker):
            assert [s.connections for s in self._steady] == connections, "a socket was closed"

    def kill_a_server(self):
        server = self._random.choice(self.servers)
        server.kill()
        server.start()

    def kill_a_worker(self):
        """The server is frozen first, to be sure that it dies with a job in hand."""
        server, scope = self._random.choice(self.servers), [*ROOT, "bulk"]
        running = {"scope": "/trial/bulk/", "state": "RUNNING"}
        while True:
            self._bulk_writes += 1
            texts = [f"Bulk note {self._bulk_writes}.{n} is about Lisbon." for n in range(60)]
            # With `wait`, the server that takes the write also takes its jobs.
            with closing(Api(server.url)) as api, suppress(httpx.ReadTimeout):
                api.http.timeout = 0.05
                api.remember(scope, *texts)
            last = {"scope": running["scope"], "text": texts[-1]}
            eventually(lambda last=last: self.database.memories.find_one(last))
            server.process.send_signal(signal.SIGSTOP)
            if self.database[JOBS].find_one(running | {"attempts": 1}):
                break
            server.process.send_signal(signal.SIGCONT)
        server.kill()
        server.start()

    def pause_a_server(self):
        """For long enough that the other takes over its jobs and ends its open transactions."""
        server = self._random.choice(self.servers)
        server.process.send_signal(signal.SIGSTOP)
        time.sleep(self._random.uniform(0.5, ABANDONED_SECONDS + 2))
        server.process.send_signal(signal.SIGCONT)

    def kill_the_primary(self):
        primary = self.mongo.primary()
        primary.kill()
        self.mongo.primary()
        primary.start()
        self.mongo.wait_until_whole()

    def step_down(self):
        succeeds(
            lambda: self.mongo.primary().client.admin.command(
                "replSetStepDown", 3, secondaryCatchUpPeriodSecs=2
            )
        )

    def move_chunks(self):
        """As the balancer of a sharded cluster does. Moved documents are no changes."""
        config, name = self.mongo.client.config, f"{DATABASE}.memories"
        move = partial(self.mongo.client.admin.command, "moveChunk", name)
        uuid = config.collections.find_one(name)["uuid"]
        # The two shards trade their halves.
        for chunk in list(config.chunks.find({"uuid": uuid})):
            other = config.shards.find_one({"_id": {"$ne": chunk["shard"]}})["_id"]
            succeeds(partial(move, bounds=[chunk["min"], chunk["max"]], to=other))

    def verify(self):
        """Stop writing, let all work finish, and check everything. Returns counts of changes."""
        for writer in self.writers:
            writer.stopping.set()
        self._wait(lambda: not any(writer.is_alive() for writer in self.writers))
        self._wait(lambda: not self.database[JOBS].find_one({"state": {"$ne": "FAILED"}}))
        assert list(self.database[JOBS].find()) == []
        committed = invariants.committed_changes(self.database, self._start)
        stored = invariants.stored_records(self.database)
        assert set(self.database[VECTORS].distinct("_id")) == {i for i in stored if "mem_" in i}

        # Everyone is past the join before the last write, and has all before it once that comes.
        self._wait(lambda: all(subscriber.cursor for subscriber in self.subscribers))
        [last] = self.servers[0].api.remember([*ROOT, "end"], "the end")
        self._wait(lambda: all(_find(last["id"], s.log) is not None for s in self.subscribers))
        self._stop(self.subscribers)
        texts = {(i, rev): text for w in self.writers for _, i, rev, text in w.acknowledged}
        for writer in self.writers:
            invariants.check_writer(writer, committed)
        for subscriber in self.subscribers:
            del subscriber.log[_find(last["id"], subscriber.log) :]
            invariants.check_subscriber(subscriber, committed, texts, stored)
        assert {len(subscriber.log) for subscriber in self._from_the_start} == {len(committed)}
        return Counter(change["type"] for change in self._steady[0].log)

    def _subscribe(self, urls, **options):
        name = f"subscriber{len(self.subscribers)}"
        self.subscribers.append(self._run(Subscriber(name, urls, ROOT, self._seed, **options)))
        return self.subscribers[-1]

    def _run(self, client):
        client.start()
        self.callback(self._stop, [client])
        return client

    def _stop(self, clients):
        for client in clients:
            client.stopping.set()
        for client in clients:
            client.join(10)

    def _wait_for_progress(self):
        """Until each writer has made further writes, and both servers have sent changes."""
        before = [len(writer.acknowledged) for writer in self.writers]
        for writer, count in zip(self.writers, before, strict=True):
            self._wait(lambda w=writer, count=count: len(w.acknowledged) > count + 6)
        heard = [len(subscriber.log) for subscriber in self._steady]
        self._wait(lambda: all(len(s.log) > n for s, n in zip(self._steady, heard, strict=True)))

    def _wait(self, condition):
        def holds():
            for client in (*self.writers, *self.subscribers):
                if client.failure:
                    raise client.failure
            with suppress(PyMongoError):
                return condition()

        eventually(holds, TIMEOUT_SECONDS)


FAULTS = [
    Trial.kill_a_server,
    Trial.kill_a_worker,
    Trial.pause_a_server,
    Trial.kill_the_primary,
    Trial.step_down,
]


def _find(record_id, log):
    return next((at for at, change in enumerate(log) if change["recordId"] == record_id), None)
