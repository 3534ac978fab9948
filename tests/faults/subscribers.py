"""Clients that follow the feed and keep nothing but their last cursor across connections."""

import random
import threading
from contextlib import closing, suppress
from itertools import cycle

from websockets.exceptions import WebSocketException

from tests.support.client import Api


class _Api(Api):
    def __init__(self, url, has_other):
        super().__init__(url)
        patience = {"ping_interval": 1, "ping_timeout": 1, "open_timeout": 1, "close_timeout": 0.1}
        self._options = patience if has_other else {"ping_interval": None}

    def socket(self):
        return super().socket(**self._options)


class Subscriber(threading.Thread):
    """It starts from `cursor`, or else from a snapshot.

    With one server it waits out any silence. With more it leaves one that answers no ping, and
    `leaving` is its chance of hanging up after each change.
    """

    def __init__(self, name, urls, scope, seed, cursor=None, leaving=0):
        super().__init__(name=name, daemon=True)
        self.snapshot = []
        self.log = []
        self.cursor = cursor
        self.connections = 0
        self.failure = None
        self.stopping = threading.Event()
        self._seen = set()
        self._urls = urls
        self._scope = scope
        self._random = random.Random(f"{seed} {name}")
        self._leaving = leaving

    def has(self, record_id):
        return record_id in self._seen

    def run(self):
        urls = cycle(self._random.sample(self._urls, len(self._urls)))
        try:
            while not self.stopping.wait(0.05):
                api = _Api(next(urls), has_other=len(self._urls) > 1)
                with closing(api), suppress(OSError, WebSocketException):
                    self._follow(api)
        except BaseException as error:
            self.failure = error

    def _follow(self, api):
        if self.cursor is None:
            self.snapshot.clear()
        start = {"after": self.cursor} if self.cursor else {"snapshot": True}
        feed = api.changes(self._scope, reach="WITH_DESCENDANTS", **start)
        self.connections += 1
        while not self.stopping.is_set():
            try:
                change = feed.next(timeout=0.2)
            except TimeoutError:
                continue
            self._seen.add(change["recordId"])
            if change["kind"] == "SNAPSHOT":
                self.snapshot.append(change)
                continue
            self.cursor = change["cursor"]
            if change["kind"] != "CHECKPOINT":
                self.log.append(change)
            if self._random.random() < self._leaving:
                return
