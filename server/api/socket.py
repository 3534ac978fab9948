"""The graphql-transport-ws protocol, with the checks that Strawberry's handler leaves out."""

from typing import Any, cast

from strawberry.subscriptions.protocols.graphql_transport_ws.handlers import (
    BaseGraphQLTransportWSHandler,
)
from strawberry.subscriptions.protocols.graphql_transport_ws.types import Message

from server.api.caller import Caller

_TYPES = ("connection_init", "ping", "pong", "subscribe", "complete")


class SocketHandler(BaseGraphQLTransportWSHandler[Caller, None]):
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
