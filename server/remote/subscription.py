"""One subscription on one graphql-transport-ws socket."""

import json
import logging
from collections.abc import Callable, Generator

from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Subprotocol

from server.remote.client import CONNECT_SECONDS, ApiClient, ApiError, Json

_IDLE_SECONDS = 0.5
_CODE_OF_CLOSE = {4401: "UNAUTHENTICATED", 4403: "UNAUTHENTICATED", 4400: "BAD_INPUT"}

# websockets logs a traceback for a lost connection, which the caller reports in one line.
_silent = logging.Logger(__name__)
_silent.addHandler(logging.NullHandler())


def subscribe(
    api: ApiClient, document: str, variables: Json, on_idle: Callable[[], None]
) -> Generator[Json, None, None]:
    """Yield each result's data until an ApiError. After UNAVAILABLE a retry may work."""
    try:
        with connect(
            "ws" + api.url.removeprefix("http"),
            subprotocols=[Subprotocol("graphql-transport-ws")],
            additional_headers=api.authorization,
            proxy=None if api.is_local else True,
            open_timeout=CONNECT_SECONDS,
            close_timeout=1,
            max_size=None,
            logger=_silent,
        ) as socket:
            _send(socket, type="connection_init", payload=api.authorization)
            socket.recv(CONNECT_SECONDS)
            operation = {"query": document, "variables": variables}
            _send(socket, type="subscribe", id="1", payload=operation)
            while True:
                match _receive(socket, on_idle):
                    case {"type": "next", "payload": result}:
                        yield api.data_of(result)
                    case {"type": "error", "payload": errors}:
                        api.data_of({"errors": errors})
                    case {"type": "ping"}:
                        _send(socket, type="pong")
                    case {"type": "complete"}:
                        raise ApiError("The server ended the subscription.", "UNAVAILABLE")
    except ConnectionClosed as closed:
        if closed.rcvd and (code := _CODE_OF_CLOSE.get(closed.rcvd.code)):
            raise api.error(f"The server closed the socket: {closed.rcvd.reason}", code) from None
        raise ApiError(f"Lost the connection to {api.url}.", "UNAVAILABLE") from None
    except InvalidStatus as refusal:
        raise api.http_error(refusal.response.status_code) from None
    except (OSError, WebSocketException) as error:
        raise api.unreachable(error) from None


def _send(socket: ClientConnection, **message: object) -> None:
    socket.send(json.dumps(message))


def _receive(socket: ClientConnection, on_idle: Callable[[], None]) -> object:
    while True:
        try:
            return json.loads(socket.recv(_IDLE_SECONDS))
        except TimeoutError:
            on_idle()
