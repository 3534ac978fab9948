"""The graphql-transport-ws protocol, with the checks that Strawberry's handler leaves out."""

from typing import Any, cast

from strawberry.http.exceptions import WebSocketDisconnected
from strawberry.subscriptions.protocols.graphql_transport_ws.handlers import (
    BaseGraphQLTransportWSHandler,
)
from strawberry.subscriptions.protocols.graphql_transport_ws.types import Message, SubscribeMessage

from engine.core.errors import LimitExceeded
from server.api.connections import Caller
from server.api.errors import format_error

_TYPES = ("connection_init", "ping", "pong", "subscribe", "complete")


class WebSocketHandler(BaseGraphQLTransportWSHandler[Caller, None]):
    """Rejects malformed messages, and gives the limit on open operations an error code."""

    def on_request_accepted(self) -> None:
        super().on_request_accepted()
        self.context.cancel_operations = self._cancel_operations

    async def handle_message(self, message: Message) -> None:
        fields = cast("dict[str, Any]", message)
        if fields.get("payload") is None:
            fields["payload"] = {}
        well_formed = (
            fields.get("type") in _TYPES
            and isinstance(fields.get("id", ""), str)
            and isinstance(fields["payload"], dict)
        )
        if well_formed:
            await super().handle_message(message)
        else:
            await self.handle_invalid_message("Failed to parse message")

    async def handle_subscribe(self, message: SubscribeMessage) -> None:
        limit = self.max_subscriptions_per_connection
        if limit is None or len(self.operations) < limit or message["id"] in self.operations:
            await super().handle_subscribe(message)
        else:
            error = format_error(LimitExceeded(f"a socket may have {limit} open operations"))
            await self.send_message(
                {"id": message["id"], "type": "error", "payload": [error.formatted]}
            )

    async def handle_task_exception(self, error: Exception) -> None:
        # A subscriber that leaves in the middle of a send is no fault of the server.
        if not isinstance(error, WebSocketDisconnected):
            await super().handle_task_exception(error)

    def _cancel_operations(self) -> None:
        for operation in self.operations.values():
            if operation.task is not None:
                operation.task.cancel()
