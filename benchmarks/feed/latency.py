"""The time from a write's request to its delivery, compared with a bare MongoDB change stream."""

import asyncio
import time
from contextlib import closing
from statistics import median, quantiles

from benchmarks.feed.harness import TEXT, Harness, HttpClient
from benchmarks.feed.subscribers import subscribe_all
from engine.store.layout import JOBS

ROUNDS = 6
WRITES_A_ROUND = 40
APART_SECONDS = 0.03


async def measure(harness: Harness) -> list[str]:
    server = harness.reverie()
    ours: list[float] = []
    bare: list[float] = []
    async with subscribe_all(server.port, [{"scope": ["timed"]}]) as group:
        for _ in range(ROUNDS):
            with closing(HttpClient(server.port)) as http:
                for _ in range(WRITES_A_ROUND):
                    delivered, began = group.expect(1), time.perf_counter()
                    http.send(
                        'mutation { remember(scope: "timed", wait: false, memories: '
                        f'{{text: "{TEXT}", speaker: "Ana"}}) {{ memories {{ id }} }} }}'
                    )
                    await delivered.wait()
                    ours.append(time.perf_counter() - began)
                    http.receive()
                    await _pace(began)
            # Vectors and links of those writes must not slow the baseline.
            while await harness.store[JOBS].find_one():  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            bare += await _bare_motor(harness)
    return [
        f"Write to receipt, p50: {1000 * median(ours):.1f} ms (p95 {_p95(ours):.1f}); "
        f"bare Motor {1000 * median(bare):.1f} ms (p95 {_p95(bare):.1f}); "
        f"{median(ours) / median(bare):.1f} times"
    ]


async def _bare_motor(harness: Harness) -> list[float]:
    """One insert in a transaction at majority, and its event from a change stream."""
    client = harness.store.database.client
    collection, times = client.bare.bare, []
    await collection.insert_one({})
    majority = harness.store.database.write_concern

    async def receipt() -> float:
        await events.next()
        return time.perf_counter()

    async with collection.watch() as events, await client.start_session() as session:
        for _ in range(WRITES_A_ROUND):
            received = asyncio.create_task(receipt())
            await asyncio.sleep(0.002)
            began = time.perf_counter()
            async with session.start_transaction(write_concern=majority):
                await collection.insert_one({"text": TEXT}, session=session)
            times.append(await received - began)
            await _pace(began - 0.002)
    return times


async def _pace(began: float) -> None:
    await asyncio.sleep(began + APART_SECONDS - time.perf_counter())


def _p95(seconds: list[float]) -> float:
    return 1000 * quantiles(seconds, n=20)[-1]
