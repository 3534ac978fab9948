"""The `changes` subscription."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

import strawberry

from schema.change import Change
from schema.context import Info
from schema.fields import subscription
from schema.memory import MemoryKind
from schema.record import Reach, RecordType
from schema.scalars import Cursor


@strawberry.type
class ChangeSubscription:
    """The subscription to the change feed."""

    @subscription(
        "Each change once, in commit order. Give `after` to resume, or `snapshot` to "
        "begin with what exists, but not both. `ids` narrows every type; `session` narrows "
        "memories, episodes and session logs; `kinds`, `speaker` and `tags` (all of them) narrow "
        "memories. Filters hold for erasures too. Without `types`, you get the types that all your "
        "other filters apply to."
    )
    async def changes(
        self,
        info: Info,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        types: list[RecordType] | None = None,
        session: str | None = None,
        kinds: list[MemoryKind] | None = None,
        after: Cursor | None = None,
        snapshot: bool = False,
        ids: list[strawberry.ID] | None = None,
        speaker: str | None = None,
        tags: list[str] | None = None,
    ) -> AsyncGenerator[Change]:
        info.context.engine.limits.check_batch("ids", ids or ())
        changes = info.context.engine.feed.follow(
            info.context.rights,
            scope,
            reach=reach,
            types=types,
            ids=ids,
            session=session,
            kinds=kinds,
            speaker=speaker,
            tags=tags or (),
            after=after,
            snapshot=snapshot,
        )
        async with aclosing(changes):
            async for change in changes:
                yield Change(change=change)
