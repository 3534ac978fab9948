"""GraphQL over HTTP, WebSocket and server-sent events."""

import json
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, cast

from cross_web import HTTPException
from pymongo.errors import PyMongoError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types.unset import UNSET, UnsetType

from engine.assembly import Engine
from engine.core.errors import BadInput, Forbidden, LimitExceeded, Unauthenticated
from server.api.auth import Authenticator
from server.api.connections import TRY_AGAIN_LATER, Caller, OpenConnections
from server.api.encoding import EncodedData, LargeData, encode
from server.api.errors import DATABASE_UNAVAILABLE, error_response
from server.api.executor import ApiSchema
from server.api.pages import graphiql_page
from server.api.streaming import ClosableStream
from server.api.websocket import WebSocketHandler
from server.core.settings import ServerSettings


class _SocketClosed(Exception):
    pass


class GraphQLEndpoint(GraphQL[Caller, None]):
    """The ASGI app at /graphql: authenticates a request or socket, then has Strawberry run it."""

    graphql_transport_ws_handler_class = WebSocketHandler

    def __init__(
        self,
        engine: Engine,
        auth: Authenticator,
        connections: OpenConnections,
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
        self._auth = auth
        self._connections = connections

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            with suppress(WebSocketDisconnect, OSError):
                await self._serve_websocket(WebSocket(scope, receive, send))
            return
        with suppress(ClientDisconnect):
            response = await self._serve_http(Request(scope, self._limit_body(receive)))
            await response(scope, receive, send)

    async def _serve_websocket(self, socket: WebSocket) -> None:
        try:
            self._auth.check_origin(socket.headers)
        except Forbidden:
            await self.reject_websocket(socket)
            return
        caller = Caller(self._engine, socket)
        with self._connections.track(caller, socket.close), suppress(_SocketClosed):
            await self.run(socket, caller)

    async def _serve_http(self, request: Request) -> Response:
        if self.should_render_graphql_ide(self.request_adapter_class(request)):
            return graphiql_page()
        try:
            caller = request.state.caller = Caller(self._engine, request)
            caller.rights = await self._auth.authenticate(request.headers)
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
            context.rights = await self._auth.authenticate(
                context.connection.headers, given.get("authorization")
            )
        except (Unauthenticated, Forbidden):
            raise ConnectionRejectionError from None
        except PyMongoError:
            # The key could not be checked. The client should retry, not drop the key.
            await cast("WebSocket", context.connection).close(TRY_AGAIN_LATER, DATABASE_UNAVAILABLE)
            raise _SocketClosed from None
        return cast("UnsetType", UNSET)

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        if isinstance(data := response_data.get("data"), LargeData):
            return StreamingResponse(data.chunks(response_data), media_type="application/json")
        return super().create_response(response_data, sub_response)

    async def create_streaming_response(
        self,
        request: Request | WebSocket,
        stream: Callable[[], AsyncIterator[str]],
        sub_response: Response,
        headers: Mapping[str, str],
    ) -> Response:
        return ClosableStream(
            cast("Any", stream()), headers, request.state.caller, self._connections
        )

    def decode_json(self, data: str | bytes) -> object:
        """Strawberry assumes a JSON object, and catches only JSONDecodeError."""
        try:
            decoded = json.loads(data)
        except (ValueError, RecursionError):
            decoded = None
        if not isinstance(decoded, dict):
            raise json.JSONDecodeError("expected a JSON object", "", 0)
        return decoded

    def encode_json(self, data: Any) -> str:
        """Reuse the JSON of a result that subscribers share."""
        payload = data.get("payload", data)
        shared = payload.get("data") if type(payload) is dict and len(payload) == 1 else None
        if type(shared) is not EncodedData:
            return encode(data)
        result = f'{{"data":{shared.json}}}'
        if payload is data:
            return result
        return f'{{"id":{encode(data["id"])},"type":"next","payload":{result}}}'

    def _limit_body(self, receive: Receive) -> Receive:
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
        if size > (limit := self._engine.limits.max_body_bytes):
            raise LimitExceeded(f"the request body is larger than {limit} bytes")
