"""Where the feed cannot be exact, it says so."""

import base64
import shutil
import signal
import subprocess
import time

from bson import Timestamp

from engine.feed.cursors import Cursors
from engine.feed.position import past
from tests.feed.events import MEMORIES, created, summary
from tests.support.checks import eventually, refused
from tests.support.server import REVERIE, clean_environment


def roll_the_oplog(mongo):
    """Write elsewhere until MongoDB has dropped everything that its oplog holds now."""
    oplog = mongo.client.local["oplog.rs"]
    newest = oplog.find_one(sort=[("$natural", -1)])["ts"]

    def is_rolled():
        mongo.client.filler.filler.insert_many([{"bytes": bytes(100_000)} for _ in range(2)])
        return oplog.find_one()["ts"] > newest

    eventually(is_rolled, 120)


def cursor_at(seconds, like):
    deployment = base64.urlsafe_b64decode(like + "==")[1:9]
    return Cursors(deployment).encode(past(Timestamp(int(seconds), 1)))


def test_a_cursor_from_the_future_is_refused(api, scope):
    genuine = api.page(scope)["changesCursor"]
    with refused("BAD_CURSOR", "ahead of the database", "snapshot: true"):
        api.changes(scope, after=cursor_at(time.time() + 3600, genuine)).next()


def test_when_the_oplog_rolls_over(start_server, fragile, scope):
    server = start_server("--checkpoint-seconds", 0.1, uri=fragile.uri)
    old = server.api.page(scope)["changesCursor"]
    server.api.remember(scope, "lost from the oplog")
    idle = server.api.follow(scope, **MEMORIES)

    roll_the_oplog(fragile)
    now = server.api.follow(scope, **MEMORIES).cursor
    while base64.urlsafe_b64decode(idle.cursor + "==") < base64.urlsafe_b64decode(now + "=="):
        assert idle.next()["kind"] == "CHECKPOINT"
    server.api.remember(scope, "next")

    # The buffer outlives the oplog; a server that has only the oplog cannot go back so far.
    assert summary(server.api.replay(scope, old, **MEMORIES)) == created(
        "lost from the oplog", "next"
    )
    cold = start_server(uri=fragile.uri).api
    with refused("CURSOR_EXPIRED", "start again with snapshot: true"):
        cold.changes(scope, after=old).next()
    assert summary(cold.replay(scope, idle.cursor, **MEMORIES)) == created("next")


def test_a_server_that_loses_its_place_says_so_and_rebuilds(start_server, fragile, scope):
    frozen, other = start_server(uri=fragile.uri), start_server(uri=fragile.uri)
    recall = """query($s: [String!]!) {
      recall(scope: $s, query: "tea", mode: KEYWORD) { hits { excerpt } } }"""
    frozen.api.remember(scope, "green tea")
    assert frozen.api(recall, s=scope)["hits"] == [{"excerpt": "green tea"}]
    feed = frozen.api.follow(scope, **MEMORIES)

    frozen.process.send_signal(signal.SIGSTOP)
    # A read that was already waiting takes the first write along.
    other.api.remember(["elsewhere"], "x")
    other.api.remember(scope, "black tea")
    roll_the_oplog(fragile)
    frozen.process.send_signal(signal.SIGCONT)

    with refused("CURSOR_EXPIRED", "lost its place", "snapshot: true"):
        feed.take(1)
    assert {hit["excerpt"] for hit in frozen.api(recall, s=scope)["hits"]} == {
        "green tea",
        "black tea",
    }
    again = frozen.api.changes(scope, snapshot=True, **MEMORIES)
    assert len(again.until_checkpoint()) == 2
    other.api.remember(scope, "live")
    assert summary(again.take(1)) == created("live")


def test_a_restore_from_a_dump_ends_earlier_cursors_by_itself(
    start_server, mongo, database_name, scope
):
    api, memories = start_server().api, mongo[database_name].memories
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


def test_cursors_reset_after_a_restore_from_files(
    start_server, fragile, database_name, scope, tmp_path
):
    [node], api = fragile.nodes, start_server(uri=fragile.uri).api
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
    fragile.primary()
    flags = ["--mongo-uri", fragile.uri, "--database", database_name]
    subprocess.run([*REVERIE, "cursors", "reset", *flags], env=clean_environment(), check=True)

    with refused("CURSOR_EXPIRED", "snapshot: true"):
        feed.take(1)
    with refused("BAD_CURSOR", "before a restore"):
        api.changes(scope, after=feed.cursor).next()
    again = api.changes(scope, snapshot=True, **MEMORIES)
    assert summary(again.until_checkpoint()) == [("SNAPSHOT", "in the backup")]
    api.remember(scope, "new")
    assert summary(api.replay(scope, again.cursor, **MEMORIES)) == created("new")
