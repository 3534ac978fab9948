"""GraphQL over HTTP, WebSocket and server-sent events."""

import json
from contextlib import suppress
from datetime import timedelta
from typing import Any, cast

from cross_web import HTTPException
from pymongo.errors import PyMongoError
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.subscriptions import GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types.graphql import OperationType
from strawberry.types.unset import UNSET, UnsetType

from engine.assembly import Engine
from engine.core.errors import BadInput, Forbidden, LimitExceeded, Unauthenticated
from server.api.accept import JSON, Accepted, negotiate
from server.api.auth import Authenticator
from server.api.connections import TRY_AGAIN_LATER, Caller, OpenConnections
from server.api.encoding import encode_message
from server.api.errors import DATABASE_UNAVAILABLE, error_response
from server.api.executor import ApiSchema
from server.api.operations import Operation
from server.api.pages import graphiql_page
from server.api.responses import event_stream, json_response
from server.api.websocket import WebSocketHandler
from server.core.settings import ServerSettings


class _SocketClosed(Exception):
    pass


class GraphQLEndpoint(GraphQL[Caller, None]):
    """The ASGI app at /graphql: authenticates a request or socket, and runs what it asks."""

    schema: ApiSchema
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
            subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL],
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
        _keep_media_type(MutableHeaders(scope=scope))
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
        accepted = negotiate(request.headers.getlist("accept"))
        try:
            response = await self._answer(request, accepted)
        except HTTPException as error:
            response = error_response(BadInput(error.reason), error.status_code)
        except ClientDisconnect:
            raise
        except Exception as error:
            response = error_response(error)
        response.headers["Vary"] = "Accept"
        # Queries come by GET too, and no cache may keep text that can be erased.
        response.headers.setdefault("Cache-Control", "no-store")
        if response.status_code == 405:
            response.headers["Allow"] = "POST" if request.method == "GET" else "GET, POST"
        return response

    async def _answer(self, request: Request, accepted: Accepted) -> Response:
        caller = Caller(self._engine, request)
        caller.rights = await self._auth.authenticate(request.headers)
        self._check_size(int(request.headers.get("content-length", 0)))
        _check_method_and_type(request, accepted)
        asked = await self.parse_http_body(self.request_adapter_class(request))
        assert not isinstance(asked, list), "decode_json refuses batches"

        allowed = {OperationType.QUERY}
        if request.method == "POST":
            allowed.add(OperationType.MUTATION)
        if accepted.allows_stream:
            allowed.add(OperationType.SUBSCRIPTION)
        prepared = await self.schema.prepare(
            asked.query, asked.variables, caller, asked.operation_name, allowed
        )
        kind = prepared.kind if isinstance(prepared, Operation) else None
        if accepted.prefers_stream or kind is OperationType.SUBSCRIPTION:
            return event_stream(await self.schema.results_of(prepared), caller, self._connections)
        return json_response(await self.schema.result_of(prepared), accepted.json_type)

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
        return encode_message(data)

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


def _keep_media_type(headers: MutableHeaders) -> None:
    """Strawberry minds its case, and fails on some parameters, of which none matters here."""
    if given := headers.get("content-type"):
        headers["content-type"] = given.partition(";")[0].strip().lower()


def _check_method_and_type(request: Request, accepted: Accepted) -> None:
    if request.method not in ("GET", "POST"):
        raise HTTPException(405, "GraphQL only supports GET and POST requests.")
    given = request.headers.get("content-type", "")
    if request.method == "POST" and JSON not in given:
        status = 400 if accepted.json_type == JSON else 415
        raise HTTPException(status, f"Content-Type: expected {JSON}, got {given!r:.100}")
