"""`GET /export` and `POST /import`, which stream whole files outside GraphQL."""

import json
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, suppress

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from engine.assembly import Engine
from engine.core.errors import BadInput, Conflict
from engine.core.rights import Rights
from engine.transfer.imports import ImportReport
from engine.transfer.lines import MEDIA_TYPE
from engine.transfer.restore import LineOutcome
from server.api.auth import Authenticator
from server.api.connections import Caller, OpenConnections
from server.api.errors import error_response, format_error
from server.api.quotas import Quotas
from server.api.streaming import ClosableStream
from server.core.encoding import as_utf_8

Lines = AsyncGenerator[str]
Handler = Callable[[Request, Rights, AsyncExitStack], Awaitable[Lines]]

_HEADERS = {
    "content-type": MEDIA_TYPE,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
}


def transfer_routes(
    engine: Engine, auth: Authenticator, connections: OpenConnections, quotas: Quotas
) -> list[Route]:
    async def export(request: Request, rights: Rights, _: AsyncExitStack) -> Lines:
        query = _check_parameters(request.query_params, "scope", "speaker")
        if len(query.getlist("speaker")) > 1:
            raise BadInput(f"speaker: give only one, got {len(query.getlist('speaker'))}")
        return engine.exports.export(rights, query.getlist("scope"), query.get("speaker"))

    async def restore(request: Request, rights: Rights, cleanup: AsyncExitStack) -> Lines:
        scope = _check_parameters(request.query_params, "scope").getlist("scope") or None
        upload = as_utf_8(request.stream())
        file = cleanup.enter_context(await engine.imports.receive(rights, scope, upload))
        # The key may have been revoked during a long upload.
        return _as_lines(
            engine.imports.restore(await auth.authenticate(request.headers), scope, file)
        )

    class StreamingEndpoint:
        """A failure before the first line is an HTTP error; a later one is the last line."""

        def __init__(self, handler: Handler) -> None:
            self._handler = handler

        async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
            async with AsyncExitStack() as cleanup:
                with suppress(ClientDisconnect):
                    response = await self._respond(Request(scope, receive), cleanup)
                    await response(scope, receive, send)

        async def _respond(self, request: Request, cleanup: AsyncExitStack) -> Response:
            try:
                rights = await auth.authenticate(request.headers)
                quotas.count_request(rights.key_id)
                lines = await self._handler(request, rights, cleanup)
                cleanup.push_async_callback(lines.aclose)
                first = await anext(lines)
            except ClientDisconnect:
                raise
            except Exception as error:
                return error_response(error, 409 if isinstance(error, Conflict) else None)
            caller = Caller(engine, request, rights)
            return ClosableStream(_with_error_line(first, lines), _HEADERS, caller, connections)

    return [
        Route("/export", StreamingEndpoint(export), methods=["GET"]),
        Route("/import", StreamingEndpoint(restore), methods=["POST"]),
    ]


def _check_parameters(query: QueryParams, *names: str) -> QueryParams:
    """A misspelled parameter must not widen an export."""
    for name in query:
        if name not in names:
            raise BadInput(f"{name!r:.60}: unknown parameter; expected {' or '.join(names)}")
    return query


async def _with_error_line(first: str, rest: Lines) -> Lines:
    yield first
    try:
        async for lines in rest:
            yield lines
    except Exception as error:
        yield json.dumps({"errors": [format_error(error).formatted]}) + "\n"


async def _as_lines(reports: AsyncGenerator[ImportReport]) -> Lines:
    async with aclosing(reports):
        async for report in reports:
            fields = {"scope": report.scope, "total": report.total}
            fields |= {outcome.value: report.outcomes[outcome] for outcome in LineOutcome}
            fields |= {"newIds": report.has_new_ids, "finished": report.finished}
            yield json.dumps(fields) + "\n"
