"""The HTTP and WebSocket client with which commands and MCP call a Reverie server."""
