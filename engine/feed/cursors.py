"""Positions as clients hold them.

MongoDB silently accepts a token from another cluster or from before a restore, so a cursor also
carries the deployment's id and a checksum.
"""

import base64
import zlib
from hashlib import blake2b

from engine.core.errors import BadCursor, CursorExpired
from engine.feed.position import Position
from engine.records import Memory
from engine.store.layout import META
from engine.store.store import Store

START_AGAIN = "start again with snapshot: true"

_VERSION = b"\x01"
_ID_BYTES = 8


class Cursors:
    """Encodes positions as cursors, and refuses those of another deployment."""

    def __init__(self, deployment: bytes) -> None:
        self._head = _VERSION + deployment

    @staticmethod
    async def of(store: Store) -> "Cursors":
        """A restore from a dump changes the collection's UUID; other restores rotate the epoch."""
        listed = await store.database.command("listCollections", filter={"name": Memory.collection})
        uuid = bytes(listed["cursor"]["firstBatch"][0]["info"]["uuid"])
        epoch = (await store[META].find_one({"_id": "epoch"}) or {}).get("value", "")
        return Cursors(blake2b(uuid + epoch.encode(), digest_size=_ID_BYTES).digest())

    def encode(self, position: Position) -> str:
        body = self._head + bytes.fromhex(position)
        return base64.urlsafe_b64encode(body + _checksum(body)).decode().rstrip("=")

    def decode(self, cursor: str) -> Position:
        try:
            raw = base64.b64decode(cursor + "=" * (-len(cursor) % 4), b"-_", validate=True)
        except ValueError:
            raw = b""
        body, position = raw[:-4], raw[len(self._head) : -4]
        if len(position) < 9 or raw[-4:] != _checksum(body) or not body.startswith(_VERSION):
            raise BadCursor("after: this is not a cursor from `changes` or `changesCursor`")
        if not body.startswith(self._head):
            raise BadCursor(
                f"after: this cursor is from another deployment or from before a restore; "
                f"{START_AGAIN}"
            )
        return position.hex().upper()


def history_lost() -> CursorExpired:
    return CursorExpired(f"MongoDB no longer holds the changes since this cursor; {START_AGAIN}")


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)
