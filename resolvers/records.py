import strawberry

from engine.records import class_of
from schema.context import Info
from schema.fields import resolver
from schema.memory import ForgetPayload
from schema.nodes import to_node
from schema.record import Node


@strawberry.type
class RecordQuery:
    @resolver("The record with this id, or null if there is none.")
    async def node(self, info: Info, id: strawberry.ID) -> Node | None:
        engine, rights = info.context.engine, info.context.rights
        cls = class_of(id)
        return to_node((await engine.store.get(rights, cls, [id])).get(id)) if cls else None


@strawberry.type
class RecordMutation:
    @resolver(
        "Erases records of any type, their history, and whatever rested only on them. "
        "Ids that name nothing are skipped, so it is safe to repeat."
    )
    async def forget(self, info: Info, ids: list[strawberry.ID]) -> ForgetPayload:
        engine, rights = info.context.engine, info.context.rights
        return ForgetPayload(count=await engine.erasure.forget(rights, ids))
