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
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from strawberry.types import ExecutionResult

from engine.core.rights import Role
from engine.models.loader import ModelState
from engine.reports.status import Monitor
from server.api.auth import Authenticator
from server.api.errors import error_response

BACKLOG_SECONDS = 2
_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    """Counts and times operations, and reports them with the engine's gauges."""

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
        local_status = monitor.local_status
        for name, description, read in (
            ("subscribers", "Open subscriptions.", lambda: local_status().subscribers),
            (
                "feed_lag_seconds",
                "How far the feed is behind.",
                lambda: local_status().feed_lag_seconds,
            ),
            ("index_bytes", "Memory in recall indexes.", lambda: local_status().index_bytes),
            (
                "disk_free_bytes",
                "Free space on MongoDB's disk.",
                lambda: nan if (free := monitor.disk.free_bytes) is None else free,
            ),
            (
                "model_ready",
                "1 if it can embed.",
                lambda: local_status().model_state is ModelState.READY,
            ),
            (
                "parser_ready",
                "1 if it can parse.",
                lambda: local_status().parser_state is ModelState.READY,
            ),
        ):
            Gauge(f"reverie_{name}", description, registry=registry).set_function(read)

    def count(
        self, kind: str, field: str, result: ExecutionResult, seconds: float | None = None
    ) -> None:
        outcome = (result.errors[0].extensions or {})["code"] if result.errors else "OK"
        self._operations.labels(kind, field, outcome).inc()
        if seconds is not None:
            self._latency.labels(kind, field).observe(seconds)

    async def response(self) -> Response:
        """While MongoDB is unavailable the job counts are NaN, and the rest still shows."""
        backlog = nan, nan
        with suppress(PyMongoError, TimeoutError):
            backlog = await asyncio.wait_for(self._monitor.backlog(), BACKLOG_SECONDS)
        for state, count in zip(("pending", "failed"), backlog, strict=True):
            self._jobs.labels(state).set(count)
        return Response(generate_latest(self._registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


def metrics_route(metrics: Metrics, auth: Authenticator) -> Route:
    async def scrape(request: Request) -> Response:
        try:
            (await auth.authenticate(request.headers)).require_root(Role.READ)
        except Exception as error:
            return error_response(error)
        return await metrics.response()

    return Route("/metrics", scrape)
