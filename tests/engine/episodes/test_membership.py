import random
from datetime import UTC, datetime, timedelta

import pytest

from engine.core.rights import ALL_RIGHTS
from engine.episodes import membership
from engine.memories import MemoryDraft
from engine.records import Memory

START = datetime(2020, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize("most_marked", [3, 1000])
async def test_a_messages_episode_id_is_right_through_joins_and_splits(
    engine, monkeypatch, most_marked
):
    monkeypatch.setattr(membership, "MOST_MARKED", most_marked)
    choose, stored, episodes_seen, unmarked = random.Random(1), [], set(), 0
    for step in range(30):
        if step % 3 == 2:
            await engine.erasure.forget(ALL_RIGHTS, [choose.choice(stored).id])
        else:
            # Keys repeat, so some messages move.
            drafts = [
                MemoryDraft(text="Hi", role="user", key=str(key), occurred_at=at)
                for key in choose.sample(range(16), 2)
                for at in [START + timedelta(minutes=20 * choose.randrange(12))]
            ]
            await engine.memories.remember(ALL_RIGHTS, ["a"], drafts, wait=True)
        stored = await engine.store.find(Memory, {}, [("key", 1)])
        spans = [found.id for [found] in await engine.episodes.containing(ALL_RIGHTS, stored)]
        assert await engine.episodes.ids_of(ALL_RIGHTS, stored) == spans
        marked = [each.episode_id for each in stored]
        assert max(map(marked.count, spans)) <= most_marked
        unmarked += marked.count(None)
        episodes_seen.update(spans)
    assert len(episodes_seen) > 5
    assert bool(unmarked) == (most_marked == 3)
