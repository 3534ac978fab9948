"""Types for background jobs."""

from collections.abc import Sequence
from datetime import datetime

import strawberry

from engine import jobs
from engine.core import scope
from schema.connection import Paginator, PlainConnection
from schema.fields import described, from_attributes

JobKind = jobs.JobKind
strawberry.enum(
    JobKind,
    description="EMBED makes vectors; LINK finds entities, relations and episodes; "
    "OBSERVE has an LLM read messages. More may be added.",
)
JobState = jobs.JobState
strawberry.enum(JobState, description="Where a job stands. A job that has succeeded is removed.")


@strawberry.type(description="Work that follows a write.")
class Job:
    id: strawberry.ID = described("Names it to `retryJobs`.")
    scope: list[str] = described("The scope of its memories.")
    kind: JobKind = described("What it does.")
    state: JobState = described("Where it stands.")
    memory_ids: list[strawberry.ID] = described("The memories that it works on.")
    attempts: int = described("How many times it has been tried.")
    error: str | None = described("Why the latest try failed.")
    created_at: datetime = described("When it was queued.")
    run_at: datetime | None = described(
        "When it is next due, or when a running job's lease ends. Null once it has failed."
    )

    @staticmethod
    def wrap(found: Sequence[jobs.Job]) -> list["Job"]:
        return [from_attributes(Job, job, scope=scope.decode(job.scope)) for job in found]


JOBS: Paginator[PlainConnection[Job]] = Paginator("jobs", PlainConnection, Job.wrap)


@strawberry.type(description="The outcome of `retryJobs`.")
class RetryJobsPayload:
    count: int = described("How many failed jobs were queued again.")
