import click

from engine.store.sharding import shard
from engine.store.store import Store
from server.cli.admin import with_store


@click.command("shard")
@with_store
async def shard_command(store: Store) -> None:
    """Spread the collections over a sharded cluster, by scope.

    Give --mongo-uri the address of a mongos. It is safe to repeat, and while servers run.
    """
    async for name in shard(store):
        click.echo(f"Sharded {name}")
