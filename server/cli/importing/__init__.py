"""`reverie import`: reads a file (rows), gives its rows keys (identity), stores them (upload)."""

from server.cli.importing.command import import_command

__all__ = ["import_command"]
