"""The settings for jobs."""

from dataclasses import dataclass

from engine.core.settings import check_all_positive, setting


@dataclass(frozen=True)
class JobSettings:
    """The length of a job's lease, how it is retried, and how much work may wait."""

    job_lease_seconds: float = setting(15.0, "How soon a dead server's job is taken over.")
    job_attempts: int = setting(8, "Tries before a job is kept as failed.")
    job_retry_seconds: float = setting(
        1.0, "Pause before a job's second try; each next one doubles."
    )
    max_backlog: int = setting(
        250_000, "Memories in and below one top-level scope that may wait for their jobs."
    )

    def __post_init__(self) -> None:
        check_all_positive(self)
