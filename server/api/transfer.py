"""`GET /export` and `POST /import`, which carry whole files and so are no GraphQL operations."""

import json
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import AsyncExitStack, aclosing, suppress

from starlette.datastructures import QueryParams
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from engine.assembly import Engine
from engine.errors import BadInput, Conflict
from engine.rights import Rights
from engine.transfer.imports import Report
from engine.transfer.lines import MEDIA_TYPE
from engine.transfer.restore import Outcome
from server.api.caller import Caller
from server.api.errors import error_response, present
from server.api.gate import Gate
from server.api.quotas import Quotas
from server.api.streams import EventStream, OpenStreams

Lines = AsyncGenerator[str]
Begin = Callable[[Request, Rights, AsyncExitStack], Awaitable[Lines]]

_HEADERS = {
    "content-type": MEDIA_TYPE,
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
}


def transfer_routes(
    engine: Engine, gate: Gate, streams: OpenStreams, quotas: Quotas
) -> list[Route]:
    async def export(request: Request, rights: Rights, _: AsyncExitStack) -> Lines:
        query = _only(request.query_params, "scope", "speaker")
        if len(query.getlist("speaker")) > 1:
            raise BadInput("speaker: give only one")
        return engine.exports.export(rights, query.getlist("scope"), query.get("speaker"))

    async def restore(request: Request, rights: Rights, cleanup: AsyncExitStack) -> Lines:
        scope = _only(request.query_params, "scope").getlist("scope") or None
        file = cleanup.enter_context(await engine.imports.receive(rights, scope, request.stream()))
        # The key may have been revoked during a long upload.
        return _as_lines(engine.imports.restore(await gate.admit(request.headers), scope, file))

    class Endpoint:
        """A refusal before the first line is an HTTP error; a later failure is the last line."""

        def __init__(self, begin: Begin) -> None:
            self._begin = begin

        async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
            async with AsyncExitStack() as cleanup:
                with suppress(ClientDisconnect):
                    response = await self._respond(Request(scope, receive), cleanup)
                    await response(scope, receive, send)

        async def _respond(self, request: Request, cleanup: AsyncExitStack) -> Response:
            try:
                rights = await gate.admit(request.headers)
                quotas.spend_request(rights.key_id)
                lines = await self._begin(request, rights, cleanup)
                cleanup.push_async_callback(lines.aclose)
                first = await anext(lines)
            except ClientDisconnect:
                raise
            except Exception as error:
                return error_response(error, 409 if isinstance(error, Conflict) else None)
            caller = Caller(engine, request, rights)
            return EventStream(_ending_in_any_error(first, lines), _HEADERS, caller, streams)

    return [
        Route("/export", Endpoint(export), methods=["GET"]),
        Route("/import", Endpoint(restore), methods=["POST"]),
    ]


def _only(query: QueryParams, *names: str) -> QueryParams:
    """A misspelled parameter must not widen an export."""
    for name in query:
        if name not in names:
            raise BadInput(f"{name!r:.60}: unknown parameter; expected {' or '.join(names)}")
    return query


async def _ending_in_any_error(first: str, rest: Lines) -> Lines:
    yield first
    try:
        async for lines in rest:
            yield lines
    except Exception as error:
        yield json.dumps({"errors": [present(error).formatted]}) + "\n"


async def _as_lines(reports: AsyncGenerator[Report]) -> Lines:
    async with aclosing(reports):
        async for report in reports:
            fields = {"scope": report.scope, "total": report.total}
            fields |= {outcome.value: report.outcomes[outcome] for outcome in Outcome}
            fields |= {"newIds": report.has_new_ids, "finished": report.finished}
            yield json.dumps(fields) + "\n"
