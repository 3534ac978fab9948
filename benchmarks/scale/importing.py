"""The time to import FOLDER's first history, and the disk that a message of 2 KB takes.

Each version runs alone, on an embedded MongoDB of its own. Disk is what collections and indexes
gain, without their free blocks, the oplog or the journal.
"""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import psutil
from pymongo import MongoClient

from benchmarks.knowledge.servers import finish_jobs, new_scope, store
from benchmarks.scale.import_time import WARM_UP
from benchmarks.support.conversations import FOLDER, Conversation, read_folder
from server.embedded.supervisor import running_uri
from tests.support.server import PROJECT, Server

Messages = Sequence[dict[str, Any]]

DATABASE = "importing"
MESSAGE_BYTES = 2048
SAMPLE = 200
SESSION_LENGTH = 10


def text_bytes(messages: Messages) -> int:
    return sum(len(message["text"].encode()) for message in messages)


def messages_of_2_kb(conversations: Sequence[Conversation]) -> Messages:
    about_right = {
        message["text"]: message.get("role")
        for conversation in conversations
        for message in conversation.messages
        if abs(text_bytes([message]) - MESSAGE_BYTES) < MESSAGE_BYTES / 10
    }
    return [
        {"text": text, "role": role, "session": str(number // SESSION_LENGTH)}
        for number, (text, role) in enumerate(islice(about_right.items(), SAMPLE))
    ]


def import_all(server: Server, messages: Messages) -> None:
    store(server.api, scope := new_scope(), messages)
    finish_jobs(server.api, scope)


def cpu_seconds(server: Server) -> tuple[float, float]:
    """The server's, and its MongoDB's."""
    process = psutil.Process(server.process.pid)
    children = process.children(recursive=True)
    return sum(process.cpu_times()[:2]), sum(sum(child.cpu_times()[:2]) for child in children)


def disk_bytes(mongo: MongoClient[Any]) -> Counter[str]:
    """By collection, with its indexes."""
    for _ in range(2):  # A checkpoint's blocks are freed by the next one.
        mongo.admin.command("fsync")
    used: Counter[str] = Counter()
    for name in mongo[DATABASE].list_collection_names():
        (found,) = mongo[DATABASE][name].aggregate([{"$collStats": {"storageStats": {}}}])
        stats = found["storageStats"]
        for table in (stats["wiredTiger"], *stats["indexDetails"].values()):
            blocks = table["block-manager"]
            used[name] += blocks["file size in bytes"] - blocks["file bytes available for reuse"]
    return used


def describe(gained: Counter[str], count: float) -> str:
    parts = ", ".join(f"{name} {size / count / 1024:.1f}" for name, size in gained.most_common(4))
    return f"{gained.total() / count / 1024:.1f} KB ({parts})"


def measure(checkout: Path, history: Messages, sample: Messages) -> None:
    # Without -P, the working directory's code would come before the checkout's.
    command, env = [sys.executable, "-P", "-m", "server"], {"PYTHONPATH": str(checkout)}
    with TemporaryDirectory() as folder:
        data = Path(folder, "data")
        flags = ["--data-dir", data, "--database", DATABASE]
        with (
            closing(Server(flags, Path(folder, "log"), env, command)) as server,
            MongoClient(server.start() and running_uri(data)) as mongo,
        ):
            import_all(server, WARM_UP)  # Waits for the models to load.
            empty, before, began = disk_bytes(mongo), cpu_seconds(server), time.perf_counter()
            import_all(server, history)
            wall = time.perf_counter() - began
            own, mongod = (b - a for a, b in zip(before, cpu_seconds(server), strict=True))
            click.echo(f"  Import: {wall:.1f} s; CPU {own:.1f} s, and {mongod:.1f} s in MongoDB")
            imported = disk_bytes(mongo)
            shares = text_bytes(history) / MESSAGE_BYTES
            click.echo(f"  Disk for each 2 KB of the history: {describe(imported - empty, shares)}")
            import_all(server, sample)
            gained = disk_bytes(mongo) - imported
            click.echo(f"  Disk for a message of 2 KB: {describe(gained, len(sample))}")


@click.command(help=__doc__)
@FOLDER
@click.option(
    "--baseline",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A checkout of another version, to measure too.",
)
def main(folder: Path, baseline: Path | None) -> None:
    if baseline and not (baseline / "server" / "__main__.py").is_file():
        raise click.ClickException(f"{baseline} is not a checkout of Reverie")
    conversations = read_folder(folder)
    history, sample = conversations[0].messages, messages_of_2_kb(conversations)
    if len(sample) < SAMPLE:
        raise click.ClickException(f"{folder} has fewer than {SAMPLE} messages of about 2 KB")
    click.echo(f"{conversations[0].name}: {len(history)} messages, {text_bytes(history):,} bytes")
    for name, checkout in {"Baseline": baseline, "Reverie": PROJECT}.items():
        if checkout:
            click.echo(name)
            measure(checkout, history, sample)


if __name__ == "__main__":
    main()
