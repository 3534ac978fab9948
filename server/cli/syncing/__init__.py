"""`reverie sync`: lists a folder (listing), reads what changed (document), compares that with the
scope (plan), and writes the difference (remote)."""

from server.cli.syncing.report import Report
from server.cli.syncing.run import sync_folder

__all__ = ["Report", "sync_folder"]
