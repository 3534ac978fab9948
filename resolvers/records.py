"""Root fields that take the id of a record of any type."""

import strawberry

from schema.context import Info
from schema.fields import resolver
from schema.memory import ForgetPayload
from schema.provenance import Provenance, ProvenanceDirection
from schema.record import Node, to_node


@strawberry.type
class RecordQuery:
    """Queries that fetch any record, or its provenance, by id."""

    @resolver("The record with this id, or null if there is none.")
    async def node(self, info: Info, id: strawberry.ID) -> Node | None:
        engine, rights = info.context.engine, info.context.rights
        return to_node(await engine.store.node(rights, id))

    @resolver("Traces a record back to its source memories, or a memory to its derived records.")
    async def provenance(
        self,
        info: Info,
        id: strawberry.ID,
        direction: ProvenanceDirection = ProvenanceDirection.SOURCES,
        depth: int = 3,
        first: int = 100,
    ) -> Provenance:
        engine, rights = info.context.engine, info.context.rights
        return Provenance.of(await engine.provenance.trace(rights, id, direction, depth, first))


@strawberry.type
class RecordMutation:
    """The mutation that erases any records by id."""

    @resolver(
        "Erases records of any type, their history, and whatever was derived only from them. "
        "Ids that name nothing are skipped, so it is safe to repeat."
    )
    async def forget(self, info: Info, ids: list[strawberry.ID]) -> ForgetPayload:
        engine, rights = info.context.engine, info.context.rights
        return ForgetPayload(count=await engine.erasure.forget(rights, ids))
