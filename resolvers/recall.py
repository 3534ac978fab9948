"""Root fields for recall, live recall and recall traces."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from functools import partial

import strawberry

from engine.recall import RecallRequest
from schema.connection import PlainConnection
from schema.context import Info
from schema.fields import resolver, subscription
from schema.memory_inputs import MemoryFilter, to_filter
from schema.paging import Paging, paged
from schema.recall import TRACES, Recall, RecallMode, RecallTrace
from schema.record import Reach


@strawberry.type
class RecallQuery:
    """Queries that search memories and list traced searches."""

    @resolver(
        "The memories that best answer a query. The filter is applied before ranking, and "
        "`minRelevance` leaves out weaker hits. It changes nothing, except that `trace`, which "
        "needs the right to write, keeps it for `recallTraces`. With `hyde`, the server's LLM "
        "writes a hypothetical answer, whose embedding is added to the query's."
    )
    async def recall(
        self,
        info: Info,
        scope: list[str],
        query: str,
        reach: Reach = Reach.WITH_ANCESTORS,
        filter: MemoryFilter | None = None,
        mode: RecallMode = RecallMode.BALANCED,
        first: int = 10,
        min_relevance: float | None = None,
        trace: bool = False,
        hyde: bool = False,
    ) -> Recall:
        engine, rights = info.context.engine, info.context.rights
        request = RecallRequest(query, to_filter(filter), mode, first, min_relevance)
        return Recall.of(
            await engine.recall.recall(rights, scope, reach, request, trace=trace, hyde=hyde)
        )

    @paged("The recalls that were made with `trace`, newest first. A scope keeps its last 1,000.")
    async def recall_traces(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
    ) -> PlainConnection[RecallTrace]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.traces.page, rights, scope, reach)
        return await TRACES.page(info, paging, fetch)


@strawberry.type
class RecallSubscription:
    """The subscription that keeps a recall's hits current."""

    @subscription(
        "A recall that stays open: its hits at once, and again when they come in another order "
        "or one of them is revised or superseded. A burst of writes gives one answer."
    )
    async def live_recall(
        self,
        info: Info,
        scope: list[str],
        query: str,
        reach: Reach = Reach.WITH_ANCESTORS,
        filter: MemoryFilter | None = None,
        mode: RecallMode = RecallMode.BALANCED,
        first: int = 10,
        min_relevance: float | None = None,
    ) -> AsyncGenerator[Recall]:
        engine, rights = info.context.engine, info.context.rights
        request = RecallRequest(query, to_filter(filter), mode, first, min_relevance)
        answers = engine.live_recalls.follow(rights, scope, reach, request)
        async with aclosing(answers):
            async for recalled in answers:
                yield Recall.of(recalled)
