"""Work that follows a write: recorded in its transaction, and claimed under a lease."""

from engine.jobs.job import Job, JobKind, JobState
from engine.jobs.service import Jobs
from engine.jobs.settings import JobSettings

__all__ = ["Job", "JobKind", "JobSettings", "JobState", "Jobs"]
