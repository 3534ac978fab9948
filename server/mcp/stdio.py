"""MCP on standard input and output."""

import asyncio
from collections.abc import Callable
from typing import Any

from mcp.server import Server
from mcp.server.stdio import stdio_server

from server.core.text import scope_name
from server.mcp.backend import ToolError
from server.mcp.protocol import mcp_server
from server.mcp.remote import RemoteBackend
from server.mcp.sync_tool import SyncTool
from server.mcp.tools import TOOLS, ProjectRememberTool


def editor_server(remote: RemoteBackend) -> Server[Any]:
    tools = dict(TOOLS)
    if remote.has_global:
        tools["remember"] = ProjectRememberTool
    if remote.project:
        tools["sync"] = SyncTool
    return mcp_server(remote, tools)


async def serve_stdio(remote: RemoteBackend, report: Callable[[str], None]) -> None:
    server = editor_server(remote)
    async with stdio_server() as (incoming, outgoing), asyncio.TaskGroup() as group:
        # Don't delay the handshake: editors time it out quickly.
        connecting = group.create_task(_connect(remote, report))
        await server.run(incoming, outgoing, server.create_initialization_options())
        connecting.cancel()


async def _connect(remote: RemoteBackend, report: Callable[[str], None]) -> None:
    """Starts the local server ahead of the first call, and tells the editor's log how it went."""
    try:
        report(f"Using {scope_name((await remote.scopes()).own)} at {await remote.url()}.")
    except ToolError as error:
        report(str(error))
