"""Subscribers that are slow, that vanish, or whose results fail."""

import json
import re
import socket
import struct
from datetime import UTC, datetime, timedelta

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from tests.engine.feed.events import MEMORIES, created, summary
from tests.support.checks import eventually
from tests.support.client import CHANGES, ApiError, Subscription

KINDS = CHANGES.replace("FIELDS", "kind")


def subscribers(server):
    metrics = server.api.http.get("/metrics").text
    return float(re.search(r"^reverie_subscribers (\S+)", metrics, re.M)[1])


def reset(connection):
    """End a TCP connection as a crashed peer's system does, with no closing handshake."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def bulky(key):
    return {"key": key, "text": "x", "metadata": {"padding": "x" * 10_000}}


def stall(api, scope):
    """A subscriber that reads only when asked, and is shown all metadata 40 times over."""
    copies = " ".join(f"copy{n}: metadata" for n in range(40))
    document = CHANGES.replace("FIELDS", f"kind node {{ ... on Memory {{ key {copies} }} }}")
    deaf = api.socket(max_queue=1, ping_interval=None, close_timeout=0)
    stalled = Subscription(deaf, None, document, {"scope": scope, **MEMORIES})
    stalled.until_checkpoint()
    return stalled


def open_raw(server, steps, scope):
    """A connection that has sent only the first steps of subscribing."""

    def frame(message):
        body = json.dumps(message).encode()
        length = bytes([0x80 | len(body)]) if len(body) < 126 else b"\xfe" + len(body).to_bytes(2)
        return b"\x81" + length + bytes(4) + body

    upgrade = (
        b"GET /graphql HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n"
        b"Sec-WebSocket-Protocol: graphql-transport-ws\r\n\r\n"
    )
    request = {"query": KINDS, "variables": {"scope": scope, "snapshot": True}}
    exchanges = [
        (upgrade, b"101"),
        (frame({"type": "connection_init"}), b"connection_ack"),
        (frame({"type": "subscribe", "id": "1", "payload": request}), b"SNAPSHOT"),
        (b"", b"CHECKPOINT"),
    ]
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    received = b""
    for step, (message, answer) in enumerate(exchanges[:steps], 1):
        connection.sendall(message)
        while step < steps and answer not in received:
            received += connection.recv(65536)
    return connection


def test_sockets_dropped_without_a_close_leave_nothing_behind(faulty_server, scope):
    faulty_server.api.remember(scope, *map(str, range(40)), wait=False)
    eventually(lambda: subscribers(faulty_server) == 0)
    settled = [open_raw(faulty_server, 5, scope) for _ in range(40)]
    assert subscribers(faulty_server) == 40

    for steps in [1, 2, 3, 4] * 15:
        reset(open_raw(faulty_server, steps, scope))
    request = {"json": {"query": KINDS, "variables": {"scope": scope}}}
    with faulty_server.api.http.stream(
        "POST", "/graphql", headers={"Accept": "text/event-stream"}, **request
    ) as response:
        next(line for line in response.iter_lines() if "CHECKPOINT" in line)
    for connection in settled:
        reset(connection)

    eventually(lambda: subscribers(faulty_server) == 0)
    assert "Exception" not in faulty_server.output()


def test_a_subscriber_that_stops_reading_delays_nobody_and_misses_nothing(faulty_server, scope):
    """The server's memory is watched while the stalled one comes to be owed 120 MB more."""
    api, process = faulty_server.client(), psutil.Process(faulty_server.process.pid)
    stalled = stall(api, scope)
    reading = api.follow(scope, **MEMORIES)

    def write(keys):
        api.remember(scope, *map(bulky, keys))
        assert len(reading.take(len(keys))) == len(keys)

    keys = [str(n) for n in range(350)]
    write(keys[:50])
    before = process.memory_info().rss
    for at in range(50, 350, 50):
        write(keys[at : at + 50])
    assert process.memory_info().rss - before < 60 * 2**20

    assert [change["node"]["key"] for change in stalled.take(350)] == keys
    api.remember(scope, {"key": "live", "text": "live"}, wait=False)
    assert stalled.take(1)[0]["node"]["key"] == "live"
    api.forget_scope(scope)
    api.close()


def test_a_resolver_that_raises_is_internal_and_the_feed_goes_on(faulty_server, scope):
    api = faulty_server.client()
    feed = api.follow(scope, **MEMORIES)
    api.remember(scope, {"text": "raise", "key": "inner detail"}, "fine", wait=False)
    with pytest.raises(ApiError) as caught:
        feed.take(1)
    assert caught.value.code == "INTERNAL"
    assert "inner detail" not in str(caught.value) + faulty_server.output()
    assert summary(feed.take(1)) == created("fine")
    api.close()


def test_a_change_is_held_back_while_its_links_cannot_be_read(faulty_server, scope):
    api = faulty_server.client()
    feeds = [api.follow(scope, **MEMORIES) for _ in range(2)]
    api.remember(scope, "outage", "next", wait=False)
    assert [summary(feed.take(2)) for feed in feeds] == [created("outage", "next")] * 2
    api.close()


def test_a_replay_withholds_what_has_expired_though_its_erasure_is_late(api, scope):
    start = api.page(scope)["changesCursor"]
    soon = datetime.now(UTC) + timedelta(seconds=1)
    brief, kept = api.remember(scope, "brief", {"text": "kept", "expiresAt": "2999-01-01"})
    api.revise(brief["id"], expiresAt=soon.isoformat())
    eventually(lambda: datetime.now(UTC) > soon)

    replayed = summary(api.replay(scope, start, **MEMORIES))
    assert replayed[:3] == [("CREATED", None), ("CREATED", "kept"), ("UPDATED", None)]
    snapshot = api.changes(scope, snapshot=True, **MEMORIES).until_checkpoint()
    assert [change["recordId"] for change in snapshot] == [kept["id"]]


def test_shutdown_says_going_away_despite_a_stalled_subscriber_and_a_cursor_outlives_it(
    faulty_server, api, scope
):
    stall(faulty_server.api, scope)
    feed = faulty_server.api.follow(scope, **MEMORIES)
    api.remember(scope, *map(bulky, map(str, range(40))), "b", "c", wait=False)
    cursor = feed.take(42)[-2]["cursor"]

    assert faulty_server.stop() == 0
    with pytest.raises(ConnectionClosed) as closed:
        feed.take(1)
    assert closed.value.rcvd.code == 1001
    api.remember(scope, "d", wait=False)
    resumed = faulty_server.start().api.changes(scope, after=cursor, **MEMORIES)
    assert summary(resumed.until_checkpoint()) == created("c", "d")
    api.forget_scope(scope)
    assert resumed.take(1)[0]["kind"] == "DELETED"
    resumed.close()
