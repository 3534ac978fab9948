from starlette.responses import Response

from server.api.pages import page


def graphiql_page() -> Response:
    """The page for a browser's GET /graphql."""
    # GraphiQL's dialogs and menus add style elements as they open.
    response = page("graphiql", "style-src 'self' 'unsafe-inline'", "img-src 'self' data:")
    # The same address answers with JSON when that is asked for.
    response.headers["Vary"] = "Accept"
    return response
