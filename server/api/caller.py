from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from starlette.requests import HTTPConnection

from engine.assembly import Engine
from engine.errors import Unauthenticated
from engine.rights import Rights
from schema.context import Context


@dataclass(slots=True, eq=False)
class Caller:
    """Whoever is on one HTTP request or one socket."""

    engine: Engine
    connection: HTTPConnection
    rights: Rights | None = None
    connection_params: dict[str, Any] | None = None
    """Strawberry puts a socket's `connection_init` payload here."""
    halt: Callable[[], object] | None = None
    """Stops its open operations at once."""

    def new_context(self) -> Context:
        if self.rights is None:
            raise Unauthenticated("the key or token is no longer valid")
        return Context(self.engine, self.rights)
