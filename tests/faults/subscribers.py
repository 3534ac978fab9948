"""Clients that follow the feed and keep nothing but their last cursor across connections."""

import random
import threading
from contextlib import closing, suppress

from websockets.exceptions import WebSocketException

from tests.support.client import Api


class Subscriber(threading.Thread):
    """It starts from `cursor`, or else from a snapshot. A reconnecting one often hangs up."""

    def __init__(self, name, urls, scope, seed, cursor=None, reconnecting=False):
        super().__init__(name=name, daemon=True)
        self.snapshot = []
        self.log = []
        self.cursor = cursor
        self.connections = 0
        self.failure = None
        self.stopping = threading.Event()
        self._urls = urls
        self._scope = scope
        self._random = random.Random(f"{seed} {name}")
        self._leaving = 0.03 if reconnecting else 0

    def run(self):
        try:
            while not self.stopping.wait(0.05):
                api = Api(self._random.choice(self._urls))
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
            if change["kind"] == "SNAPSHOT":
                self.snapshot.append(change)
                continue
            self.cursor = change["cursor"]
            if change["kind"] != "CHECKPOINT":
                self.log.append(change)
            if self._random.random() < self._leaving:
                return
