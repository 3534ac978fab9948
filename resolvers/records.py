"""Root fields that take the id of a record of any type."""

import strawberry

from schema.context import Info
from schema.erasure import ForgetPayload
from schema.fields import resolver
from schema.provenance import Provenance, ProvenanceDirection
from schema.record import Node, to_node, to_nodes


@strawberry.type
class RecordQuery:
    """Queries that fetch any record, or its provenance, by id."""

    @resolver("The record with this id, or null if there is none.")
    async def node(self, info: Info, id: strawberry.ID) -> Node | None:
        engine, rights = info.context.engine, info.context.rights
        return to_node(await engine.store.node(rights, id))

    @resolver("The record for each id, in the same order, with null where there is none.")
    async def nodes(self, info: Info, ids: list[strawberry.ID]) -> list[Node | None]:
        engine, rights = info.context.engine, info.context.rights
        engine.limits.check_batch("ids", ids)
        found = await engine.store.nodes(rights, ids)
        wrapped = iter(to_nodes([*filter(None, found)]))
        return [None if each is None else next(wrapped) for each in found]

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
        return ForgetPayload.of(await engine.erasure.forget(rights, ids))
