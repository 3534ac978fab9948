import json
from contextlib import AsyncExitStack, aclosing

import pytest

from engine.core.rights import ALL_RIGHTS
from engine.feed import Feed, FeedSettings
from engine.records import RecordType
from engine.store.store import Store
from tests.engine.feed.events import MEMORIES, summary, until_checkpoint
from tests.support.checks import refused


def test_a_memorys_life_arrives_in_order_with_each_state(api, scope):
    feed = api.follow(scope, **MEMORIES)
    [memory] = api.remember(scope, "one")
    api.revise(memory["id"], text="two")
    changes = feed.take(2)
    api.forget(memory["id"])
    changes += feed.take(1)

    assert summary(changes) == [("CREATED", "one"), ("UPDATED", "two"), ("DELETED", None)]
    assert {(c["recordId"], c["type"], tuple(c["scope"])) for c in changes} == {
        (memory["id"], "MEMORY", tuple(scope))
    }
    assert all(change["at"] and change["cursor"] for change in changes)


def test_the_first_checkpoint_covers_earlier_writes(api, scope):
    api.remember(scope, "before", wait=False)
    feed = api.follow(scope, **MEMORIES)
    start = feed.cursor
    api.remember(scope, "after", wait=False)
    assert summary(feed.take(1)) == summary(api.replay(scope, start, **MEMORIES))
    assert summary(api.replay(scope, start, **MEMORIES)) == [("CREATED", "after")]


def test_a_cursor_resumes_inside_a_transaction_under_another_filter(api, scope):
    feed = api.follow(scope, kinds=["FACT"])
    api.remember(scope, "a", {"text": "b", "role": "user"}, "c", {"text": "d", "role": "user"})
    a, c = feed.take(2)

    assert [text for _, text in summary(api.replay(scope, a["cursor"], **MEMORIES))] == list("bcd")
    assert summary(api.replay(scope, c["cursor"], kinds=["MESSAGE"])) == [("CREATED", "d")]


def test_a_lists_cursor_leads_on_from_the_list(api, scope):
    api.remember(scope, "listed")
    both = api.post(
        "query($s: [String!]!) { a: memories(scope: $s) { changesCursor }"
        " b: memories(scope: $s, order: OLDEST_FIRST) { changesCursor } }",
        s=scope,
    )["data"]
    api.remember(scope, "later")
    assert both["a"] == both["b"]
    assert summary(api.replay(scope, both["a"]["changesCursor"], **MEMORIES)) == [
        ("CREATED", "later")
    ]


def test_filters_narrow_erasures_too(api, scope):
    by_session = api.follow(scope, session="s", **MEMORIES)
    by_kind = api.follow(scope, kinds=["FACT"])
    nothing = api.follow(scope, types=[])
    stored = api.remember(scope, {"text": "x", "session": "t"}, {"text": "y", "session": "s"}, "z")
    api.forget(*(memory["id"] for memory in stored))

    for feed, memory in ((by_session, stored[1]), (by_kind, stored[2])):
        assert [(c["kind"], c["recordId"]) for c in feed.take(2)] == [
            ("CREATED", memory["id"]),
            ("DELETED", memory["id"]),
        ]
    assert api.replay(scope, nothing.cursor, types=[]) == []


def test_reach(api, scope):
    middle = [*scope, "a"]
    feeds = {
        reach: api.follow(middle, reach=reach, **MEMORIES)
        for reach in ("EXACT", "WITH_ANCESTORS", "WITH_DESCENDANTS")
    }
    for text, path in (("up", scope), ("aside", [*scope, "ab"]), ("down", [*middle, "b"])):
        api.remember(path, text)
    api.remember(middle, "here")

    assert summary(feeds["EXACT"].take(1)) == [("CREATED", "here")]
    assert [c["node"]["text"] for c in feeds["WITH_ANCESTORS"].take(2)] == ["up", "here"]
    assert [c["node"]["text"] for c in feeds["WITH_DESCENDANTS"].take(2)] == ["down", "here"]


@pytest.mark.parametrize("buffer_mb", [None, 1, 0.001], ids=["buffer", "refilled buffer", "oplog"])
async def test_erased_text_is_not_replayed_though_its_key_is_used_again(
    api, mongo_uri, shared_database, scope, buffer_mb
):
    start = api.page(scope)["changesCursor"]
    [secret] = api.remember(scope, {"text": "secret", "key": "k"})
    api.revise(secret["id"], text="secret too")
    api.forget(secret["id"])
    api.remember(scope, {"text": "public", "key": "k"})

    if buffer_mb is None:
        replayed = summary(api.replay(scope, start, **MEMORIES))
    else:
        async with AsyncExitStack() as stack:
            store = await Store.open(mongo_uri, shared_database.name)
            stack.push_async_callback(store.close)
            cold = Feed(store, FeedSettings(feed_buffer_mb=buffer_mb))
            stack.push_async_callback(cold.stop)
            await cold.start()
            changes = cold.follow(ALL_RIGHTS, scope, types=[RecordType.MEMORY], after=start)
            replayed = await until_checkpoint(await stack.enter_async_context(aclosing(changes)))
    assert replayed == [
        ("CREATED", None),
        ("UPDATED", None),
        ("DELETED", None),
        ("CREATED", "public"),
    ]


def test_a_snapshot_sends_what_exists_oldest_first_and_then_follows(api, scope):
    texts = [f"m{n}" for n in range(250)]
    api.remember(scope, *texts, wait=False)
    api.remember(scope, {"text": "first", "occurredAt": "2001-01-01", "validTo": "2002-01-01"})
    feed = api.changes(scope, snapshot=True, **MEMORIES)
    snapshot = feed.until_checkpoint()
    api.remember(scope, "live", wait=False)

    assert summary(snapshot) == [("SNAPSHOT", text) for text in ["first", *texts]]
    assert {change["cursor"] for change in snapshot} == {None}
    assert summary(feed.take(1)) == [("CREATED", "live")]
    api.forget_scope(scope)


def test_bad_cursors(api, scope):
    own = api.page(scope)["changesCursor"]
    for cursor in ("", "junk", "é", own[:-2], own[:20] + own[21:19:-1] + "A" + own[22:]):
        with refused("BAD_CURSOR", "after"):
            api.changes(scope, after=cursor).next()
    with refused("BAD_INPUT", "snapshot"):
        api.changes(scope, after=own, snapshot=True).next()


def test_server_sent_events(api, scope):
    query = "subscription($s: [String!]!) { changes(scope: $s, types: MEMORY) { kind } }"
    request = {"json": {"query": query, "variables": {"s": scope}}}
    with api.http.stream(
        "POST", "/graphql", headers={"Accept": "text/event-stream"}, **request
    ) as r:
        events = (json.loads(line[5:]) for line in r.iter_lines() if line.startswith("data:"))
        assert next(events) == {"data": {"changes": {"kind": "CHECKPOINT"}}}
        api.remember(scope, "x")
        assert {"data": {"changes": {"kind": "CREATED"}}} in events
