"""Pages and their assets, from the package's own files."""

import mimetypes
from pathlib import Path

from starlette.responses import HTMLResponse, Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

# Some Windows registries call .js plain text, and browsers then refuse to run it.
mimetypes.add_type("text/javascript", ".js")

_STATIC = Path(__file__).parent / "static"

_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
)


def page(folder: str, *directives: str) -> Response:
    """A folder's index.html, under the common content security policy and its own directives."""
    return HTMLResponse(
        (_STATIC / folder / "index.html").read_bytes(),
        headers={
            "Content-Security-Policy": "; ".join(_POLICY + directives),
            "Referrer-Policy": "no-referrer",
        },
    )


class Assets(StaticFiles):
    """What the pages expect at /static."""

    def __init__(self) -> None:
        super().__init__(directory=_STATIC)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Left to guess, a browser would mix modules from before and after an upgrade.
        response.headers["Cache-Control"] = "no-cache"
        return response
