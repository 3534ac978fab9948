"""Types for the viewer, API keys and tokens."""

from collections.abc import Sequence
from datetime import datetime

import strawberry

from engine.core import rights, scope
from engine.tenancy import keys
from schema.connection import Paginator, PlainConnection
from schema.fields import described, from_attributes

Role = rights.Role
strawberry.enum(
    Role,
    description="READ queries and subscribes. WRITE also stores and erases. ADMIN also manages "
    "keys and settings.",
)


@strawberry.type(description="What the caller may do.")
class Viewer:
    role: Role = described("Its role.")
    scope: list[str] = described("It reaches this scope and those below.")
    reads_ancestors: bool = described("It may also read what the scopes above hold themselves.")
    expires_at: datetime | None = described("When its token expires; null with a key.")


@strawberry.type(description="A key, without its secret.")
class Key:
    id: strawberry.ID = described("Names it to `revokeKey`.")
    name: str | None = described("What it is for.")
    role: Role = described("Its role.")
    scope: list[str] = described("It reaches this scope and those below.")
    reads_ancestors: bool = described("It may also read what the scopes above hold themselves.")
    created_at: datetime = described("When it was made.")
    revoked_at: datetime | None = described("When it stopped working.")

    @staticmethod
    def of(key: keys.Key) -> "Key":
        return from_attributes(Key, key, scope=scope.decode(key.scope))

    @staticmethod
    def wrap(found: Sequence[keys.Key]) -> list["Key"]:
        return [Key.of(key) for key in found]


KEYS: Paginator[PlainConnection[Key]] = Paginator("keys", PlainConnection, Key.wrap)


@strawberry.type(description="The outcome of `createKey`.")
class CreateKeyPayload:
    key: Key = described("The new key.")
    secret: str = described("Send it as a bearer token. It is not stored, and never shown again.")


@strawberry.type(description="The outcome of `createToken`.")
class CreateTokenPayload:
    secret: str = described("Send it as a bearer token.")
    expires_at: datetime = described("When it stops working, and its subscriptions end.")
