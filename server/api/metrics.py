"""Prometheus metrics. Their labels come from the schema alone, never from a caller's text."""

import asyncio
from contextlib import suppress
from math import nan

from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from pymongo.errors import PyMongoError
from starlette.responses import Response

from engine.embedding import ModelState
from engine.status import Monitor

BACKLOG_SECONDS = 2
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._operations = Counter(
            "reverie_operations",
            "Operations, by first field and by error code or OK.",
            ["type", "field", "outcome"],
            registry=registry,
        )
        self._latency = Histogram(
            "reverie_operation_seconds",
            "Time to answer a query or mutation.",
            ["type", "field"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self._jobs = Gauge("reverie_jobs", "Jobs in all scopes.", ["state"], registry=registry)
        vitals = monitor.vitals
        for name, description, read in (
            ("subscribers", "Open subscriptions.", lambda: vitals().subscribers),
            ("feed_lag_seconds", "How far the feed is behind.", lambda: vitals().feed_lag_seconds),
            ("index_bytes", "Memory in recall indexes.", lambda: vitals().index_bytes),
            ("model_ready", "1 if it can embed.", lambda: vitals().model_state is ModelState.READY),
        ):
            Gauge(f"reverie_{name}", description, registry=registry).set_function(read)

    def count(self, kind: str, field: str, outcome: str, seconds: float | None = None) -> None:
        self._operations.labels(kind, field, outcome).inc()
        if seconds is not None:
            self._latency.labels(kind, field).observe(seconds)

    async def response(self) -> Response:
        """With MongoDB away, the backlog is NaN and the rest still shows."""
        backlog = nan, nan
        with suppress(PyMongoError, TimeoutError):
            backlog = await asyncio.wait_for(self._monitor.backlog(), BACKLOG_SECONDS)
        for state, count in zip(("pending", "failed"), backlog, strict=True):
            self._jobs.labels(state).set(count)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
