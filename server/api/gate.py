"""Decides who a caller is, and shuts out those whose key or token has since ended."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from engine import clock
from engine.errors import Forbidden, Unauthenticated
from engine.keys import ADMIN_KEY_ID, Keys, is_token
from engine.records import Document
from engine.rights import ALL_RIGHTS, OPEN, Rights, Role
from engine.store.layout import KEYS
from server.api.streams import OpenStreams

REVIEW_SECONDS = 1

_ADMIN_RIGHTS = Rights(Role.ADMIN, key_id=ADMIN_KEY_ID)


class Gate:
    def __init__(
        self,
        keys: Keys,
        streams: OpenStreams,
        admin_key: str | None,
        origins: list[str],
        *,
        may_open: bool,
    ) -> None:
        self._keys = keys
        self._streams = streams
        self._admin_key = admin_key
        self._origins = origins
        self.is_open = may_open and admin_key is None
        """No key is needed. Once false, it stays false."""

    def screen(self, headers: Headers) -> None:
        """With no key, only this keeps out a page in the user's browser, and DNS rebinding."""
        if not self.is_open:
            return
        host, origin = headers.get("host", ""), headers.get("origin")
        if not _is_local_host(host):
            raise Forbidden("Host: a server with no key answers only to localhost")
        if origin is None:
            # Images and scripts are fetched with no Origin.
            foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        else:
            foreign = origin == "*" or origin not in (f"http://{host}", *self._origins)
        if foreign:
            raise Forbidden("Origin: a server with no key answers only origins that are listed")

    async def admit(self, headers: Headers, authorization: object = None) -> Rights:
        secret = _bearer(authorization or headers.get("authorization"))
        if self.is_open and secret:
            # A key made a moment ago must not meet an open server's screen, or get its rights.
            await self._close_if_keyed()
        self.screen(headers)
        if self.is_open and not is_token(secret):
            return ALL_RIGHTS
        if not secret:
            raise Unauthenticated("this server needs a key: send `Authorization: Bearer <key>`")
        given = secret.encode(errors="replace")
        if self._admin_key and hmac.compare_digest(given, self._admin_key.encode()):
            return _ADMIN_RIGHTS
        rights = await self._keys.verify(secret)
        if rights.key_id == OPEN and not self.is_open:
            raise Unauthenticated("the token is from before this server needed keys")
        return rights

    async def review(self) -> None:
        """The feed is quicker to bring a revocation; this is sure, and also ends expired tokens."""
        now = clock.now()
        self._streams.shut_out(lambda rights: bool(rights.expires_at and rights.expires_at <= now))
        await self._close_if_keyed()
        if in_use := self._streams.key_ids() - {OPEN, ADMIN_KEY_ID}:
            revoked = await self._keys.revoked_among(in_use)
            self._streams.shut_out(lambda rights: rights.key_id in revoked)

    def on_document(self, collection: str, document: Document) -> None:
        if collection == KEYS:
            self._close()
            if document["revoked_at"] is not None:
                self._streams.shut_out(lambda rights: rights.key_id == document["_id"])

    def on_reset(self) -> None:
        """`review` finds whatever the feed missed."""

    async def _close_if_keyed(self) -> None:
        if not self.is_open or await self._keys.any_exist():
            self._close()

    def _close(self) -> None:
        self.is_open = False
        self._streams.shut_out(lambda rights: rights.key_id == OPEN)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _is_local_host(header: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{header}").hostname or "")
    except ValueError:
        return False


def _bearer(authorization: object) -> str:
    words = authorization.split() if isinstance(authorization, str) else []
    return words[1] if len(words) == 2 and words[0].lower() == "bearer" else ""
