"""The graphql-transport-ws protocol, with the checks that Strawberry's handler leaves out."""

from typing import Any, cast

from strawberry.subscriptions.protocols.graphql_transport_ws.handlers import (
    BaseGraphQLTransportWSHandler,
)
from strawberry.subscriptions.protocols.graphql_transport_ws.types import Message, SubscribeMessage

from engine.errors import LimitExceeded
from server.api.caller import Caller
from server.api.errors import present

_TYPES = ("connection_init", "ping", "pong", "subscribe", "complete")


class SocketHandler(BaseGraphQLTransportWSHandler[Caller, None]):
    def on_request_accepted(self) -> None:
        super().on_request_accepted()
        self.context.halt = self._halt

    async def handle_message(self, message: Message) -> None:
        given = cast("dict[str, Any]", message)
        if given.get("payload") is None:
            given["payload"] = {}
        well_formed = (
            given.get("type") in _TYPES
            and isinstance(given.get("id", ""), str)
            and isinstance(given["payload"], dict)
        )
        if well_formed:
            await super().handle_message(message)
        else:
            await self.handle_invalid_message("Failed to parse message")

    async def handle_subscribe(self, message: SubscribeMessage) -> None:
        most = self.max_subscriptions_per_connection
        if most is None or len(self.operations) < most or message["id"] in self.operations:
            await super().handle_subscribe(message)
        else:
            error = present(LimitExceeded(f"a socket may have {most} open operations"))
            await self.send_message(
                {"id": message["id"], "type": "error", "payload": [error.formatted]}
            )

    def _halt(self) -> None:
        for operation in self.operations.values():
            if operation.task is not None:
                operation.task.cancel()
