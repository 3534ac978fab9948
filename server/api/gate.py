"""Decides who a caller is."""

import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from engine.errors import Forbidden, Unauthenticated
from engine.rights import ALL_RIGHTS, Rights


class Gate:
    def __init__(self, admin_key: str | None) -> None:
        self._admin_key = admin_key

    async def admit(self, headers: Headers, authorization: object = None) -> Rights:
        if self._admin_key is None:
            _refuse_web_pages(headers)
            return ALL_RIGHTS
        key = _bearer(authorization or headers.get("authorization"))
        if not hmac.compare_digest(key.encode(errors="replace"), self._admin_key.encode()):
            raise Unauthenticated("the key is not valid")
        return ALL_RIGHTS


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _bearer(authorization: object) -> str:
    words = authorization.split() if isinstance(authorization, str) else []
    if len(words) == 2 and words[0].lower() == "bearer":
        return words[1]
    raise Unauthenticated("this server needs a key: send `Authorization: Bearer <key>`")


def _refuse_web_pages(headers: Headers) -> None:
    """With no key, only this keeps out a page in the user's browser, and DNS rebinding."""
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        local = is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        local = False
    if not local:
        raise Forbidden("Host: a server with no key answers only to localhost")
    if origin not in (None, f"http://{host}"):
        raise Forbidden("Origin: a server with no key answers only its own pages")
