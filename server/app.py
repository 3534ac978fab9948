"""The ASGI application: every route of the server."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Mount, Route, WebSocketRoute

from engine.assembly import Engine
from server.api.auth import Authenticator
from server.api.connections import OpenConnections
from server.api.endpoint import GraphQLEndpoint
from server.api.errors import DiskMiddleware
from server.api.executor import ApiSchema
from server.api.health import health_routes
from server.api.metrics import Metrics, metrics_route
from server.api.pages import Assets, dashboard_page
from server.api.transfer import transfer_routes
from server.core.settings import ServerSettings
from server.mcp.route import McpRoute


def create_app(
    engine: Engine, auth: Authenticator, connections: OpenConnections, settings: ServerSettings
) -> Starlette:
    metrics = Metrics(engine.monitor)
    schema = ApiSchema(settings.limits, metrics)
    api = GraphQLEndpoint(engine, auth, connections, settings, schema)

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
            Route("/mcp", McpRoute(engine, auth, schema), middleware=middleware),
            metrics_route(metrics, auth),
            *transfer_routes(engine, auth, connections, schema.quotas),
            *health_routes(engine),
            Route("/", dashboard_page),
            Mount("/static", Assets()),
        ],
        middleware=[Middleware(DiskMiddleware, engine.monitor.disk)],
    )
