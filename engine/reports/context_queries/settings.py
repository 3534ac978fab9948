"""Settings for context queries."""

from dataclasses import dataclass

from engine.core.settings import setting


@dataclass(frozen=True)
class ContextQuerySettings:
    """Where external collections are configured, and the limits on reading them."""

    context_sources: str | None = setting(
        None, "A TOML file that lists the MongoDB collections which context queries may read."
    )
    max_context_query_seconds: float = setting(10.0, "How long a context query is waited for.")
    max_context_query_bytes: int = setting(
        16 * 2**20, "Size of the records of all a request's context queries, as JSON."
    )

    def __post_init__(self) -> None:
        if not 0 < self.max_context_query_seconds <= 3600:
            raise ValueError("max-context-query-seconds must be above 0, and at most 3600")
        if self.max_context_query_bytes <= 0:
            raise ValueError("max-context-query-bytes must be above 0")
