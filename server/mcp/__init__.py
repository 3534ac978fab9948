"""Memory as MCP tools, which are GraphQL operations: by HTTP on stdio, in this process on /mcp.

Importing the SDK takes a second, so the server and the command line put it off until needed.
"""
