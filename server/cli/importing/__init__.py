"""`reverie import`: reads a file (rows), gives its rows keys (identity), stores them (upload).

An export is instead sent to the server whole (restoring).
"""

from server.cli.importing.command import import_command

__all__ = ["import_command"]
