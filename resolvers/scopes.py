from functools import partial

import strawberry

from schema.connection import PlainConnection
from schema.context import Info
from schema.fields import mirror, resolver
from schema.memory import ForgetPayload
from schema.record import Reach
from schema.scope import SCOPES, Scope, Stats


@strawberry.type
class ScopeQuery:
    @resolver("Counts of what a scope holds.")
    async def stats(self, info: Info, scope: list[str], reach: Reach = Reach.EXACT) -> Stats:
        engine, rights = info.context.engine, info.context.rights
        return mirror(Stats, await engine.scopes.stats(rights, scope, reach))

    @resolver("The scopes directly under one, by name. `[]` is the root.")
    async def scopes(
        self, info: Info, scope: list[str], first: int = 20, after: str | None = None
    ) -> PlainConnection[Scope]:
        engine, rights = info.context.engine, info.context.rights
        return await SCOPES.one(info, first, after, partial(engine.scopes.children, rights, scope))


@strawberry.type
class ScopeMutation:
    @resolver(
        "Erases all that a scope and those below it hold, and counts the memories. "
        "Repeat it if it was cut short. The root is refused."
    )
    async def forget_scope(self, info: Info, scope: list[str]) -> ForgetPayload:
        engine, rights = info.context.engine, info.context.rights
        return ForgetPayload(count=await engine.erasure.forget_scope(rights, scope))
