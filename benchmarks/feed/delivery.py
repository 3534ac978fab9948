"""Server CPU per delivery to 1,000 sockets, each of which resumed from a cursor of its own."""

from contextlib import closing
from statistics import median

from benchmarks.feed.rig import TEXT, Http, Rig, cpu_seconds
from benchmarks.feed.sockets import gather_crowd

SOCKETS = 1000
ROUNDS = 5
CHANGES_A_ROUND = {"reverie": 20, "stock": 4}
SCOPE = ["crowd"]


async def measure(rig: Rig) -> list[str]:
    reverie, stock = rig.reverie(), rig.stock()
    # Each cursor is that of another change, in a scope that the crowd does not follow.
    async with gather_crowd(reverie.port, [{"scope": ["other"]}]) as collector:
        collected = collector.expect(SOCKETS)
        await rig.insert(["other"], SOCKETS)
        await collected.wait()
    resumes = [{"scope": SCOPE, "after": e["cursor"]} for e in collector.members[0].events()]

    costs: dict[str, list[float]] = {"reverie": [], "stock": []}
    async with (
        gather_crowd(reverie.port, resumes) as ours,
        gather_crowd(stock.port, resumes) as theirs,
    ):
        for _ in range(ROUNDS):
            for name, server, crowd in (("reverie", reverie, ours), ("stock", stock, theirs)):
                before, changes = cpu_seconds(server), CHANGES_A_ROUND[name]
                # One at a time, so that no two changes share a wake-up or a packet.
                for _ in range(changes):
                    delivered = crowd.expect(SOCKETS)
                    if server is reverie:
                        await rig.insert(SCOPE)
                    else:
                        with closing(Http(stock.port)) as http:
                            http.milliseconds(f'{{ publish(text: "{TEXT}") }}')
                    await delivered.wait()
                costs[name].append(1e6 * (cpu_seconds(server) - before) / changes / SOCKETS)
    cost, baseline = median(costs["reverie"]), median(costs["stock"])
    return [
        f"CPU per delivery: {cost:.1f} µs; stock Strawberry {baseline:.1f} µs; "
        f"1/{baseline / cost:.1f} of that"
    ]
