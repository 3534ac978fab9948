"""The `reverie` command."""

import gc
from pkgutil import resolve_name

import click

COMMANDS = {
    "serve": "server.cli.serve:serve_command",
    "stop": "server.cli.stop:stop_command",
    "mcp": "server.cli.mcp:mcp_command",
    "demo": "server.cli.demo:demo_command",
    "import": "server.cli.importing:import_command",
    "sync": "server.cli.syncing.command:sync_command",
    "export": "server.cli.exporting:export_command",
    "recall": "server.cli.recall:recall_command",
    "watch": "server.cli.watch:watch_command",
    "status": "server.cli.status:status_command",
    "keys": "server.cli.keys:keys_command",
    "cursors": "server.cli.cursors:cursors_command",
    "shard": "server.cli.shard:shard_command",
}


class _LazyGroup(click.Group):
    """Imports only the command that is run, so that clients do not pay for loading the server."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # Imports make many objects and no garbage; collecting meanwhile slows a start by a sixth.
        gc.disable()
        try:
            return resolve_name(COMMANDS[cmd_name]) if cmd_name in COMMANDS else None
        finally:
            gc.enable()


@click.group(cls=_LazyGroup, context_settings={"max_content_width": 100})
@click.version_option(package_name="reverie-server")
def main() -> None:
    """A memory server for AI agents that people can watch."""
