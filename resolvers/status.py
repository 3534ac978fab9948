"""The `status` query."""

import strawberry

from schema.context import Info
from schema.fields import from_attributes, resolver
from schema.status import Status


@strawberry.type
class StatusQuery:
    """The query that reports the server's versions and health."""

    @resolver(
        "Versions and health. It needs the role ADMIN in the root scope. While a full disk has "
        "MongoDB stopped, it gives the figures last read, and `attention` says so."
    )
    async def status(self, info: Info) -> Status:
        return from_attributes(
            Status, await info.context.engine.monitor.status(info.context.rights)
        )
