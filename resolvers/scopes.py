"""Root fields for the tree of scopes, their counts and their settings."""

from functools import partial

import strawberry

from schema.connection import PlainConnection
from schema.context import Info
from schema.erasure import ForgetPayload
from schema.fields import provided_fields, resolver
from schema.paging import Paging, paged
from schema.record import Reach
from schema.scope import SCOPES, Scope, Stats
from schema.scope_settings import ScopeSettings, ScopeSettingsPatch


@strawberry.type
class ScopeQuery:
    """Queries on a scope's counts, children and settings."""

    @resolver("Counts of what a scope holds.")
    async def stats(self, info: Info, scope: list[str], reach: Reach = Reach.EXACT) -> Stats:
        engine, rights = info.context.engine, info.context.rights
        return Stats.wrap([await engine.stats.of_scope(rights, scope, reach)])[0]

    @paged("The scopes directly under one, by name. `[]` is the root.")
    async def scopes(self, info: Info, paging: Paging, scope: list[str]) -> PlainConnection[Scope]:
        engine, rights = info.context.engine, info.context.rights
        return await SCOPES.page(info, paging, partial(engine.scopes.children, rights, scope))

    @resolver("The settings in force in a scope.")
    async def scope_settings(self, info: Info, scope: list[str]) -> ScopeSettings:
        engine, rights = info.context.engine, info.context.rights
        return ScopeSettings.of(await engine.scope_settings.read(rights, scope))


@strawberry.type
class ScopeMutation:
    """Mutations that configure or erase a whole scope."""

    @resolver(
        "Changes the settings of a scope, and of those below it that do not set their own. "
        "The time zone, language and stop words also apply to what is already stored, and the "
        "others to what is written from now on."
    )
    async def configure_scope(
        self, info: Info, scope: list[str], settings: ScopeSettingsPatch
    ) -> ScopeSettings:
        engine, rights = info.context.engine, info.context.rights
        return ScopeSettings.of(
            await engine.scope_settings.configure(rights, scope, provided_fields(settings))
        )

    @resolver(
        "Erases all that a scope and those below it hold, and counts the memories. "
        "Writes there wait for it, and it finishes after a restart. The root is refused. "
        "`revokeKeys`, which needs ADMIN, also ends the keys and tokens confined to those scopes."
    )
    async def forget_scope(
        self, info: Info, scope: list[str], revoke_keys: bool = False
    ) -> ForgetPayload:
        engine, rights = info.context.engine, info.context.rights
        return ForgetPayload.of(await engine.scopes.forget(rights, scope, revoke_keys=revoke_keys))
