"""The Python client for Reverie, a memory server for AI agents."""
