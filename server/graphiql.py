"""GraphiQL, from the package's own files."""

import mimetypes
from pathlib import Path

from starlette.responses import HTMLResponse, Response

# Some Windows registries call .js plain text, and browsers then refuse to run it.
mimetypes.add_type("text/javascript", ".js")

_PAGE = Path(__file__).parent / "static" / "graphiql" / "index.html"

_CONTENT_SECURITY_POLICY = "; ".join(
    [
        "default-src 'none'",
        "script-src 'self'",
        "connect-src 'self'",
        # GraphiQL's dialogs and menus add style elements as they open.
        "style-src 'self' 'unsafe-inline'",
        "img-src 'self' data:",
        "base-uri 'none'",
        "form-action 'none'",
        "frame-ancestors 'none'",
    ]
)


def graphiql_page() -> Response:
    """The page for a browser's GET /graphql. It expects server/static to be served at /static."""
    return HTMLResponse(
        _PAGE.read_bytes(),
        headers={
            "Content-Security-Policy": _CONTENT_SECURITY_POLICY,
            "Referrer-Policy": "no-referrer",
            # The same address answers with JSON when that is asked for.
            "Vary": "Accept",
        },
    )
