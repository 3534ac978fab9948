"""Two servers, concurrent writers and subscribers, and faults dealt out one after another."""

import random
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

from pymongo.errors import PyMongoError

from engine.store.layout import JOBS, VECTORS
from tests.faults import invariants
from tests.faults.network import Relay
from tests.faults.subscribers import Subscriber
from tests.faults.writers import Writer
from tests.support.checks import eventually
from tests.support.cluster import TIMEOUT_SECONDS
from tests.support.server import ForkedServer, Server

DATABASE = "trial"
ROOT = ["trial"]
MOST_SUBSCRIBERS = 12


class Trial(ExitStack):
    def __init__(self, mongo, folder, seed):
        super().__init__()
        self.mongo = mongo
        self.database = mongo.client[DATABASE]
        self.random = random.Random(seed)
        self.dealt = Counter()
        """How often each fault has been dealt to its end."""
        self._seed = seed
        flags = ["--mongo-uri", mongo.uri, "--database", DATABASE, "--job-lease-seconds", 2]
        flags += ["--update-model", "none"]
        # Only one is a fork, so that their hash seeds differ.
        # The other's buffer is so small that it serves most resumes from the oplog.
        self.fork = ForkedServer(flags, folder / "server-0.log")
        self.servers = [
            self.fork,
            Server([*flags, "--feed-buffer-mb", 0.03], folder / "server-1.log"),
        ]

    def __enter__(self):
        with ExitStack() as started, ThreadPoolExecutor() as pool:
            starts = [pool.submit(server.start) for server in self.servers]
            for server in self.servers:
                started.callback(server.close)
            for start in starts:
                start.result()
            self.push(started.pop_all())
        return self

    def begin(self, scopes=([*ROOT, "a"], [*ROOT, "a"], [*ROOT, "b"])):
        """Start the clients. Two writers share a scope, so that the servers contend for it."""
        self.relays = {s: self.enter_context(closing(Relay(s.port))) for s in self.servers}
        self._urls = {server: f"http://{relay.address}" for server, relay in self.relays.items()}
        urls = list(self._urls.values())
        self._start = self.database.command("ping")["operationTime"]
        cursor = self.fork.api.page(ROOT)["changesCursor"]
        self.subscribers = []
        self._steady = {s: self._subscribe([url], cursor=cursor) for s, url in self._urls.items()}
        for _ in range(2):
            self._subscribe(urls, cursor=cursor, leaving=0.03)
        self._from_the_start = list(self.subscribers)

        def writer(name, scope):
            return self.enter_context(closing(Writer(name, urls, scope, self._seed)))

        self.writers = [self._run(writer(f"writer{n}", scope)) for n, scope in enumerate(scopes)]
        self.on_cue = writer("cue", [*ROOT, "cue"])
        """A writer that does not run, for a write at an exact point of a fault."""
        self._wait_for_progress()

    @property
    def roaming(self):
        """The subscribers that use either server."""
        return self.subscribers[len(self._steady) :]

    def inject(self, fault):
        if len(self.subscribers) < MOST_SUBSCRIBERS and self.dealt.total() % 2 == 0:
            self._subscribe(list(self._urls.values()), leaving=0.01)
        before = {s: (s.process, steady.connections) for s, steady in self._steady.items()}
        fault(self)
        self._wait_for_progress()
        for server, (process, connections) in before.items():
            if server.process is process:
                assert self._steady[server].connections == connections, "a socket was closed"
        self.dealt[fault] += 1

    def restart_the_fork(self):
        """Kill it and start it again. The other server would take seconds over its imports."""
        assert self.fork.stop(signal.SIGKILL) == -signal.SIGKILL
        self.fork.start()

    def go_on_without(self, server):
        """Show that a server is silent, and that all writers and the other's feed do without it.

        Returns the id of a memory whose write it was sent and did not answer. The other server has
        stored and then rewritten it, so the first request must change nothing when it arrives.
        """
        url, writers = self._urls[server], [*self.writers, self.on_cue]
        [other] = [steady for each, steady in self._steady.items() if each is not server]
        for writer in writers:
            writer.suspect = url
        # Two each, since the first may have been stored before now.
        have_written = self._have_written(2)
        earlier = set(self.on_cue.overtaken)
        written = self.on_cue.create(through=url)
        self.on_cue.rewrite(written)
        self.wait(have_written)
        self.wait(lambda: other.has(written))
        held = self.on_cue.overtaken.keys() - earlier
        assert held, "the server answered a write"
        assert not any(each.done() and each.result() for each in held), "it answered late"
        assert not self._steady[server].has(written), "the server sent a change"
        for writer in writers:
            writer.trust_all()
        return written

    def verify(self):
        """Stop writing, let all work finish, and check everything. Returns counts of changes."""
        for writer in self.writers:
            writer.stopping.set()
        self.wait(lambda: not any(writer.is_alive() for writer in self.writers))
        writers = [*self.writers, self.on_cue]
        for request in [request for writer in writers for request in writer.overtaken]:
            request.result(TIMEOUT_SECONDS)
        self.wait(lambda: not self.database[JOBS].find_one({"state": {"$ne": "FAILED"}}))
        assert list(self.database[JOBS].find()) == []
        committed = invariants.committed_changes(self.database, self._start)
        stored = invariants.stored_records(self.database)
        assert set(self.database[VECTORS].distinct("_id")) == {i for i in stored if "mem_" in i}

        # Everyone is past the join before the last write, and has all before it once that comes.
        self.wait(lambda: all(subscriber.cursor for subscriber in self.subscribers))
        [last] = self.fork.api.remember([*ROOT, "end"], "the end", wait=False)
        self.wait(lambda: all(subscriber.has(last["id"]) for subscriber in self.subscribers))
        self._stop(self.subscribers)
        texts = {(i, rev): text for w in writers for _, i, rev, text in w.acknowledged}
        for writer in writers:
            invariants.check_writer(writer, committed)
        for subscriber in self.subscribers:
            ids = [change["recordId"] for change in subscriber.log]
            del subscriber.log[ids.index(last["id"]) :]
            invariants.check_subscriber(subscriber, committed, texts, stored)
        assert {len(subscriber.log) for subscriber in self._from_the_start} == {len(committed)}
        return Counter(change["type"] for change in self.subscribers[0].log)

    def wait(self, condition):
        """Until it holds, or a client has failed."""

        def holds():
            for client in (*self.writers, *self.subscribers):
                if client.failure:
                    raise client.failure
            with suppress(PyMongoError):
                return condition()

        return eventually(holds, TIMEOUT_SECONDS)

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

    def _have_written(self, more):
        wanted = {writer: writer.writes + more for writer in self.writers}
        return lambda: all(writer.writes >= count for writer, count in wanted.items())

    def _wait_for_progress(self):
        """Until each writer has written again, and both servers have sent further changes."""
        heard = {steady: len(steady.log) for steady in self._steady.values()}
        self.wait(self._have_written(1))
        self.wait(lambda: all(len(steady.log) > count for steady, count in heard.items()))
