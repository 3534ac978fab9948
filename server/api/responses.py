"""Writes results as HTTP responses: one JSON body, or server-sent events."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from starlette.responses import Response, StreamingResponse
from strawberry.http import process_result
from strawberry.http.streaming import (
    SSE_HEARTBEAT_INTERVAL,
    SSETransport,
    merge_stream_with_heartbeat,
)
from strawberry.types.execution import ExecutionResult

from server.api.accept import JSON
from server.api.connections import Caller, OpenConnections
from server.api.encoding import LargeData, encode, encode_message
from server.api.errors import Refusal
from server.api.streaming import ClosableStream


def json_response(result: ExecutionResult, media_type: str) -> Response:
    """Callers of `application/json` expect 200 and `data` even if the operation was refused."""
    body, status = process_result(result), 200
    if isinstance(result, Refusal) and media_type != JSON:
        del body["data"]
        status = result.status
    if isinstance(result.data, LargeData):
        return StreamingResponse(result.data.chunks(body), media_type=media_type)
    return Response(encode(body), status, media_type=media_type)


def event_stream(
    results: AsyncGenerator[ExecutionResult], caller: Caller, connections: OpenConnections
) -> Response:
    """GraphQL over SSE. Strawberry ends its lines with CRLF, and urql reads only LF."""

    async def events() -> AsyncGenerator[str]:
        async with aclosing(results):
            async for result in results:
                yield f"event: next\ndata: {encode_message(process_result(result))}\n\n"
        yield "event: complete\ndata:\n\n"

    with_pings = merge_stream_with_heartbeat(
        events, lambda: ": ping\n\n", SSE_HEARTBEAT_INTERVAL, send_initial_heartbeat=False
    )
    headers = {**SSETransport.headers, "Cache-Control": "no-cache, no-store, no-transform"}
    return ClosableStream(with_pings(), headers, caller, connections)
