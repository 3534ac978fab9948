"""The feed's settings."""

from dataclasses import dataclass

from engine.core.settings import setting


@dataclass(frozen=True)
class FeedSettings:
    """How much the feed buffers, and how often it sends checkpoints."""

    feed_buffer_mb: float = setting(64.0, "Recent changes kept in memory for resuming subscribers.")
    checkpoint_seconds: float = setting(10.0, "Time between a subscription's checkpoints.")

    def __post_init__(self) -> None:
        if not self.feed_buffer_mb > 0:
            raise ValueError("feed-buffer-mb must be above 0")
        if not 0 < self.checkpoint_seconds <= 15:
            raise ValueError("checkpoint-seconds must be above 0 and at most 15")
