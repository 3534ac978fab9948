"""MCP on standard input and output."""

import asyncio
from collections.abc import Callable
from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server

from server.core.text import scope_name
from server.mcp.backend import ToolError
from server.mcp.protocol import mcp_server
from server.mcp.remote import Remote
from server.mcp.sync_tool import Sync
from server.mcp.tools import TOOLS, RememberInProject


def editor_server(remote: Remote) -> Server[Any]:
    tools = dict(TOOLS)
    if remote.has_global:
        tools["remember"] = RememberInProject
    if remote.project:
        tools["sync"] = Sync
    return mcp_server(remote, tools)


async def serve_stdio(remote: Remote, report: Callable[[str], None]) -> None:
    server = editor_server(remote)
    async with stdio_server() as (incoming, outgoing), asyncio.TaskGroup() as group:
        # Beside the handshake, which an editor does not wait long for.
        connecting = group.create_task(_connect(remote, report))
        await server.run(incoming, outgoing, server.create_initialization_options())
        connecting.cancel()


async def _connect(remote: Remote, report: Callable[[str], None]) -> None:
    """Starts the local server ahead of the first call, and tells the editor's log how it went."""
    try:
        report(f"Using {scope_name((await remote.scopes()).own)} at {await remote.url()}.")
    except ToolError as error:
        report(str(error))
