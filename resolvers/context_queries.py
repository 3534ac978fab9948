"""Root fields for context queries and their sources."""

import strawberry

from schema.context import Info
from schema.context_query import ContextQueryInput, ContextQueryResult, ContextSource
from schema.fields import from_attributes, resolver
from schema.record import Reach
from schema.scalars import JSON
from schema.strict_inputs import refuse_unset_variables


@strawberry.type
class ContextQueryQuery:
    """Queries that run context queries and describe their sources."""

    @resolver(
        "The records that a job needs: one result for each query, in the same order. `input` is "
        'the job\'s, and refers to a source as `{"entity": "orders"}`. `reach` is for memories.'
    )
    async def context_queries(
        self,
        info: Info,
        scope: list[str],
        queries: list[ContextQueryInput],
        input: JSON | None = None,
        reach: Reach = Reach.EXACT,
    ) -> list[ContextQueryResult]:
        engine, rights = info.context.engine, info.context.rights
        refuse_unset_variables(info, "queries")
        if input is not None:
            refuse_unset_variables(info, "input")
        converted = [
            query.to_query(f"queries[{position}]") for position, query in enumerate(queries)
        ]
        results = await engine.context_queries.resolve(
            rights, scope, reach, input, converted, info.context.context_query_budget
        )
        return [from_attributes(ContextQueryResult, each) for each in results]

    @resolver("The sources that context queries can read in a scope, by name.")
    async def context_sources(
        self, info: Info, scope: list[str], reach: Reach = Reach.EXACT
    ) -> list[ContextSource]:
        engine, rights = info.context.engine, info.context.rights
        described = await engine.context_queries.describe(
            rights, scope, reach, info.context.context_query_budget
        )
        return [from_attributes(ContextSource, each) for each in described]
