"""`reverie`, with faults that no request can cause and with pings that do not take 20 seconds."""

from functools import partialmethod

import uvicorn
from pymongo.errors import AutoReconnect

import schema.change
from server.cli.main import main

to_node = schema.change.to_node
outages = [AutoReconnect("no primary")] * 3


def to_node_or_fail(record):
    text = getattr(record, "text", "")
    if text == "raise":
        raise RuntimeError(record.key)
    if text == "outage" and outages:
        raise outages.pop()
    return to_node(record)


schema.change.to_node = to_node_or_fail
uvicorn.Config.__init__ = partialmethod(
    uvicorn.Config.__init__, ws_ping_interval=0.2, ws_ping_timeout=0.2
)
main()
