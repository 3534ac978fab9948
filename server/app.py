from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute

from engine.assembly import Engine
from engine.rights import Role
from server.api.errors import error_response
from server.api.gate import Gate
from server.api.streams import OpenStreams
from server.api.view import ApiView
from server.dashboard import dashboard_routes
from server.health import health_routes
from server.metrics import Metrics
from server.pages import Assets
from server.settings import ServerSettings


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
            *dashboard_routes(),
            Mount("/static", Assets()),
        ]
    )
