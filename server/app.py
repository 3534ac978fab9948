from pathlib import Path

from starlette.applications import Starlette
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from engine.assembly import Engine
from server.api.gate import Gate
from server.api.streams import OpenStreams
from server.api.view import ApiView
from server.health import health_routes

STATIC = Path(__file__).parent / "static"


def create_app(engine: Engine, gate: Gate, streams: OpenStreams) -> Starlette:
    api = ApiView(engine, gate, streams)
    return Starlette(
        routes=[
            Route("/graphql", api),
            WebSocketRoute("/graphql", api),
            *health_routes(engine),
            Mount("/static", StaticFiles(directory=STATIC)),
        ]
    )
