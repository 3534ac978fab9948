"""What subscribers cost while nothing happens in their scopes, beside a server that has none."""

import asyncio
from contextlib import closing
from statistics import median

from benchmarks.feed.harness import PAGE, Harness, HttpClient, cpu_seconds, resident_kb
from benchmarks.feed.subscribers import subscribe_all

SOCKETS = 10_000
BASELINE_SOCKETS = 2000
SCOPES = 1000
QUERIES = 1000
BURSTS = 7
BURST_CHANGES = 2000


def _spread(count: int) -> list[dict[str, list[str]]]:
    return [{"scope": ["idle", str(n % SCOPES)]} for n in range(count)]


async def measure_queries(harness: Harness) -> list[str]:
    await harness.insert(["listed"], 20)
    busy, empty = harness.reverie(), harness.reverie()

    def alternate() -> list[float]:
        with closing(HttpClient(busy.port)) as first, closing(HttpClient(empty.port)) as second:
            pairs = [(first.milliseconds(PAGE), second.milliseconds(PAGE)) for _ in range(QUERIES)]
        return [median(times) for times in zip(*pairs, strict=True)]

    async with subscribe_all(busy.port, _spread(1000)):
        with_them, without = await asyncio.to_thread(alternate)
    return [
        f"Query p50 with 1,000 idle subscribers: {with_them:.2f} ms; with none {without:.2f} ms; "
        f"{with_them / without:.2f} times"
    ]


async def measure_sockets(harness: Harness) -> list[str]:
    busy, empty, baseline = harness.reverie(), harness.reverie(), harness.baseline()
    before = resident_kb(baseline)
    async with subscribe_all(baseline.port, _spread(BASELINE_SOCKETS)):
        baseline_kb = (resident_kb(baseline) - before) / BASELINE_SOCKETS

    before = resident_kb(busy)
    async with subscribe_all(busy.port, _spread(SOCKETS)) as group:
        delivered = group.expect(SOCKETS)
        for n in range(SCOPES):
            await harness.insert(["idle", str(n)])
        await delivered.wait()
        assert {len(member.changes) for member in group.members} == {1}
        socket_kb = (resident_kb(busy) - before) / SOCKETS

        costs = []
        for burst in range(BURSTS):
            marked = [{"scope": ["mark", str(burst)]}]
            async with (
                subscribe_all(busy.port, marked) as first,
                subscribe_all(empty.port, marked) as second,
            ):
                ends = [first.expect(1), second.expect(1)]
                start = cpu_seconds(busy), cpu_seconds(empty)
                for _ in range(BURST_CHANGES // 500):
                    await harness.insert(["unfollowed"], 500)
                await harness.insert(marked[0]["scope"])
                for end in ends:
                    await end.wait()
                costs.append((cpu_seconds(busy) - start[0], cpu_seconds(empty) - start[1]))
    with_them, without = (1e6 * median(each) / BURST_CHANGES for each in zip(*costs, strict=True))
    return [
        f"Memory per socket, {SOCKETS:,} in {SCOPES:,} scopes: {socket_kb:.1f} KB; "
        f"stock Strawberry {baseline_kb:.1f} KB",
        f"CPU per change in another scope: {with_them:.0f} µs; with no sockets {without:.0f} µs",
    ]
