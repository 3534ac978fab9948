"""Writes, erasures and resumes in any order, held against a list of what happened.

For a longer search: FEED_EXAMPLES=500 uv run pytest tests/faults/test_model.py --timeout 0
"""

import asyncio
import os
import secrets
from contextlib import aclosing
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach
from engine.feed import ChangeKind, Feed, FeedSettings
from engine.records import MemoryKind, RecordType
from engine.store.store import Store

PATHS = st.sampled_from([(), ("a",), ("a", "b"), ("ab",)])
SHAPES = {"k1": ("FACT", None), "k2": ("MESSAGE", "s"), "k3": ("FACT", "s"), "k4": ("MESSAGE", "t")}
"""Each key's kind and session."""
BUFFERS_MB = st.sampled_from([0.001, 0.01, 1])


@dataclass(frozen=True)
class Event:
    kind: str
    id: str
    path: tuple
    key: str
    text: str | None


@dataclass(frozen=True)
class View:
    path: tuple = ()
    reach: Reach = Reach.WITH_DESCENDANTS
    session: str | None = None
    kind: MemoryKind | None = None

    def shows(self, event):
        kind, session = SHAPES[event.key]
        in_reach = {
            Reach.EXACT: event.path == self.path,
            Reach.WITH_ANCESTORS: self.path[: len(event.path)] == event.path,
            Reach.WITH_DESCENDANTS: event.path[: len(self.path)] == self.path,
        }
        return (
            in_reach[self.reach] and self.session in (None, session) and self.kind in (None, kind)
        )


VIEWS = st.just(View()) | st.builds(
    View,
    PATHS,
    st.sampled_from(Reach),
    st.sampled_from([None, "s"]),
    st.sampled_from([None, MemoryKind.FACT]),
)


