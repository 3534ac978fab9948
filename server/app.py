from pathlib import Path

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from engine.assembly import Engine
from engine.rights import Role
from server.api.errors import error_response
from server.api.gate import Gate
from server.api.streams import OpenStreams
from server.api.view import ApiView
from server.health import health_routes
from server.metrics import Metrics
from server.settings import ServerSettings

STATIC = Path(__file__).parent / "static"


def create_app(
    engine: Engine, gate: Gate, streams: OpenStreams, settings: ServerSettings
) -> Starlette:
    metrics = Metrics(engine.monitor)
    api = ApiView(engine, gate, streams, settings, metrics)

    async def scrape(request: Request) -> Response:
        try:
            (await gate.admit(request.headers)).require_root(Role.READ)
        except Exception as error:
            return error_response(error)
        return await metrics.response()

    cors = Middleware(
        CORSMiddleware,
        allow_origins=settings.origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
    )
    return Starlette(
        routes=[
            Route("/graphql", api, middleware=[cors] if settings.origins else []),
            WebSocketRoute("/graphql", api),
            Route("/metrics", scrape),
            *health_routes(engine),
            Mount("/static", StaticFiles(directory=STATIC)),
        ]
    )
