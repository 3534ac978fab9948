"""Clients that write through whichever server answers, and note what was acknowledged."""

import random
import threading

import httpx

from tests.support.client import Api, ApiError

PEOPLE = ["Priya Raman", "Tomas Berg", "Ana Silva", "Kenji Sato"]
PLACES = ["Lisbon", "Oslo", "Nairobi"]


class Writer(threading.Thread):
    """Each write is safe to repeat, so one with no answer is sent until it has one."""

    def __init__(self, name, urls, scope, seed):
        super().__init__(name=name, daemon=True)
        self.acknowledged = []
        """(kind, id, revision, text) of each change that it made, in order."""
        self.failure = None
        self.stopping = threading.Event()
        self._apis = [Api(url) for url in urls]
        self._scope = scope
        self._random = random.Random(f"{seed} {name}")
        self._alive = {}

    def run(self):
        try:
            while not self.stopping.wait(self._random.uniform(0.02, 0.2)):
                steps = [self._create] * 2 + [self._rewrite, self._forget] * bool(self._alive)
                self._random.choice(steps)()
        except BaseException as error:
            self.failure = error
        finally:
            for api in self._apis:
                api.close()

    def _create(self):
        first = len(self.acknowledged)
        keys = [f"{self.name}-{first + n}" for n in range(self._random.randint(1, 4))]
        self._remember("CREATED", keys)

    def _rewrite(self):
        self._remember("UPDATED", [self._random.choice(list(self._alive))])

    def _forget(self):
        memory_id = self._alive.pop(self._random.choice(list(self._alive)))
        self._until_answered(lambda api: api.forget(memory_id))
        self.acknowledged.append(("DELETED", memory_id, None, None))

    def _remember(self, kind, keys):
        memories = [{"key": key, "text": self._sentence(), "session": self.name} for key in keys]
        for stored in self._until_answered(
            lambda api: api.remember(self._scope, *memories, wait=False)
        ):
            self._alive[stored["key"]] = stored["id"]
            self.acknowledged.append((kind, stored["id"], stored["revision"], stored["text"]))

    def _sentence(self):
        person, place = self._random.choice(PEOPLE), self._random.choice(PLACES)
        return f"{person} lives in {place}. This is note {len(self.acknowledged)}."

    def _until_answered(self, write):
        while True:
            try:
                return write(self._random.choice(self._apis))
            except httpx.TransportError:
                pass
            except ApiError as error:
                if error.code != "UNAVAILABLE":
                    raise
