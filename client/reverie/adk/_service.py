"""What the two services share: a connection, and the scopes of apps and users."""

from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from functools import wraps
from typing import Any, TypeVar, cast
from urllib.parse import parse_qsl, urlsplit

from reverie._conversion import listed
from reverie._deadline import client_options, deadline
from reverie.client import Client
from reverie.errors import BadInput
from reverie.inputs import Scope

F = TypeVar("F", bound=Callable[..., Coroutine[Any, Any, Any]])


class Service:
    """The base of both services: a client, and the scope that holds their apps.

    Calls run on threads, for ADK may call one service from several event loops.
    """

    def __init__(
        self, url: str | None, key: str | None, scope: Scope, timeout: float | None, uri: str | None
    ) -> None:
        self._prefix: list[str] = listed(scope)
        if uri is not None:
            url, self._prefix, timeout = _read_uri(uri, timeout)
        self._timeout = timeout
        self._client = Client(url, key=key, **client_options(timeout))

    async def close(self) -> None:
        self._client.close()

    def _scope(self, *names: str) -> list[str]:
        return [*self._prefix, *names]


def within_timeout(method: F) -> F:
    """All the requests that the method makes share the service's `timeout`."""

    @wraps(method)
    async def limited(self: Service, /, *args: Any, **kwargs: Any) -> Any:
        with deadline(self._timeout):
            return await method(self, *args, **kwargs)

    return cast(F, limited)


def to_time(timestamp: float) -> datetime:
    """To the millisecond, as the server keeps it."""
    moment = datetime.fromtimestamp(timestamp, UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


def _read_uri(uri: str, timeout: float | None) -> tuple[str | None, list[str], float | None]:
    """`reverie://host:port?scope=a&timeout=5`, in which ADK needs a scheme of the service's own."""
    parts = urlsplit(uri)
    options = parse_qsl(parts.query, keep_blank_values=True)
    if any(name not in ("scope", "timeout") for name, _ in options):
        raise BadInput("uri: its only options are scope and timeout; give a key in REVERIE_KEY")
    if (seconds := dict(options).get("timeout")) is not None:
        try:
            timeout = float(seconds)
        except ValueError:
            raise BadInput(f"uri: expected a timeout in seconds, got {seconds!r}") from None
    scheme = "https" if parts.scheme.endswith("https") else "http"
    url = f"{scheme}://{parts.netloc}{parts.path}" if parts.netloc else None
    return url, [segment for name, segment in options if name == "scope"], timeout
