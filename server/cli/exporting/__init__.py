"""`reverie export`: saves the server's lines as they are, or as Markdown."""

from server.cli.exporting.command import export_command

__all__ = ["export_command"]
