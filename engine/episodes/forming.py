"""Updates episodes inside the transaction that changes their messages."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime

from engine.core.clock import EARLIEST, EPOCH, LATEST, MILLISECOND
from engine.episodes.grouping import MAX_GAP, MAX_QUOTES, MessageGroup, merge_groups, quote_of
from engine.episodes.membership import id_for_messages, mark_messages
from engine.records import Document, Episode, Memory
from engine.store.batching import BATCH
from engine.store.changeset import Changeset
from engine.store.transaction import Transaction

_UNASSIGNED = {"placed_at": None, "episode_id": None, "highlight": "", "salience": 0.0}


async def assign_to_episodes(
    transaction: Transaction,
    messages: Sequence[Memory],
    highlights: Mapping[str, tuple[str, float]],
) -> tuple[dict[str, Document], Changeset[Episode]]:
    """Add each message with a highlight to an episode, and take the others out of theirs.

    Adding reads only the episode, not its messages, so the cost does not grow with its length.
    The caller stores what is returned: the added messages' fields by id, and their episodes.
    """
    leaving = [
        m
        for m in messages
        if m.placed_at and (m.placed_at != m.occurred_at or m.id not in highlights)
    ]
    if leaving:
        await transaction.set_fields(Memory.collection, {m.id: _UNASSIGNED for m in leaving})
        await remove_from_episodes(transaction, leaving)

    fields: dict[str, Document] = {}
    arriving: list[Memory] = []
    reworded: list[Memory] = []
    for message in messages:
        if message.id in highlights:
            highlight, salience = highlights[message.id]
            values = {
                "placed_at": message.occurred_at,
                "highlight": highlight,
                "salience": salience,
            }
            fields[message.id] = values
            stays = message.placed_at == message.occurred_at
            (reworded if stays else arriving).append(replace(message, **fields[message.id]))
    await transaction.set_fields(Memory.collection, {m.id: fields[m.id] for m in reworded})
    await _rebuild_around(transaction, reworded, redact=False)

    changeset = Changeset(transaction, Episode)
    for session, in_session in _by_session(arriving).items():
        times = [message.occurred_at for message in in_session]
        start, end = (
            max(min(times), EARLIEST + MAX_GAP) - MAX_GAP,
            min(max(times), LATEST - MAX_GAP) + MAX_GAP,
        )
        near = await _overlapping(changeset, session, start, end)
        for group in merge_groups(
            [*map(MessageGroup.of_episode, near), *map(MessageGroup.of_message, in_session)]
        ):
            episode = group.write(changeset, session)
            if joined := [other for other in group.episodes if other is not episode]:
                await changeset.erase(joined)
                await mark_messages(transaction, episode)
            for message in in_session:
                if group.started_at <= message.occurred_at <= group.ended_at:
                    fields[message.id]["episode_id"] = id_for_messages(episode)
    return {m.id: fields[m.id] for m in arriving}, changeset


async def remove_from_episodes(transaction: Transaction, messages: Sequence[Memory]) -> None:
    """Rebuild the episodes that held these erased or moved messages, and redact their quotes."""
    await _rebuild_around(transaction, [each for each in messages if each.placed_at], redact=True)


async def erase_episodes(ids: list[str], transaction: Transaction) -> tuple[int, bool]:
    """Erase episodes and keep their messages. Returns the count, and whether work remains."""
    episodes = await transaction.find(Episode, {"_id": {"$in": ids}})
    room = BATCH
    for episode in episodes:
        placed = await transaction.ids(Memory.collection, episode.messages(), room)
        await transaction.set_fields(Memory.collection, dict.fromkeys(placed, _UNASSIGNED))
        if (room := room - len(placed)) == 0:
            return 0, True
    await transaction.erase(episodes)
    return len(episodes), False


async def _rebuild_around(
    transaction: Transaction, messages: list[Memory], *, redact: bool
) -> None:
    changeset = Changeset(transaction, Episode)
    for session, in_session in _by_session(messages).items():
        times = [message.placed_at for message in in_session if message.placed_at]
        for episode in await _overlapping(changeset, session, min(times), max(times)):
            if any(episode.started_at <= time <= episode.ended_at for time in times):
                # Any earlier revision may have quoted the message, not only the current one.
                if redact:
                    episode.redacted_below = episode.revision + 1
                await _rebuild(changeset, episode)
    await changeset.save()


async def _rebuild(changeset: Changeset[Episode], episode: Episode) -> None:
    """Count the episode's messages again, splitting it where a gap has opened."""
    transaction = changeset.transaction
    # A bucket of MAX_GAP cannot contain a longer gap, so only its first and last times matter.
    bucket = {"$floor": {"$divide": [{"$subtract": ["$placed_at", EPOCH]}, MAX_GAP // MILLISECOND]}}
    edges = {"first": {"$min": "$placed_at"}, "last": {"$max": "$placed_at"}, "n": {"$sum": 1}}
    buckets = await transaction.aggregate(
        Memory.collection, episode.messages(), {"$group": {"_id": bucket, **edges}}
    )
    groups = merge_groups(MessageGroup(each["first"], each["last"], each["n"]) for each in buckets)
    if not groups:
        await changeset.erase([episode])
        return
    groups[0].episodes = [episode]
    for group in groups:
        within = replace(episode, started_at=group.started_at, ended_at=group.ended_at).messages()
        best = await transaction.find(
            Memory, within, [("salience", -1), ("sort_key", 1)], MAX_QUOTES
        )
        group.quotes = [quote_of(message) for message in best]
        await mark_messages(transaction, group.write(changeset, episode.session))


async def _overlapping(
    changeset: Changeset[Episode], session: str | None, start: datetime, end: datetime
) -> list[Episode]:
    query = {"session": session, "ended_at": {"$gte": start}, "started_at": {"$lte": end}}
    return await changeset.find(query)


def _by_session(messages: Iterable[Memory]) -> dict[str | None, list[Memory]]:
    groups: defaultdict[str | None, list[Memory]] = defaultdict(list)
    for message in messages:
        groups[message.session].append(message)
    return groups
