"""GraphQL over HTTP, WebSocket and server-sent events."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, cast

from cross_web import HTTPException
from pymongo.errors import PyMongoError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types.unset import UNSET, UnsetType

from engine.assembly import Engine
from engine.errors import BadInput, Forbidden, LimitExceeded, Unauthenticated
from server.api.caller import Caller
from server.api.errors import error_response
from server.api.executor import ApiSchema
from server.api.gate import Gate
from server.api.graphiql import graphiql_page
from server.api.sharing import EncodedData
from server.api.socket import SocketHandler
from server.api.streams import TRY_AGAIN_LATER, EventStream, OpenStreams
from server.core.settings import ServerSettings

_ENCODER = json.JSONEncoder(separators=(",", ":"))


class _Closed(Exception):
    pass


class ApiView(GraphQL[Caller, None]):
    graphql_transport_ws_handler_class = SocketHandler

    def __init__(
        self,
        engine: Engine,
        gate: Gate,
        streams: OpenStreams,
        settings: ServerSettings,
        schema: ApiSchema,
    ) -> None:
        super().__init__(
            schema,
            max_subscriptions_per_connection=settings.limits.max_subscriptions_per_socket,
            allowed_origins=settings.origins,
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL],
            connection_init_wait_timeout=timedelta(seconds=30),
        )
        self._engine = engine
        self._gate = gate
        self._streams = streams

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            with suppress(WebSocketDisconnect, OSError):
                await self._converse(WebSocket(scope, receive, send))
            return
        with suppress(ClientDisconnect):
            response = await self._respond(Request(scope, self._bounded(receive)))
            await response(scope, receive, send)

    async def _converse(self, socket: WebSocket) -> None:
        try:
            self._gate.screen(socket.headers)
        except Forbidden:
            await self.reject_websocket(socket)
            return
        caller = Caller(self._engine, socket)
        with self._streams.hold(caller, socket.close), suppress(_Closed):
            await self.run(socket, caller)

    async def _respond(self, request: Request) -> Response:
        if self.should_render_graphql_ide(self.request_adapter_class(request)):
            return graphiql_page()
        try:
            caller = request.state.caller = Caller(self._engine, request)
            caller.rights = await self._gate.admit(request.headers)
            self._check_size(int(request.headers.get("content-length", 0)))
            return await self.run(request, caller)
        except HTTPException as error:
            return error_response(BadInput(error.reason), error.status_code)
        except ClientDisconnect:
            raise
        except Exception as error:
            return error_response(error)

    async def on_ws_connect(self, context: Caller) -> UnsetType:
        given = {name.lower(): value for name, value in (context.connection_params or {}).items()}
        context.connection_params = None
        try:
            context.rights = await self._gate.admit(
                context.connection.headers, given.get("authorization")
            )
        except (Unauthenticated, Forbidden):
            raise ConnectionRejectionError from None
        except PyMongoError:
            # The key could not be checked, which a client must not take for a refusal.
            await cast("WebSocket", context.connection).close(TRY_AGAIN_LATER, "MongoDB is away")
            raise _Closed from None
        return cast("UnsetType", UNSET)

    async def create_streaming_response(
        self,
        request: Request | WebSocket,
        stream: Callable[[], AsyncIterator[str]],
        sub_response: Response,
        headers: Mapping[str, str],
    ) -> Response:
        return EventStream(cast("Any", stream()), headers, request.state.caller, self._streams)

    def decode_json(self, data: str | bytes) -> object:
        """Strawberry assumes an object, and expects only one kind of failure."""
        try:
            decoded = json.loads(data)
        except (ValueError, RecursionError):
            decoded = None
        if not isinstance(decoded, dict):
            raise json.JSONDecodeError("expected a JSON object", "", 0)
        return decoded

    def encode_json(self, data: Any) -> str:
        payload = data.get("payload", data)
        shared = payload.get("data") if type(payload) is dict and len(payload) == 1 else None
        if type(shared) is not EncodedData:
            return _ENCODER.encode(data)
        result = f'{{"data":{shared.json}}}'
        if payload is data:
            return result
        return f'{{"id":{_ENCODER.encode(data["id"])},"type":"next","payload":{result}}}'

    def _bounded(self, receive: Receive) -> Receive:
        """A chunked body states no length, so it is counted as it comes."""
        size = 0

        async def counting() -> Message:
            nonlocal size
            message = await receive()
            size += len(message.get("body", b""))
            self._check_size(size)
            return message

        return counting

    def _check_size(self, size: int) -> None:
        if size > (most := self._engine.limits.max_body_bytes):
            raise LimitExceeded(f"the request body is larger than {most} bytes")
