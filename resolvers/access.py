"""Root fields for the viewer, API keys and tokens."""

from functools import partial

import strawberry

from engine.core.scope import decode
from schema.access import KEYS, CreateKeyPayload, CreateTokenPayload, Key, Role, Viewer
from schema.connection import PlainConnection
from schema.context import Info
from schema.fields import from_attributes, resolver
from schema.paging import Paging, paged


@strawberry.type
class AccessQuery:
    """Queries on the caller's rights and on API keys."""

    @resolver("What the caller may do.")
    def viewer(self, info: Info) -> Viewer:
        rights = info.context.rights
        return from_attributes(Viewer, rights, scope=decode(rights.scope))

    @paged("The keys for the caller's scope and those below, oldest first. It needs ADMIN.")
    async def keys(self, info: Info, paging: Paging) -> PlainConnection[Key]:
        engine, rights = info.context.engine, info.context.rights
        return await KEYS.page(info, paging, partial(engine.keys.page, rights))


@strawberry.type
class AccessMutation:
    """Mutations that create and revoke keys, and mint tokens."""

    @resolver(
        "Makes a key with no more rights than the caller's. It needs ADMIN. "
        "From the first key on, every request needs one."
    )
    async def create_key(
        self,
        info: Info,
        scope: list[str],
        role: Role,
        reads_ancestors: bool = False,
        name: str | None = None,
    ) -> CreateKeyPayload:
        key, secret = await info.context.engine.keys.create(
            info.context.rights, role, scope, reads_ancestors=reads_ancestors, name=name
        )
        return CreateKeyPayload(key=Key.of(key), secret=secret)

    @resolver("Ends a key, its tokens, and their subscriptions on every server. It needs ADMIN.")
    async def revoke_key(self, info: Info, id: strawberry.ID) -> Key:
        return Key.of(await info.context.engine.keys.revoke(info.context.rights, id))

    @resolver(
        "Mints a token for a browser, with no more rights than the caller's key and for at most "
        "a day. Any key can; a token cannot."
    )
    async def create_token(
        self,
        info: Info,
        scope: list[str],
        role: Role = Role.READ,
        reads_ancestors: bool = False,
        ttl_seconds: int = 900,
    ) -> CreateTokenPayload:
        secret, expires_at = await info.context.engine.keys.mint(
            info.context.rights, role, scope, reads_ancestors=reads_ancestors, seconds=ttl_seconds
        )
        return CreateTokenPayload(secret=secret, expires_at=expires_at)
