"""Authenticates requests, and disconnects callers whose key or token has ended."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from engine.core import clock
from engine.core.errors import Forbidden, Unauthenticated
from engine.core.rights import ALL_RIGHTS, OPEN, Rights, Role
from engine.records import Document
from engine.store.layout import KEYS
from engine.tenancy.keys import ADMIN_KEY_ID, Keys, is_token
from server.api.connections import OpenConnections

RECHECK_SECONDS = 1

_ADMIN_RIGHTS = Rights(Role.ADMIN, key_id=ADMIN_KEY_ID)


class Authenticator:
    """Turns a request's key or token into rights, and enforces revocation and expiry."""

    def __init__(
        self,
        keys: Keys,
        connections: OpenConnections,
        admin_key: str | None,
        origins: list[str],
        *,
        allow_anonymous: bool,
    ) -> None:
        self._keys = keys
        self._connections = connections
        self._admin_key = admin_key
        self._origins = origins
        self._allows_anonymous = allow_anonymous and admin_key is None
        """True until the first key exists, then false for good."""

    def check_origin(self, headers: Headers) -> None:
        """Protect a server with no keys from other sites' pages and from DNS rebinding."""
        if not self._allows_anonymous:
            return
        host, origin = headers.get("host", ""), headers.get("origin")
        if not _is_local_host(host):
            raise Forbidden(
                f"Host: a server with no key answers only to localhost, got {host!r:.100}"
            )
        if origin is None:
            # Images and scripts are fetched with no Origin.
            is_cross_origin = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        else:
            is_cross_origin = origin == "*" or origin not in (f"http://{host}", *self._origins)
        if is_cross_origin:
            raise Forbidden(
                "Origin: a server with no key answers only its own origin and those listed in "
                f"--cors-origins, got {origin or 'a cross-site request':.100}"
            )

    async def authenticate(self, headers: Headers, authorization: object = None) -> Rights:
        secret = _bearer(authorization or headers.get("authorization"))
        if self._allows_anonymous and secret:
            # The feed may not have reported a new first key yet. It must not count as anonymous.
            await self._require_keys_if_any_exist()
        self.check_origin(headers)
        if self._allows_anonymous and not is_token(secret):
            return ALL_RIGHTS
        if not secret:
            raise Unauthenticated("this server needs a key: send `Authorization: Bearer <key>`")
        given = secret.encode(errors="replace")
        if self._admin_key and hmac.compare_digest(given, self._admin_key.encode()):
            return _ADMIN_RIGHTS
        rights = await self._keys.verify(secret)
        if rights.key_id == OPEN and not self._allows_anonymous:
            raise Unauthenticated("the token is from before this server needed keys")
        return rights

    async def recheck(self) -> None:
        """Disconnect ended tokens, and any revoked key that the feed did not report."""
        now = clock.now()
        self._connections.disconnect(
            lambda rights: bool(rights.expires_at and rights.expires_at <= now)
        )
        await self._require_keys_if_any_exist()
        if in_use := self._connections.key_ids() - {OPEN, ADMIN_KEY_ID}:
            revoked = await self._keys.revoked_among(in_use)
            self._connections.disconnect(lambda rights: rights.key_id in revoked)
        if tokens := await self._keys.revoked_tokens():
            self._connections.disconnect(lambda rights: rights.token_id in tokens)

    def on_document(self, collection: str, document: Document) -> None:
        if collection == KEYS:
            self._require_keys()
            if document["revoked_at"] is not None:
                self._connections.disconnect(lambda rights: rights.key_id == document["_id"])

    def on_reset(self) -> None:
        """`recheck` finds whatever the feed missed."""

    async def _require_keys_if_any_exist(self) -> None:
        if not self._allows_anonymous or await self._keys.any_exist():
            self._require_keys()

    def _require_keys(self) -> None:
        self._allows_anonymous = False
        self._connections.disconnect(lambda rights: rights.key_id == OPEN)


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
