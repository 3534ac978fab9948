"""Requests and answers as HTTP has them, and when to try again. Nothing here waits or sends."""

import ipaddress
import json
import os
import random
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import httpx

from reverie._deadline import seconds_left
from reverie.errors import BadInput, ReverieError, Unavailable

DEFAULT_URL = "http://127.0.0.1:8000"
CONNECT_SECONDS = 10

_CODE_OF_STATUS = {
    401: "UNAUTHENTICATED",
    403: "FORBIDDEN",
    413: "LIMIT_EXCEEDED",
    **dict.fromkeys((408, 429, 500, 502, 503, 504), "UNAVAILABLE"),
}
_ERROR_OF_CODE = {cls.code: cls for cls in ReverieError.__subclasses__()}
_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)


class Endpoint:
    """A server's URL and key, and how its responses become data or errors."""

    def __init__(self, url: str | None, key: str | None) -> None:
        self.url = _graphql_url(url or os.environ.get("REVERIE_URL") or DEFAULT_URL)
        self._key = (os.environ.get("REVERIE_KEY", "") if key is None else key).strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise BadInput("key: holds a line break or a character that is not ASCII")

    def http_options(self, timeout: float) -> dict[str, Any]:
        authorization = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        is_local = _is_loopback(self.url.host)
        return {
            "headers": {"Content-Type": "application/json"} | authorization,
            "timeout": _timeouts(timeout),
            # Each watch holds a connection, and must not leave calls waiting for one.
            "limits": httpx.Limits(max_connections=None, max_keepalive_connections=20),
            # A proxy from the environment would reach its own loopback, not this machine's.
            "trust_env": not is_local or self.url.scheme == "https",
        }

    def time_for_request(self, timeout: float) -> httpx.Timeout:
        """The client's timeout, or what an adapter's deadline leaves of it."""
        return _timeouts(min(timeout, self.time_left()))

    def time_left(self) -> float:
        """Raises `Unavailable` once an adapter's deadline has passed."""
        if (left := seconds_left()) <= 0:
            raise Unavailable(f"no answer from {self.url}: timed out")
        return left

    def data_of(self, status: int, body: bytes) -> dict[str, Any]:
        """The data of a GraphQL result, or its first error raised."""
        try:
            result = json.loads(body)
        except ValueError:
            result = None
        match result:
            case {"errors": [{"message": str(message), "extensions": {"code": str(code)}}, *_]}:
                raise _error(code, message)
            case {"data": dict(data)} if data and not result.get("errors"):
                return data
        # A gateway's page may quote the request's headers, so it is left out.
        raise _error(
            _CODE_OF_STATUS.get(status),
            f"{self.url} answered with HTTP {status}, and not as Reverie does",
        )

    @contextmanager
    def connection_errors(self) -> Iterator[None]:
        """Raises a failed request as `Unavailable`."""
        try:
            yield
        except httpx.RequestError as error:
            reason = str(error) or type(error).__name__
            raise Unavailable(f"no answer from {self.url}: {reason}") from error


def encode(document: str, variables: Mapping[str, Any]) -> bytes:
    try:
        request = {"query": document, "variables": variables}
        return json.dumps(request, default=_plain, allow_nan=False, separators=(",", ":")).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"a value cannot be sent as JSON: {error}") from None


class Backoff:
    """Growing pauses between retries, up to a limit on their total time."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._failing_since: float | None = None
        self._pause = 0.05

    def pause_after(self, error: ReverieError, *, repeatable: bool = True) -> float:
        """How long to wait before the next try. Raises the error if there is to be none."""
        if self._failing_since is None:
            self._failing_since = time.monotonic()
        left = self._failing_since + self._seconds - time.monotonic()
        is_safe = repeatable or isinstance(error.__cause__, _NEVER_SENT)
        if not (isinstance(error, Unavailable) and is_safe and left > 0):
            raise error
        self._pause = min(2 * self._pause, 5)
        pause = min(left, random.uniform(self._pause / 2, self._pause))
        if pause >= seconds_left():
            raise error
        return pause


def _timeouts(seconds: float) -> httpx.Timeout:
    return httpx.Timeout(seconds, connect=min(seconds, CONNECT_SECONDS))


def _error(code: str | None, message: str) -> ReverieError:
    error = _ERROR_OF_CODE.get(code, ReverieError)(message)
    error.code = code
    return error


def _plain(value: object) -> object:
    if isinstance(value, datetime):
        # As everywhere in Python, a time with no zone is local.
        return (value if value.tzinfo else value.astimezone()).isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Sequence) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"it is of type {type(value).__name__}")


def _graphql_url(given: str) -> httpx.URL:
    try:
        url = httpx.URL(given.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo or url.query:
        raise BadInput(f"url: expected one such as {DEFAULT_URL}, with no password or query in it")
    return url.copy_with(path=f"{url.path.rstrip('/').removesuffix('/graphql')}/graphql")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
