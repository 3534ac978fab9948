"""Root fields for feedback, archiving, procedures and consolidation."""

from functools import partial

import strawberry

from engine.agent.procedures import ProcedureDraft
from engine.memories.conflicts import resolve_in_favour
from engine.records.strength import WEAK
from schema.context import Info
from schema.fields import provided_fields, resolver
from schema.learning import ArchivePayload, ConsolidationReport, Feedback, ProcedureInput
from schema.memory import Memory
from schema.record import Reach


@strawberry.type
class LearningQuery:
    """The query that finds procedures for an intent."""

    @resolver(
        "The PROCEDURE memories that fit an intent; among like ones, the more successful first."
    )
    async def procedures(
        self,
        info: Info,
        scope: list[str],
        intent: str,
        reach: Reach = Reach.WITH_ANCESTORS,
        first: int = 5,
    ) -> list[Memory]:
        engine, rights = info.context.engine, info.context.rights
        return Memory.wrap(await engine.procedures.for_intent(rights, scope, reach, intent, first))


@strawberry.type
class LearningMutation:
    """Mutations that record use, feedback and outcomes, and archive or consolidate memories."""

    @resolver(
        "Says that memories of a scope or its ancestors were of use. That strengthens them, and "
        "brings them into the session's working memory. Other ids are skipped."
    )
    async def mark_used(
        self, info: Info, scope: list[str], ids: list[strawberry.ID], session: str | None = None
    ) -> list[Memory]:
        engine, rights = info.context.engine, info.context.rights
        return Memory.wrap(await engine.usage.mark_used(rights, scope, ids, session))

    @resolver(
        "Reshapes a memory's forgetting curve and confidence. CORRECT needs `text`, and puts it "
        "in the memory's place."
    )
    async def give_feedback(
        self, info: Info, id: strawberry.ID, feedback: Feedback, text: str | None = None
    ) -> Memory:
        engine, rights = info.context.engine, info.context.rights
        return Memory.of(await engine.usage.give_feedback(rights, id, feedback, text))

    @resolver(
        "Shortens a scope's weak messages and facts to a gist, and keeps the rest for `rehydrate`. "
        "Other kinds are left alone."
    )
    async def archive_memories(
        self, info: Info, scope: list[str], below_strength: float = WEAK
    ) -> ArchivePayload:
        engine, rights = info.context.engine, info.context.rights
        return ArchivePayload(count=await engine.usage.archive(rights, scope, below_strength))

    @resolver("Gives an archived memory its exact text, and its strength, back.")
    async def rehydrate(self, info: Info, id: strawberry.ID) -> Memory:
        return Memory.of(await info.context.engine.usage.rehydrate(info.context.rights, id))

    @resolver("Stores a PROCEDURE memory from its parts.")
    async def remember_procedure(
        self, info: Info, scope: list[str], procedure: ProcedureInput
    ) -> Memory:
        engine, rights = info.context.engine, info.context.rights
        draft = ProcedureDraft(**provided_fields(procedure))
        return Memory.of(await engine.procedures.remember(rights, scope, draft))

    @resolver("Counts one success or failure of a PROCEDURE.")
    async def record_outcome(self, info: Info, id: strawberry.ID, success: bool) -> Memory:
        engine, rights = info.context.engine, info.context.rights
        return Memory.of(await engine.procedures.record_outcome(rights, id, success=success))

    @resolver(
        "Reviews a scope's new and reworded memories: promotes stated preferences and decisions "
        "to facts, folds repeats, flags conflicts and scores novelty. It erases nothing, and a "
        "second run changes nothing. It is a CONFLICT while another run holds the scope."
    )
    async def consolidate(
        self, info: Info, scope: list[str], dry_run: bool = False
    ) -> ConsolidationReport:
        engine, rights = info.context.engine, info.context.rights
        report = await engine.consolidation.consolidate(rights, scope, dry_run=dry_run)
        return ConsolidationReport.of(report)

    @resolver(
        "Resolves a memory's conflicts in its favour. The others stop being valid now, "
        "unless `keepOthers` says that all are true."
    )
    async def resolve_conflict(
        self, info: Info, id: strawberry.ID, keep_others: bool = False
    ) -> Memory:
        engine, rights = info.context.engine, info.context.rights
        resolve = partial(resolve_in_favour, keep_others)
        return Memory.of(await engine.memories.edit(rights, id, resolve))
