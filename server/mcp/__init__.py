"""The MCP tools, served on stdio by `reverie mcp` and over HTTP at /mcp.

Each tool runs GraphQL operations on a `Backend`. The SDK takes a second to import, so the server
and the command line import it only when it is needed.
"""
