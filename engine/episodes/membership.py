"""The episode's id on each of its messages, which saves looking it up.

Where a message has one, it is right. Only `MOST_MARKED` messages of an episode get one, so that
joining or splitting long episodes rewrites a bounded number in its transaction.
"""

from engine.records import Episode, Memory
from engine.store.transaction import Transaction

MOST_MARKED = 1000


def id_for_messages(episode: Episode) -> str | None:
    return episode.id if episode.message_count <= MOST_MARKED else None


async def mark_messages(transaction: Transaction, episode: Episode) -> None:
    """Call it when the episode may have taken over messages from another."""
    marked = id_for_messages(episode)
    wrong = episode.messages() | {"episode_id": {"$nin": [episode.id, marked]}}
    await transaction.update(Memory.collection, wrong, {"$set": {"episode_id": marked}})
