from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route, WebSocketRoute

from engine.assembly import Engine
from engine.rights import Role
from server.api.dashboard import dashboard_routes
from server.api.errors import error_response
from server.api.executor import ApiSchema
from server.api.gate import Gate
from server.api.health import health_routes
from server.api.metrics import Metrics
from server.api.pages import Assets
from server.api.streams import OpenStreams
from server.api.transfer import transfer_routes
from server.api.view import ApiView
from server.core.settings import ServerSettings
from server.mcp.route import McpRoute


def create_app(
    engine: Engine, gate: Gate, streams: OpenStreams, settings: ServerSettings
) -> Starlette:
    metrics = Metrics(engine.monitor)
    schema = ApiSchema(settings.limits, metrics)
    api = ApiView(engine, gate, streams, settings, schema)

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
    middleware = [cors] if settings.origins else []
    return Starlette(
        routes=[
            Route("/graphql", api, middleware=middleware),
            WebSocketRoute("/graphql", api),
            Route("/mcp", McpRoute(engine, gate, schema), middleware=middleware),
            Route("/metrics", scrape),
            *transfer_routes(engine, gate, streams, schema.quotas),
            *health_routes(engine),
            *dashboard_routes(),
            Mount("/static", Assets()),
        ]
    )
