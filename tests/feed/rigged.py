"""`reverie`, with faults that no request can cause and with pings that do not take 20 seconds."""

import signal
from functools import partialmethod

import uvicorn
from pymongo.errors import AutoReconnect

import schema.change
from engine.feed import Feed
from server.cli.main import main

to_node, start = schema.change.to_node, Feed.start
outages = [AutoReconnect("no primary")] * 3


def to_node_or_fail(record):
    text = getattr(record, "text", "")
    if text == "raise":
        raise RuntimeError(record.key)
    if text == "outage" and outages:
        raise outages.pop()
    return to_node(record)


async def start_and_report(feed):
    signal.signal(signal.SIGUSR1, lambda *_: print(f"subscribers={feed.subscribers}", flush=True))
    await start(feed)


schema.change.to_node, Feed.start = to_node_or_fail, start_and_report
uvicorn.Config.__init__ = partialmethod(
    uvicorn.Config.__init__, ws_ping_interval=0.2, ws_ping_timeout=0.2
)
main()
