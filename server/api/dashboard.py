from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from server.api.pages import page


def dashboard_routes() -> list[Route]:
    """The page holds no data, so it needs no key: it reads through the API like any client."""

    def dashboard(_: Request) -> Response:
        return page(
            "dashboard", "style-src 'self'", "img-src 'self'", "require-trusted-types-for 'script'"
        )

    return [Route("/", dashboard)]