class FeedMachine(RuleBasedStateMachine):
    """It writes through a real server, and reads from a feed here that is cheap to restart."""

    def __init__(self, api, store, run):
        super().__init__()
        self.api, self.store, self.run = api, store, run
        self.root = f"model-{secrets.token_hex(6)}"
        self.log, self.alive = [], {}
        self.feed = self.live = None
        self.cursors = []
        """Cursors that were handed out, each with the number of events behind it."""

    @initialize(buffer_mb=BUFFERS_MB)
    def start(self, buffer_mb):
        self.feed = Feed(self.store, FeedSettings(feed_buffer_mb=buffer_mb))
        self.run(self.feed.start())
        self.live, self.heard = self._follow(View()), len(self.log)
        self.cursors.append((self.run(anext(self.live)).cursor, len(self.log)))

    def teardown(self):
        if self.feed:
            self.run(self.live.aclose())
            self.run(self.feed.stop())

    @rule(buffer_mb=BUFFERS_MB)
    def restart(self, buffer_mb):
        self.teardown()
        self.start(buffer_mb)

    @rule(path=PATHS, keys=st.lists(st.sampled_from(sorted(SHAPES)), min_size=1, unique=True))
    def remember(self, path, keys):
        inputs = [
            {"key": key, "kind": SHAPES[key][0], "session": SHAPES[key][1], "text": self._text()}
            for key in keys
        ]
        stored = self.api.remember([self.root, *path], *inputs, wait=False)
        # A write's revisions come first, in the order that MongoDB's choice of index gives.
        # The live subscriber shows that order, and every other must then agree.
        revised = {memory["id"]: memory for memory in stored if memory["id"] in self.alive}
        created = [memory for memory in stored if memory["id"] not in revised]
        while revised:
            change = self._next_change()
            memory = revised.pop(change.record_id)
            self._note(Event("UPDATED", memory["id"], path, memory["key"], memory["text"]))
            self._hear(change)
        for memory in created:
            self._note(Event("CREATED", memory["id"], path, memory["key"], memory["text"]))

    @precondition(lambda self: self.alive)
    @rule(data=st.data())
    def revise(self, data):
        old, text = self._draw(data, list(self.alive.values())), self._text()
        self.api.revise(old.id, text=text)
        self._note(Event("UPDATED", old.id, old.path, old.key, text))

    @precondition(lambda self: self.alive)
    @rule(data=st.data())
    def forget(self, data):
        erased = self._draw(data, list(self.alive.values()))
        assert self.api.forget(erased.id) == 1
        self._note_erasures([erased])

    @rule(path=PATHS)
    def forget_scope(self, path):
        erased = sorted(filter(View(path).shows, self.alive.values()), key=lambda e: e.path)
        assert self.api.forget_scope([self.root, *path]) == len(erased)
        self._note_erasures(erased)

    @rule(data=st.data(), view=VIEWS)
    def resume(self, data, view):
        cursor, behind = self._draw(data, self.cursors)
        due = [at for at in range(behind, len(self.log)) if view.shows(self.log[at])]
        *changes, checkpoint = self.run(self._until_checkpoint(view, after=cursor))
        assert list(map(_seen, changes)) == [self._expected(self.log[at]) for at in due]
        self.cursors += [(change.cursor, at + 1) for change, at in zip(changes, due, strict=True)]
        self.cursors.append((checkpoint.cursor, len(self.log)))

    @rule(view=VIEWS)
    def snapshot(self, view):
        *changes, checkpoint = self.run(self._until_checkpoint(view, snapshot=True))
        existing = [("SNAPSHOT", e.id, e.text) for e in self.alive.values() if view.shows(e)]
        assert sorted(map(_seen, changes)) == sorted(existing)
        self.cursors.append((checkpoint.cursor, len(self.log)))

    @invariant()
    def the_live_subscriber_hears_each_change(self):
        while self.heard < len(self.log):
            self._hear(self._next_change())

    def _next_change(self):
        while (change := self.run(anext(self.live))).kind is ChangeKind.CHECKPOINT:
            pass
        return change

    def _hear(self, change):
        assert _seen(change) == self._expected(self.log[self.heard])
        self.heard += 1
        self.cursors.append((change.cursor, self.heard))

    def _follow(self, view, **start):
        return self.feed.follow(
            ALL_RIGHTS,
            [self.root, *view.path],
            reach=view.reach,
            types=[RecordType.MEMORY],
            session=view.session,
            kinds=view.kind and [view.kind],
            **start,
        )

    async def _until_checkpoint(self, view, **start):
        received = []
        async with aclosing(self._follow(view, **start)) as changes:
            while not received or received[-1].kind is not ChangeKind.CHECKPOINT:
                received.append(await anext(changes))
        return received

    def _expected(self, event):
        return event.kind, event.id, event.text if event.id in self.alive else None

    def _note(self, event):
        self.log.append(event)
        self.alive[event.id] = event

    def _note_erasures(self, events):
        for event in events:
            self.log.append(Event("DELETED", event.id, event.path, event.key, None))
            del self.alive[event.id]

    @staticmethod
    def _text():
        return secrets.token_hex(4)

    @staticmethod
    def _draw(data, items):
        return items[data.draw(st.integers(0, len(items) - 1))]


def _seen(change):
    return change.kind.name, change.record_id, change.record and change.record.text


@pytest.mark.hypothesis
def test_the_feed_agrees_with_a_simple_model(api, mongo_uri, shared_database):
    with asyncio.Runner() as runner:

        def run(work):
            return runner.run(asyncio.wait_for(work, 60))

        store = run(Store.open(mongo_uri, shared_database.name))
        try:
            run_state_machine_as_test(
                lambda: FeedMachine(api, store, run),
                settings=settings(
                    max_examples=int(os.environ.get("FEED_EXAMPLES", 15)),
                    stateful_step_count=25,
                    suppress_health_check=list(HealthCheck),
                ),
            )
        finally:
            run(store.close())
