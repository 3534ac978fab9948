"""1,000 clients come back at once to a server that has just started, while another asks queries."""

import asyncio
import multiprocessing
import random
import time
from contextlib import closing
from multiprocessing.connection import Connection
from statistics import median

from benchmarks.feed.rig import PAGE, Http, Rig, cpu_seconds
from benchmarks.feed.sockets import gather_crowd

CLIENTS = 1000
SCOPES = 10
CHANGES_A_SCOPE = 200


async def measure(rig: Rig) -> list[str]:
    await rig.insert(["listed"], 20)
    old = rig.reverie()
    async with gather_crowd(old.port, [{"scope": [str(n)]} for n in range(SCOPES)]) as witnesses:
        delivered = witnesses.expect(SCOPES * CHANGES_A_SCOPE)
        for n in list(range(SCOPES)) * (CHANGES_A_SCOPE // 10):
            await rig.insert([str(n)], 10)
        await delivered.wait()
    old.kill()
    logs = [member.events() for member in witnesses.members]
    chance = random.Random(1)
    places = [(n % SCOPES, chance.randrange(CHANGES_A_SCOPE)) for n in range(CLIENTS)]
    resumes = [{"scope": [str(n)], "after": logs[n][at]["cursor"]} for n, at in places]

    server = rig.reverie()
    # In a process of its own, so that the crowd's reading is no part of its timings.
    pipe, theirs = multiprocessing.Pipe()
    asker = multiprocessing.get_context("spawn").Process(
        target=_ask, args=(server.port, theirs), daemon=True
    )
    asker.start()
    at_rest = await asyncio.to_thread(pipe.recv)
    began, cpu = time.perf_counter(), cpu_seconds(server)
    async with gather_crowd(server.port, resumes, at_once=CLIENTS) as crowd:
        seconds, cpu = time.perf_counter() - began, cpu_seconds(server) - cpu
        pipe.send("stop")
        during = await asyncio.to_thread(pipe.recv)
    asker.join()

    exact = sum(
        member.events() == logs[n][at + 1 :]
        for member, (n, at) in zip(crowd.members, places, strict=True)
    )
    return [
        f"Resuming at once: {exact:,} of {CLIENTS:,} exact; {crowd.deliveries:,} "
        f"changes in {seconds:.1f} s, with {cpu:.1f} s of CPU",
        f"Queries meanwhile: {len(during)} answered, p50 {median(during):.1f} ms, "
        f"slowest {max(during):.0f} ms; at rest p50 {median(at_rest):.1f} ms",
    ]


def _ask(port: int, pipe: Connection) -> None:
    with closing(Http(port)) as http:
        pipe.send([http.milliseconds(PAGE) for _ in range(100)])
        times = []
        while not pipe.poll(0.05):
            times.append(http.milliseconds(PAGE))
        pipe.send(times)
