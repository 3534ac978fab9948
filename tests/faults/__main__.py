"""The long run of the fault suite: python -m tests.faults --rounds 20"""

import random
import time

import click

from tests.faults.faults import FAULTS
from tests.faults.network import RelayedReplicaSet
from tests.faults.trial import Trial
from tests.support.cluster import database_folder, running


@click.command()
@click.option("--rounds", default=20, show_default=True, help="Each round deals every fault once.")
@click.option("--seed", type=int, help="Repeats the faults and writes, though not their timing.")
def main(rounds, seed):
    """Break a three-node replica set and two servers under load, then check every subscriber."""
    seed = random.randrange(10**6) if seed is None else seed
    click.echo(f"Seed {seed}")
    order = random.Random(seed)
    with (
        database_folder() as folder,
        running(RelayedReplicaSet(folder)) as mongo,
        Trial(mongo, folder, seed) as trial,
    ):
        try:
            trial.begin()
            for number in range(1, rounds + 1):
                for fault in order.sample(FAULTS, len(FAULTS)):
                    began = time.monotonic()
                    trial.inject(fault)
                    click.echo(f"{number:3} {fault.__name__:19} {time.monotonic() - began:5.1f} s")
            counts = trial.verify()
        except Exception:
            for log in folder.glob("server-*.log"):
                click.echo(f"{log.name}:\n{log.read_text()[-4000:]}", err=True)
            repeat = f"uv run python -m tests.faults --rounds {rounds} --seed {seed}"
            click.echo(f"To repeat this failure: {repeat}", err=True)
            raise
    connections = sum(subscriber.connections for subscriber in trial.subscribers)
    click.echo(
        f"Exact: {counts.total()} changes {dict(counts)}, {len(trial.subscribers)} subscribers, "
        f"{connections} connections"
    )


main()
