"""What the tools work on, whichever way they are served."""

from dataclasses import dataclass
from typing import Any, Protocol

Json = dict[str, Any]


class ToolError(Exception):
    """A failure for the model to read. Its code is one of the API's."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")


@dataclass(frozen=True)
class Scopes:
    """The scopes that the tools may change. They also read those above."""

    own: list[str]
    global_: list[str] | None = None
    """The parent of a project's scope."""

    def may_change(self, scope: list[str]) -> bool:
        return scope in (self.own, self.global_)


class Backend(Protocol):
    async def execute(self, document: str, **variables: object) -> Json:
        """The data of a GraphQL operation, or its first error as a ToolError."""

    async def scopes(self) -> Scopes: ...

    async def describe(self) -> Json:
        """What a user may want to know about the server."""


def global_scope(key_scope: list[str]) -> list[str]:
    """Never the root, whose memories every other scope would read."""
    return key_scope or ["mcp"]
