"""What the two services share: a connection, and the scopes of apps and users."""

from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

from reverie._conversion import listed
from reverie.client import Client
from reverie.errors import BadInput
from reverie.inputs import Scope


class Service:
    """The base of both services: a client, and the scope that holds their apps.

    Calls run on threads, for ADK may call one service from several event loops.
    """

    def __init__(self, url: str | None, key: str | None, scope: Scope, uri: str | None) -> None:
        self._prefix: list[str] = listed(scope)
        if uri is not None:
            url, self._prefix = _read_uri(uri)
        self._client = Client(url, key=key)

    async def close(self) -> None:
        self._client.close()

    def _scope(self, *names: str) -> list[str]:
        return [*self._prefix, *names]


def to_time(timestamp: float) -> datetime:
    """To the millisecond, as the server keeps it."""
    moment = datetime.fromtimestamp(timestamp, UTC)
    return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


def _read_uri(uri: str) -> tuple[str | None, list[str]]:
    """`reverie://host:port?scope=a`, in which ADK needs a scheme of the service's own."""
    parts = urlsplit(uri)
    options = parse_qsl(parts.query, keep_blank_values=True)
    if any(name != "scope" for name, _ in options):
        raise BadInput("uri: its only option is scope; give a key in REVERIE_KEY")
    scheme = "https" if parts.scheme.endswith("https") else "http"
    url = f"{scheme}://{parts.netloc}{parts.path}" if parts.netloc else None
    return url, [segment for _, segment in options]
