"""Under generated writes, a copy that is kept from a filtered feed equals the filtered list."""

from contextlib import AsyncExitStack, aclosing
from random import Random

from engine.core.rights import ALL_RIGHTS
from engine.feed import ChangeKind, Feed, FeedSettings
from engine.records import RecordType
from engine.store.store import Store
from tests.engine.feed.events import MEMORIES, filtered

STEPS = 40
"""Before the snapshots, and as many after."""
EVERY_LABEL = {"speaker": "Ana", "tags": ["a", "b", "Ana"]}
FILTERS = [
    {},
    {"tags": []},
    {"tags": ["a"]},
    {"tags": ["b", "a"]},
    {"tags": ["Ana"]},
    {"speaker": "Ana"},
    {"speaker": "Ana", "tags": ["b"]},
]


class Writer:
    """Writes at random, and logs each memory before and after each change."""

    def __init__(self, api, scope, seed):
        self.api, self.scope, self.random = api, scope, Random(seed)
        self.alive, self.log = {}, []

    def remember(self, key, **labels):
        memory = {"key": key, "kind": "MESSAGE", "text": f"{key} {len(self.log)}", **labels}
        self._note(self.api.remember(self.scope, memory, wait=False)[0])

    def step(self):
        random, key = self.random, self.random.choice("klmn")
        tags = random.sample(EVERY_LABEL["tags"], random.randint(0, 3))
        action = random.choice(["key", "key", "tags", "text", "forget"])
        if action == "key" or key not in self.alive:
            self.remember(key, tags=tags, speaker=random.choice(["Ana", "a", None]))
        elif action == "forget":
            self.api.forget(self.alive[key]["id"])
            self.log.append((self.alive.pop(key), None))
        else:
            patch = {"tags": tags} if action == "tags" else {"text": f"text {len(self.log)}"}
            self._note(self.api.revise(self.alive[key]["id"], **patch))

    def _note(self, memory):
        before, self.alive[memory["key"]] = self.alive.get(memory["key"]), memory
        if before is None or before["revision"] != memory["revision"]:
            self.log.append((before, memory))


def passes(memory, conditions):
    return (
        memory is not None
        and memory["id"] in conditions.get("ids", [memory["id"]])
        and memory["speaker"] == conditions.get("speaker", memory["speaker"])
        and set(memory["tags"]) >= set(conditions.get("tags", []))
    )


def events_for(log, conditions):
    events = []
    for before, after in log:
        if passes(after, conditions):
            events.append(("UPDATED" if before else "CREATED", after["id"]))
        elif passes(before, conditions):
            events.append(("REMOVED" if after else "DELETED", before["id"]))
    return events


def received(changes):
    return [(c["kind"], c["recordId"], c["node"] and c["node"]["text"]) for c in changes]


async def resumed(feed, scope, after, conditions):
    following = feed.follow(ALL_RIGHTS, scope, types=[RecordType.MEMORY], after=after, **conditions)
    changes = []
    async with aclosing(following):
        while (change := await anext(following)).kind is not ChangeKind.CHECKPOINT:
            text = change.record and change.record.text
            changes.append((change.kind.name, change.record_id, text))
    return changes


def replica(changes):
    texts = {record_id: text for _, record_id, text in changes}
    return {record_id: text for record_id, text in texts.items() if text is not None}


async def test_a_replica_equals_the_filtered_list(api, scope, seed, mongo_uri, shared_database):
    writer = Writer(api, scope, seed)
    for key in ("last", "k", "l"):
        writer.remember(key, **EVERY_LABEL)
    ids = [writer.alive[key]["id"] for key in ("last", "k")]
    filters = [*FILTERS, {"ids": ids}, {"ids": ids, "tags": ["a"]}]

    joined = []
    for _ in range(2):
        for conditions in filters:
            live = filtered(api, scope, snapshot=True, **MEMORIES, **conditions)
            snapshot = received(live.until_checkpoint())
            joined.append((conditions, live, snapshot, live.cursor, len(writer.log)))
        for _ in range(STEPS):
            writer.step()
    # Every filter gets this one, so a needless event before it would show.
    writer.remember("last", **EVERY_LABEL)

    async with AsyncExitStack() as stack:
        store = await Store.open(mongo_uri, shared_database.name)
        stack.push_async_callback(store.close)
        # One refills its buffer, and the other can only read the oplog.
        others = [Feed(store, FeedSettings(feed_buffer_mb=size)) for size in (64, 0.001)]
        for other in others:
            stack.push_async_callback(other.stop)
            await other.start()

        for conditions, live, snapshot, cursor, seen in joined:
            by_labels = {name: value for name, value in conditions.items() if name != "ids"}
            listed = {
                memory["id"]: memory["text"]
                for memory in api.page(scope, filter=by_labels)["nodes"]
                if "ids" not in conditions or memory["id"] in ids
            }
            expected = events_for(writer.log[seen:], conditions)
            for changes in (
                received(live.take(len(expected))),
                *[await resumed(other, scope, cursor, conditions) for other in others],
            ):
                assert [change[:2] for change in changes] == expected, conditions
                assert replica(snapshot + changes) == listed, conditions
