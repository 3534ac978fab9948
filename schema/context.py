"""The context that every resolver receives."""

import asyncio
from dataclasses import dataclass, field
from typing import TypeAlias

import strawberry

from engine.assembly import Engine
from engine.core.rights import Rights
from engine.reports.context_queries import RequestBudget


@dataclass(slots=True)
class Context:
    """What resolvers get for one query, one mutation or one event of a subscription."""

    engine: Engine
    rights: Rights
    context_query_budget: RequestBudget = field(default_factory=RequestBudget)
    _changes_cursor: asyncio.Task[str] | None = None

    async def changes_cursor(self) -> str:
        """One feed cursor for all the operation's first pages. Take it before reading a page."""
        if self._changes_cursor is None:
            self._changes_cursor = asyncio.create_task(self.engine.feed.current_cursor())
        return await self._changes_cursor


Info: TypeAlias = strawberry.Info[Context, None]
