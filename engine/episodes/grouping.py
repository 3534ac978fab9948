"""Groups messages by time: those at most 30 minutes apart belong together."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from engine.core.clock import sortable
from engine.records import Episode, Memory, new_id
from engine.records.episode import Quote
from engine.store.changeset import Changeset

MAX_GAP = timedelta(minutes=30)
MAX_QUOTES = 3


@dataclass
class MessageGroup:
    """The time range, count and best quotes of some messages that will share an episode."""

    started_at: datetime
    ended_at: datetime
    count: int
    quotes: list[Quote] = field(default_factory=list)
    episodes: list[Episode] = field(default_factory=list)
    """The stored episodes that it covers."""

    @staticmethod
    def of_message(message: Memory) -> "MessageGroup":
        return MessageGroup(message.occurred_at, message.occurred_at, 1, [quote_of(message)])

    @staticmethod
    def of_episode(episode: Episode) -> "MessageGroup":
        quotes = list(episode.quotes)
        return MessageGroup(
            episode.started_at, episode.ended_at, episode.message_count, quotes, [episode]
        )

    def write(self, changeset: Changeset[Episode], session: str | None) -> Episode:
        """Save the group in the oldest episode that it covers, or in a new one."""
        transaction = changeset.transaction
        episode = min(self.episodes, key=lambda each: each.created_at, default=None)
        episode = episode or changeset.add(
            Episode(
                id=new_id(Episode.id_prefix),
                scope=transaction.scope,
                created_at=transaction.now,
                updated_at=transaction.now,
                sort_key="",
                session=session,
                started_at=self.started_at,
                ended_at=self.ended_at,
                message_count=0,
                quotes=[],
            )
        )
        episode.sort_key = sortable(self.started_at) + episode.id
        episode.started_at, episode.ended_at = self.started_at, self.ended_at
        episode.message_count = self.count
        quotes = sorted(self.quotes, key=lambda quote: (-quote["salience"], quote["sort_key"]))
        episode.quotes = [quote for quote in quotes if quote["text"]][:MAX_QUOTES]
        return episode


def merge_groups(groups: Iterable[MessageGroup]) -> list[MessageGroup]:
    merged: list[MessageGroup] = []
    for group in sorted(groups, key=lambda each: each.started_at):
        if merged and group.started_at - merged[-1].ended_at <= MAX_GAP:
            last = merged[-1]
            last.ended_at = max(last.ended_at, group.ended_at)
            last.count += group.count
            last.quotes += group.quotes
            last.episodes += group.episodes
        else:
            merged.append(group)
    return merged


def quote_of(message: Memory) -> Quote:
    return Quote(
        sort_key=message.sort_key,
        speaker=message.speaker or message.role,
        text=message.highlight,
        salience=message.salience,
        expires_at=message.expires_at,
    )
