"""What each key may use of one server."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from engine.core.errors import LimitExceeded
from server.core.settings import ApiLimits


class RateExceeded(LimitExceeded):
    """Unlike input over a limit, the same request succeeds later."""

    def __init__(self, limit: int, wait: float) -> None:
        # Rounded up, so that a caller who waits exactly this long is not refused again.
        self.retry_after_seconds = math.ceil(wait * 1000) / 1000
        super().__init__(
            f"this key may make {limit} requests a minute; "
            f"try again in {self.retry_after_seconds:.3f} seconds"
        )


class Quotas:
    """Limits each key's request rate and subscriptions. A token counts towards its key."""

    def __init__(self, limits: ApiLimits) -> None:
        self._limits = limits
        self._subscriptions: Counter[str] = Counter()
        self._drained_at: dict[str, float] = {}

    def count_request(self, key_id: str) -> None:
        """Count one request. This is a leaky bucket that holds a minute's requests."""
        now, limit = time.monotonic(), self._limits.max_requests_per_minute
        drained_at = max(self._drained_at.get(key_id, now), now) + 60 / limit
        if (wait := drained_at - now - 60) > 1e-6:
            raise RateExceeded(limit, wait)
        self._drained_at[key_id] = drained_at

    @contextmanager
    def subscription(self, key_id: str) -> Iterator[None]:
        if self._subscriptions[key_id] >= (limit := self._limits.max_subscriptions_per_key):
            raise LimitExceeded(f"this key may have {limit} open subscriptions")
        self._subscriptions[key_id] += 1
        try:
            yield
        finally:
            self._subscriptions[key_id] -= 1
