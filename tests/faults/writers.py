"""Clients that write through whichever server answers, and note what was acknowledged."""

import random
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

import httpx

from tests.support.checks import unless_unavailable
from tests.support.client import Api
from tests.support.cluster import TIMEOUT_SECONDS

PEOPLE = ["Priya Raman", "Tomas Berg", "Ana Silva", "Kenji Sato"]
PLACES = ["Lisbon", "Oslo", "Nairobi"]
PATIENCE_SECONDS = 0.5
MOST_MEMORIES = 30
"""Past this a writer creates none, so that late rounds cost no more than early ones."""
REMEMBER = """mutation($scope: [String!]!, $memories: [MemoryInput!]!, $call: String!) {
  remember(scope: $scope, memories: $memories, wait: false, idempotencyKey: $call) {
    memories { id key revision text } } }"""


class Writer(threading.Thread):
    """Each write is safe to repeat, so one with no answer is sent until it has one."""

    def __init__(self, name, urls, scope, seed):
        super().__init__(name=name, daemon=True)
        self.acknowledged = []
        """(kind, id, revision, text) of each change that it made, in order."""
        self.writes = 0
        self.suspect = None
        """A server that it shuns once a request has waited for it. That request stays open."""
        self.overtaken = {}
        """The requests that it stopped waiting for and sent elsewhere, each with its keys."""
        self.failure = None
        self.stopping = threading.Event()
        self._apis = {url: Api(url) for url in urls}
        self._scope = scope
        self._random = random.Random(f"{seed} {name}")
        self._keys = {}
        self._shunned = None
        self._requests = ThreadPoolExecutor(8)

    def run(self):
        try:
            while not self.stopping.wait(self._random.uniform(0.02, 0.2)):
                self._step()
        except BaseException as error:
            self.failure = error

    def trust_all(self):
        self.suspect = self._shunned = None

    def close(self):
        self._requests.shutdown(wait=False)
        for api in self._apis.values():
            api.close()

    def create(self, through=None):
        """Store a few memories, trying that server first. Returns the id of one."""
        first = len(self.acknowledged)
        keys = [f"{self.name}-{first + n}" for n in range(self._random.randint(1, 4))]
        self._remember("CREATED", keys, through)
        return self.acknowledged[-1][1]

    def rewrite(self, memory_id):
        self._remember("UPDATED", [self._keys[memory_id]])

    def _step(self):
        # A request that arrives late would store a forgotten memory again: an idempotency key
        # lasts only as long as its memories.
        in_doubt = {k for late, keys in self.overtaken.items() if not late.done() for k in keys}
        steps = [self.create] * (2 if len(self._keys) < MOST_MEMORIES else 0)
        if self._keys:
            steps.append(partial(self.rewrite, self._random.choice(list(self._keys))))
        if settled := [i for i, key in self._keys.items() if key not in in_doubt]:
            steps.append(partial(self._forget, self._random.choice(settled)))
        self._random.choice(steps)()

    def _forget(self, memory_id):
        del self._keys[memory_id]
        self._until_answered(lambda api: api.forget(memory_id))
        self.acknowledged.append(("DELETED", memory_id, None, None))

    def _remember(self, kind, keys, through=None):
        memories = [{"key": key, "text": self._sentence(), "session": self.name} for key in keys]
        call = {"scope": self._scope, "memories": memories, "call": f"{self.name} {self.writes}"}
        answer = self._until_answered(lambda api: api(REMEMBER, **call), keys, through)
        for stored in answer["memories"]:
            self._keys[stored["id"]] = stored["key"]
            self.acknowledged.append((kind, stored["id"], stored["revision"], stored["text"]))

    def _sentence(self):
        person, place = self._random.choice(PEOPLE), self._random.choice(PLACES)
        return f"{person} lives in {place}. This is note {len(self.acknowledged)}."

    def _until_answered(self, write, keys=(), url=None):
        url, deadline = url or self._choose(), time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            request = self._requests.submit(_send, write, self._apis[url])
            while not wait([request], PATIENCE_SECONDS).done and url != self.suspect:
                pass
            if not request.done():
                self.overtaken[request] = keys
                self._shunned = url
            elif (answer := request.result()) is not None:
                self.writes += 1
                return answer
            url = self._choose(unless=url)
        raise AssertionError(f"{self.name} had no answer in {TIMEOUT_SECONDS} s")

    def _choose(self, unless=None):
        usable = [url for url in self._apis if url != self._shunned]
        return self._random.choice([url for url in usable if url != unless] or usable)


def _send(write, api):
    with suppress(httpx.TransportError):
        return unless_unavailable(write, api)
    return None
