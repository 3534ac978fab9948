"""The feed carries on through MongoDB's troubles, and where it cannot be exact it says so."""

import base64
import shutil
import signal
import time
from types import SimpleNamespace

import pytest
from bson import Timestamp

from engine.feed.cursors import Cursors
from engine.feed.position import past
from tests.engine.feed.events import MEMORIES, created, summary
from tests.support.checks import eventually, refused
from tests.support.client import ApiError
from tests.support.server import reverie

TEA = ["tea"]


def roll_the_oplog(mongo):
    """Write elsewhere until MongoDB has dropped everything that its oplog holds now."""
    oplog = mongo.client.local["oplog.rs"]
    newest = oplog.find_one(sort=[("$natural", -1)])["ts"]

    def is_rolled():
        mongo.client.filler.filler.insert_many([{"bytes": bytes(100_000)} for _ in range(2)])
        return oplog.find_one()["ts"] > newest

    eventually(is_rolled, 120)


def recalled(api):
    query = '{ recall(scope: "tea", query: "tea", mode: KEYWORD) { hits { excerpt } } }'
    return {hit["excerpt"] for hit in api(query)["hits"]}


def issuer_of(cursor):
    return Cursors(base64.urlsafe_b64decode(cursor + "==")[1:9])


def position_of(cursor):
    return issuer_of(cursor).decode(cursor)


def test_a_cursor_from_the_future_is_refused(own_server, scope):
    api, in_an_hour = own_server.api, past(Timestamp(int(time.time()) + 3600, 1))
    cursor = issuer_of(api.page(scope)["changesCursor"]).encode(in_an_hour)
    with refused("BAD_CURSOR", "ahead of the database", "snapshot: true"):
        api.changes(scope, after=cursor).next()


def test_a_cursor_from_another_deployment_is_refused(own_server, api, scope):
    with refused("BAD_CURSOR", "another deployment"):
        own_server.api.changes(scope, after=api.page(scope)["changesCursor"]).next()


@pytest.fixture(scope="module")
def rolled(own_mongo, own_server, start_module_server):
    """The oplog has rolled over a write, while one server kept up and another was frozen."""
    awake, frozen = own_server.api, start_module_server(uri=own_mongo.uri, database="outages")
    old = awake.page(TEA)["changesCursor"]
    frozen.api.remember(TEA, "green tea")
    assert recalled(frozen.api) == {"green tea"}
    idle, cut_off = awake.follow(["idle"], **MEMORIES), frozen.api.follow(TEA, **MEMORIES)

    frozen.process.send_signal(signal.SIGSTOP)
    # A read that was already waiting takes the first write along.
    awake.remember(["elsewhere"], "x")
    awake.remember(TEA, "black tea")
    roll_the_oplog(own_mongo)
    frozen.process.send_signal(signal.SIGCONT)
    with pytest.raises(ApiError) as told:
        cut_off.take(1)
    return SimpleNamespace(awake=awake, woken=frozen.api, old=old, idle=idle, told=told.value)


def test_a_cursor_older_than_the_oplog_expires_unless_the_buffer_has_it(rolled):
    with refused("CURSOR_EXPIRED", "start again with snapshot: true"):
        rolled.woken.changes(TEA, after=rolled.old).next()
    replayed = rolled.awake.replay(TEA, rolled.old, **MEMORIES)
    assert summary(replayed)[:2] == created("green tea", "black tea")


def test_an_idle_scopes_cursor_keeps_up_with_the_oplog(rolled):
    now = position_of(rolled.awake.page(TEA)["changesCursor"])
    while position_of(rolled.idle.cursor) < now:
        assert rolled.idle.next()["kind"] == "CHECKPOINT"
    rolled.awake.remember(["idle"], "at last", wait=False)
    replayed = rolled.woken.replay(["idle"], rolled.idle.cursor, **MEMORIES)
    assert summary(replayed) == created("at last")


def test_a_server_that_loses_its_place_says_so_and_rebuilds(rolled):
    assert rolled.told.code == "CURSOR_EXPIRED"
    assert "lost its position" in rolled.told.message
    assert recalled(rolled.woken) == {"green tea", "black tea"}
    again = rolled.woken.changes(TEA, snapshot=True, **MEMORIES)
    assert len(again.until_checkpoint()) == 2
    rolled.awake.remember(TEA, "live", wait=False)
    assert summary(again.take(1)) == created("live")


def test_a_restore_from_a_dump_ends_earlier_cursors_by_itself(own_server, own_mongo, scope):
    api, memories = own_server.api, own_mongo.client.outages.memories
    api.remember(scope, "in the dump")
    dump = list(memories.find())
    api.remember(scope, "lost")
    feed = api.follow(scope, **MEMORIES)

    memories.drop()
    with refused("CURSOR_EXPIRED", "snapshot: true"):
        feed.take(1)
    memories.insert_many(dump)
    with refused("BAD_CURSOR", "before a restore", "snapshot: true"):
        api.changes(scope, after=feed.cursor).next()
    restored = api.changes(scope, snapshot=True, **MEMORIES).until_checkpoint()
    assert summary(restored) == [("SNAPSHOT", "in the dump")]


def test_cursors_reset_after_a_restore_from_files(own_server, own_mongo, scope, tmp_path):
    [node], api = own_mongo.nodes, own_server.api
    api.remember(scope, "in the backup")
    node.client.admin.command("fsync", lock=True)
    shutil.copytree(node.folder / "data", tmp_path / "backup")
    node.client.admin.command("fsyncUnlock")
    api.remember(scope, "lost")
    feed = api.follow(scope, **MEMORIES)

    node.kill()
    shutil.rmtree(node.folder / "data")
    shutil.move(tmp_path / "backup", node.folder / "data")
    node.start()
    own_mongo.primary()
    result = reverie("cursors", "reset", "--mongo-uri", own_mongo.uri, "--database", "outages")
    assert result.returncode == 0, result.stderr

    with refused("CURSOR_EXPIRED", "snapshot: true"):
        feed.take(1)
    with refused("BAD_CURSOR", "before a restore"):
        api.changes(scope, after=feed.cursor).next()
    again = api.changes(scope, snapshot=True, **MEMORIES)
    assert summary(again.until_checkpoint()) == [("SNAPSHOT", "in the backup")]
    api.remember(scope, "new")
    assert summary(api.replay(scope, again.cursor, **MEMORIES)) == created("new")


def readiness(api):
    response = api.http.get("/readyz")
    return response.status_code, response.json()["feed"]


def test_sockets_stay_open_through_a_restart_of_mongodb(own_server, own_mongo, scope):
    [node], api = own_mongo.nodes, own_server.api
    early = api.follow(scope, **MEMORIES)
    start = early.cursor
    api.remember(scope, "before")

    node.kill()
    try:
        during = api.changes(scope, after=start, **MEMORIES)
        with refused("UNAVAILABLE"):
            api.remember(scope, "refused")
        eventually(lambda: readiness(api) == (503, "stalled"))
    finally:
        node.start()
    eventually(lambda: readiness(api) == (200, "ok"), 120)
    api.remember(scope, "after")

    assert summary(early.take(2)) == summary(during.take(2)) == created("before", "after")
