"""Turns a request's query and variables into an operation that is ready to run."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

from graphql import GraphQLSchema
from strawberry.execution.is_awaitable import optimized_is_awaitable
from strawberry.types.graphql import OperationType

from engine.core.errors import BadInput
from engine.core.limits import MAX_LIST_LENGTH
from schema.context import Context
from server.api.cost import check_cost
from server.api.documents import MAX_ERRORS, ParsedDocument, parse_document
from server.api.errors import InvalidOperation
from server.api.execution import BoundedExecutor
from server.api.variables import are_small, check_variables
from server.core.settings import ApiLimits

T = TypeVar("T")

CACHED_DOCUMENTS = 512
MAX_CACHED_LENGTH = 16_000
MAX_INLINE_LENGTH = 1000
"""A longer document is parsed on a thread."""


@dataclass(frozen=True, slots=True)
class Operation:
    """A query, mutation or subscription that passed every check, with its variables bound."""

    query: ParsedDocument
    executor: BoundedExecutor
    first_field: str

    @property
    def kind(self) -> OperationType:
        return OperationType(self.executor.operation.operation.value)


class OperationBuilder:
    """Parses and validates a request, and checks it against the limits."""

    def __init__(self, schema: GraphQLSchema, limits: ApiLimits) -> None:
        self._schema = schema
        self._limits = limits
        self._documents: OrderedDict[str, ParsedDocument] = OrderedDict()
        # More threads would only take more turns from the event loop.
        self._thread = ThreadPoolExecutor(1, "graphql")
        self._key_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def build(
        self, query: object, variables: object, name: object, context: Context
    ) -> Operation:
        if not isinstance(query, str) or not query:
            raise BadInput("query: the request needs a GraphQL document, as a string")
        if not isinstance(variables, dict | None) or not isinstance(name, str | None):
            raise BadInput("expected variables to be an object and operationName a string")
        parsed = await self._parse(query, context)
        bind = partial(self._bind, parsed, variables or {}, name, context)
        if len(query) <= MAX_CACHED_LENGTH and are_small(variables):
            return bind()
        return await self._on_thread(bind, context)

    async def _parse(self, query: str, context: Context) -> ParsedDocument:
        if (parsed := self._documents.get(query)) is not None:
            self._documents.move_to_end(query)
            return parsed
        parse = partial(parse_document, self._schema, query, self._limits)
        is_short = len(query) <= MAX_INLINE_LENGTH
        parsed = parse() if is_short else await self._on_thread(parse, context)
        if len(query) <= MAX_CACHED_LENGTH:
            self._documents[query] = parsed
            if len(self._documents) > CACHED_DOCUMENTS:
                self._documents.popitem(last=False)
        return parsed

    async def _on_thread(self, work: Callable[[], T], context: Context) -> T:
        """Keys take turns, since each has at most one request in the thread's queue."""
        async with self._key_locks.setdefault(context.rights.key_id, asyncio.Lock()):
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)

    def _bind(
        self, parsed: ParsedDocument, variables: dict[str, Any], name: str | None, context: Context
    ) -> Operation:
        if parsed.node is None or parsed.errors:
            raise InvalidOperation(parsed.errors)
        longest_list = max(context.engine.limits.max_batch, MAX_LIST_LENGTH)
        sizes = check_variables(parsed.variables, variables, longest_list)
        executor = BoundedExecutor.build(
            self._schema,
            parsed.node,
            context_value=context,
            raw_variable_values=variables,
            operation_name=name or None,
            max_coercion_errors=MAX_ERRORS,
            is_awaitable=cast("Any", optimized_is_awaitable),
            max_answer_bytes=self._limits.max_answer_bytes,
        )
        if isinstance(executor, list):
            raise InvalidOperation(executor)
        assert isinstance(executor, BoundedExecutor)
        return Operation(parsed, executor, check_cost(executor, self._limits, sizes))
