"""How much one key may ask of this server. A token counts towards the key that minted it."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from engine.errors import LimitExceeded
from server.core.settings import ApiLimits


class Quotas:
    def __init__(self, limits: ApiLimits) -> None:
        self._limits = limits
        self._subscriptions: Counter[str] = Counter()
        self._paid_until: dict[str, float] = {}

    def spend_request(self, key_id: str) -> None:
        """A leaky bucket that holds a minute's requests."""
        now, most = time.monotonic(), self._limits.max_requests_per_minute
        paid_until = max(self._paid_until.get(key_id, now), now) + 60 / most
        if (wait := paid_until - now - 60) > 1e-6:
            raise LimitExceeded(
                f"this key may make {most} requests a minute; try again in {wait:.3f} seconds"
            )
        self._paid_until[key_id] = paid_until

    @contextmanager
    def subscription(self, key_id: str) -> Iterator[None]:
        if self._subscriptions[key_id] >= (most := self._limits.max_subscriptions_per_key):
            raise LimitExceeded(f"this key may have {most} open subscriptions")
        self._subscriptions[key_id] += 1
        try:
            yield
        finally:
            self._subscriptions[key_id] -= 1
