"""1,000 clients come back at once to a server that has just started, while another asks queries."""

import asyncio
import multiprocessing
import random
import time
from contextlib import closing
from multiprocessing.connection import Connection
from statistics import median

from benchmarks.feed.harness import PAGE, Harness, HttpClient, cpu_seconds
from benchmarks.feed.subscribers import subscribe_all

CLIENTS = 1000
SCOPES = 10
CHANGES_A_SCOPE = 200


async def measure(harness: Harness) -> list[str]:
    await harness.insert(["listed"], 20)
    old = harness.reverie()
    async with subscribe_all(old.port, [{"scope": [str(n)]} for n in range(SCOPES)]) as observers:
        delivered = observers.expect(SCOPES * CHANGES_A_SCOPE)
        for n in list(range(SCOPES)) * (CHANGES_A_SCOPE // 10):
            await harness.insert([str(n)], 10)
        await delivered.wait()
    old.kill()
    logs = [member.events() for member in observers.members]
    rng = random.Random(1)
    places = [(n % SCOPES, rng.randrange(CHANGES_A_SCOPE)) for n in range(CLIENTS)]
    resumes = [{"scope": [str(n)], "after": logs[n][at]["cursor"]} for n, at in places]

    server = harness.reverie()
    # In a separate process, so that the subscribers' work does not affect its timings.
    pipe, theirs = multiprocessing.Pipe()
    query_process = multiprocessing.get_context("spawn").Process(
        target=_ask, args=(server.port, theirs), daemon=True
    )
    query_process.start()
    at_rest = await asyncio.to_thread(pipe.recv)
    began, cpu = time.perf_counter(), cpu_seconds(server)
    async with subscribe_all(server.port, resumes, at_once=CLIENTS) as group:
        seconds, cpu = time.perf_counter() - began, cpu_seconds(server) - cpu
        pipe.send("stop")
        during = await asyncio.to_thread(pipe.recv)
    query_process.join()

    exact = sum(
        member.events() == logs[n][at + 1 :]
        for member, (n, at) in zip(group.members, places, strict=True)
    )
    return [
        f"Resuming at once: {exact:,} of {CLIENTS:,} exact; {group.deliveries:,} "
        f"changes in {seconds:.1f} s, with {cpu:.1f} s of CPU",
        f"Queries meanwhile: {len(during)} answered, p50 {median(during):.1f} ms, "
        f"slowest {max(during):.0f} ms; at rest p50 {median(at_rest):.1f} ms",
    ]


def _ask(port: int, pipe: Connection) -> None:
    with closing(HttpClient(port)) as http:
        pipe.send([http.milliseconds(PAGE) for _ in range(100)])
        times = []
        while not pipe.poll(0.05):
            times.append(http.milliseconds(PAGE))
        pipe.send(times)
