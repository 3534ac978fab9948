"""How much of the oplog a memory takes, with its vector, links, episode and jobs."""

from benchmarks.feed.harness import TEXT, Harness

MEMORIES = 100


async def measure(harness: Harness) -> list[str]:
    api, sizes = harness.reverie().api, []
    messages = [{"text": TEXT, "speaker": "Ana"}] * MEMORIES
    for batches in ([[message] for message in messages], [messages]):
        start = await harness.store.committed_time()
        for batch in batches:
            api.remember([f"in {len(batches)}"], *batch)
        total = [
            {"$match": {"ts": {"$gt": start}}},
            {"$group": {"_id": None, "bytes": {"$sum": {"$bsonSize": "$$ROOT"}}}},
        ]
        [found] = (
            await harness.store.database.client.local["oplog.rs"].aggregate(total).to_list(None)
        )
        sizes.append(found["bytes"] / MEMORIES / 1000)
    return [f"Oplog per message: {sizes[0]:.1f} KB one at a time; {sizes[1]:.1f} KB in a batch"]
