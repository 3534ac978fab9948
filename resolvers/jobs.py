"""Root fields for background jobs."""

from functools import partial

import strawberry

from schema.connection import PlainConnection
from schema.context import Info
from schema.fields import resolver
from schema.job import JOBS, Job, JobState, RetryJobsPayload
from schema.paging import Paging, paged
from schema.record import Reach


@strawberry.type
class JobQuery:
    """The query that lists unfinished jobs."""

    @paged("Jobs that have not yet succeeded, oldest first.")
    async def jobs(
        self,
        info: Info,
        paging: Paging,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        state: JobState | None = None,
    ) -> PlainConnection[Job]:
        engine, rights = info.context.engine, info.context.rights
        fetch = partial(engine.jobs.page, rights, scope, reach, state)
        return await JOBS.page(info, paging, fetch)


@strawberry.type
class JobMutation:
    """The mutation that retries failed jobs."""

    @resolver("Queues a scope's failed jobs again with fresh tries: those in `ids`, or all.")
    async def retry_jobs(
        self,
        info: Info,
        scope: list[str],
        reach: Reach = Reach.EXACT,
        ids: list[strawberry.ID] | None = None,
    ) -> RetryJobsPayload:
        engine, rights = info.context.engine, info.context.rights
        return RetryJobsPayload(count=await engine.jobs.retry(rights, scope, reach, ids))
