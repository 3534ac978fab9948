"""graphql-core's executor, with a bound on an answer's size and on how long it holds the loop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import Any, cast

from graphql import (
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLOutputType,
    GraphQLResolveInfo,
    OperationType,
)
from graphql.execution.collect_fields import FieldDetailsList, GroupedFieldSet
from graphql.pyutils import Path, gather_with_cancel
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from server.api.answer_size import AnswerSize, AnswerTooLarge
from server.api.leaves import ObjectPlan, leaves_of
from server.api.pacing import Pacer

UNPACED_BYTES = 32 * 2**10
UNPACED_CALLS = 3
"""An answer up to that size, from this many fields with arguments, is resolved without a pause."""
MAX_PARALLEL_ROOTS = 10
MAX_FIELD_ERRORS = 100


class BoundedExecutor(StrawberryGraphQLCoreExecutionContext):
    """Measures each value as it is resolved, and pauses during a large answer."""

    def __init__(self, *args: Any, max_answer_bytes: int, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._max_answer_bytes = max_answer_bytes
        self._leaves = leaves_of(self.schema)
        self._plans: dict[int, ObjectPlan] = {}
        self._root_fields: list[GroupedFieldSet] = []
        self._root_slots: asyncio.Semaphore | None = None
        self.written: list[str] = []
        """The response names of the mutations that have been made."""
        self._begin_answer()

    def _begin_answer(self) -> None:
        self.size = AnswerSize(self._max_answer_bytes, self.context_value.engine.limits)
        self._pacer: Pacer | None = None
        self._calls = 0

    def build_per_event_executor(self, payload: Any) -> "BoundedExecutor":
        executor = cast("BoundedExecutor", super().build_per_event_executor(payload))
        executor._begin_answer()
        return executor

    def execute_root_grouped_field_set(
        self,
        root_type: GraphQLObjectType,
        root_value: Any,
        grouped_field_set: GroupedFieldSet,
        serially: bool,
        position_context: Any,
    ) -> Any:
        # graphql-core keeps subfields by the identity of their parents. If each event had its own
        # root fields, a subscription would collect them again and keep them all until it ended.
        if not self._root_fields:
            self._root_fields.append(grouped_field_set)
        if len(grouped_field_set) > MAX_PARALLEL_ROOTS:
            self._root_slots = asyncio.Semaphore(MAX_PARALLEL_ROOTS)
        return super().execute_root_grouped_field_set(
            root_type, root_value, self._root_fields[0], serially, position_context
        )

    def execute_fields(
        self,
        parent_type: GraphQLObjectType,
        source_value: Any,
        path: Path | None,
        grouped_field_set: GroupedFieldSet,
        position_context: Any,
    ) -> Any:
        if (plan := self._plans.get(id(grouped_field_set))) is None:
            plan = ObjectPlan(self.schema, parent_type, grouped_field_set)
            self._plans[id(grouped_field_set)] = plan
        if parent_type.name.startswith("__"):
            self.size.add_introspection(len(grouped_field_set))
        results, others = dict.fromkeys(grouped_field_set), plan.others
        size, size_of = plan.key_bytes, self.size.of_value
        for key, read, serialize, is_nullable in plan.direct:
            try:
                value = read(source_value)
                if value is not None:
                    value = results[key] = serialize(value)
                is_read = value is not None or is_nullable
            except Exception:
                is_read = False
            if is_read:
                size += size_of(value, source_value)
            else:
                # graphql-core meets the same fault, and reports it.
                others = {**others, key: grouped_field_set[key]}
        self.size.add(size)
        if not others:
            return results
        resolved = super().execute_fields(parent_type, source_value, path, others, position_context)
        if isinstance(resolved, dict):
            return results | resolved
        return _updated(results, resolved)

    def execute_field(
        self,
        parent_type: GraphQLObjectType,
        source: Any,
        field_details_list: FieldDetailsList,
        path: Path,
        position_context: Any,
    ) -> Any:
        node = field_details_list[0].node
        name = node.name.value
        self._calls += bool(node.arguments)
        is_leaf = name in self._leaves[parent_type.name]
        resolve = self._execute_leaf if is_leaf else super().execute_field
        arguments = parent_type, source, field_details_list, path, position_context
        if self._root_slots is not None and path.prev is None:
            return self._in_slot(self._root_slots, partial(resolve, *arguments))
        # Aliases can run a slow resolver many times on one object.
        if path.key != name and self._must_pause():
            return self._after_pause(partial(resolve, *arguments))
        return resolve(*arguments)

    def _execute_leaf(
        self, parent: GraphQLObjectType, source: Any, details: FieldDetailsList, path: Path, at: Any
    ) -> Any:
        def measured(value: object) -> object:
            self.size.add(self.size.of_value(value, source))
            return value

        async def measured_later(value: Awaitable[object]) -> object:
            return measured(await value)

        value = super().execute_field(parent, source, details, path, at)
        return measured_later(value) if self.is_awaitable(value) else measured(value)

    async def complete_awaitable_value(
        self,
        return_type: GraphQLOutputType,
        field_details_list: FieldDetailsList,
        info: GraphQLResolveInfo[Any],
        path: Path,
        result: Any,
        position_context: Any,
    ) -> Any:
        """Siblings all wake when their shared read ends, so each waits for its turn here."""
        try:
            value = await result
            if path.prev is None and self.operation.operation is OperationType.MUTATION:
                self.written.append(cast("str", path.key))
            arguments = return_type, field_details_list, info, path, value, position_context
            if self._must_pause():
                return await self._after_pause(partial(self.complete_value, *arguments))
            return await self._settled(self.complete_value(*arguments))
        except Exception as error:
            self.handle_field_error(error, return_type, field_details_list, path)
            return None

    def complete_iterable_value(
        self,
        item_type: GraphQLOutputType,
        field_details_list: FieldDetailsList,
        info: GraphQLResolveInfo[Any],
        path: Path,
        items: Iterable[Any],
        position_context: Any,
    ) -> Any:
        """As in graphql-core, but it can pause between items, which are never awaitable here."""
        rest = enumerate(items)
        results: list[Any] = []
        pending: list[int] = []

        def complete_some() -> bool:
            """True if no item is left."""
            try:
                for index, item in rest:
                    at = path.add_key(index, None)
                    if self.complete_list_item_value(
                        item, results, item_type, field_details_list, info, at, position_context
                    ):
                        pending.append(index)
                    if self._must_pause():
                        return False
            except Exception:
                self.settle_in_background([results[index] for index in pending])
                raise
            return True

        async def finish(is_done: bool) -> list[Any]:
            while not is_done:
                is_done = await self._after_pause(complete_some)
            values = await gather_with_cancel(*(results[index] for index in pending))
            for index, value in zip(pending, values, strict=True):
                results[index] = value
            return results

        is_done = complete_some()
        return results if is_done and not pending else finish(is_done)

    def handle_field_error(
        self,
        raw_error: Exception,
        return_type: GraphQLOutputType,
        field_details_list: FieldDetailsList,
        path: Path,
    ) -> None:
        if isinstance(raw_error, AnswerTooLarge):
            raise raw_error
        is_listed = len(self.collected_errors.errors) < MAX_FIELD_ERRORS
        if is_listed or isinstance(return_type, GraphQLNonNull):
            self.size.add(sum(len(str(key)) for key in path.as_list()))
            super().handle_field_error(raw_error, return_type, field_details_list[:1], path)

    def _must_pause(self) -> bool:
        if self.size.total <= UNPACED_BYTES and self._calls <= UNPACED_CALLS:
            return False
        self._pacer = self._pacer or Pacer()
        return self._pacer.is_spent()

    async def _after_pause(self, work: Callable[[], Any]) -> Any:
        assert self._pacer is not None
        await self._pacer.wait()
        return await self._settled(work())

    async def _in_slot(self, slots: asyncio.Semaphore, work: Callable[[], Any]) -> Any:
        """Each root field can read a whole page before any of it is measured."""
        async with slots:
            return await (self._after_pause(work) if self._must_pause() else self._settled(work()))

    async def _settled(self, value: Any) -> Any:
        return await value if self.is_awaitable(value) else value


async def _updated(results: dict[str, Any], others: Awaitable[dict[str, Any]]) -> dict[str, Any]:
    return results | await others
