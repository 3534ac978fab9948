"""Probes for orchestrators. They need no key and tell nothing about the data."""

import asyncio

from pymongo.errors import PyMongoError
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from engine.assembly import Engine
from engine.core.errors import Unavailable
from engine.store.writer import FormatTooNew

PROBE_SECONDS = 2


def health_routes(engine: Engine) -> list[Route]:
    async def alive(_: Request) -> JSONResponse:
        return JSONResponse({"status": "ok"})

    async def ready(_: Request) -> JSONResponse:
        try:
            async with asyncio.timeout(PROBE_SECONDS):
                await engine.store.committed_time()
                await engine.store.check_format()
            database = "ok"
        except FormatTooNew:
            database = "newer format"
        except (PyMongoError, Unavailable, TimeoutError):
            database = "unavailable"
        feed = "stalled" if engine.feed.is_stalled else "ok"
        is_ready = database == feed == "ok"
        body = {"status": "ok" if is_ready else "unavailable", "database": database, "feed": feed}
        return JSONResponse(body, 200 if is_ready else 503)

    return [Route("/healthz", alive), Route("/readyz", ready)]
