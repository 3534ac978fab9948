"""Inputs and results of context queries."""

import strawberry

from engine.reports import context_queries
from engine.reports.context_queries.query import DEFAULT_LIMIT, MAX_LIMIT
from schema.fields import described, optional, provided_fields
from schema.scalars import JSON
from schema.strict_inputs import refuse_nulls


@strawberry.input(
    description="A field must equal a `value`, or what the job's input has at a `path`. Give one "
    "of the two. Where the field is an array, one equal element is enough."
)
class ContextCondition:
    field: str = described("A field of the record, with dots for nested ones.")
    value: JSON | None = optional("A literal, which is only ever data. It cannot be null.")
    path: str | None = optional(
        "A dot path into the input, such as `order.items.0.sku`. It is BAD_INPUT if the input has "
        "nothing there, or null."
    )


@strawberry.input(
    description="Records that a job needs. A field may be left out, but a null or an unset "
    "variable is BAD_INPUT, so that a mistake never widens a query."
)
class ContextQueryInput:
    alias: str = described("Your name for the result, unique in the call.")
    entity: str | None = optional(
        "The source: `memories`, or a listed collection. Defaults to the input's `entity`."
    )
    kind: str | None = optional("A memory's kind, or the value of a document's `kind` field.")
    filter: list[ContextCondition] | None = optional("Conditions that must all hold.")
    limit: int = strawberry.field(
        default=DEFAULT_LIMIT, description=f"The most records to return, up to {MAX_LIMIT}."
    )

    def to_query(self, name: str) -> context_queries.ContextQuery:
        refuse_nulls(name, self)
        conditions = []
        for position, condition in enumerate(self.filter or []):
            refuse_nulls(f"{name}.filter[{position}]", condition)
            conditions.append(context_queries.Condition(**provided_fields(condition)))
        values = provided_fields(self)
        values["filter"] = conditions
        return context_queries.ContextQuery(**values)


@strawberry.type(description="The records that one context query found.")
class ContextQueryResult:
    alias: str = described("The query's alias.")
    entity: str = described("The source that was read.")
    records: list[JSON] = described(
        "JSON objects: the newest memories first, or the documents with the highest `_id`."
    )
    truncated: bool = described("More than `limit` matched.")


@strawberry.type(description="What a context query's `entity` can name.")
class ContextSource:
    name: str = described("`memories`, or the name that a collection is listed under.")
    count: int | None = described(
        "How many records the scope can read, up to the largest Int; null after an error."
    )
    fields: list[str] = described("Dot paths, taken from its listing and its latest 100 records.")
    error: str | None = described("Why it cannot be read now, if it cannot.")
