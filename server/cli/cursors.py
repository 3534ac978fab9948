import click

from engine.store.format import rotate_epoch
from engine.store.store import Store
from server.cli.admin import with_store


@click.group("cursors")
def cursors_command() -> None:
    """Manage the change feed's cursors."""


@cursors_command.command("reset")
@with_store
async def reset_command(store: Store) -> None:
    """Refuse every cursor issued so far. Run it after restoring MongoDB from files.

    Subscribers are told to start again from a snapshot, and running servers rebuild their indexes.
    """
    await rotate_epoch(store.database)
    click.echo("Earlier cursors are no longer valid. Subscribers start again with snapshot: true.")
