"""Server CPU per delivery to 1,000 sockets, each of which resumed from a cursor of its own."""

from contextlib import closing
from statistics import median

from benchmarks.feed.harness import TEXT, Harness, HttpClient, cpu_seconds
from benchmarks.feed.subscribers import subscribe_all

SOCKETS = 1000
ROUNDS = 5
CHANGES_A_ROUND = {"reverie": 20, "baseline": 4}
SCOPE = ["followed"]


async def measure(harness: Harness) -> list[str]:
    reverie, baseline = harness.reverie(), harness.baseline()
    # Each cursor comes from a different change, in a scope that the subscribers do not follow.
    async with subscribe_all(reverie.port, [{"scope": ["other"]}]) as collector:
        collected = collector.expect(SOCKETS)
        await harness.insert(["other"], SOCKETS)
        await collected.wait()
    resumes = [{"scope": SCOPE, "after": e["cursor"]} for e in collector.members[0].events()]

    costs: dict[str, list[float]] = {"reverie": [], "baseline": []}
    async with (
        subscribe_all(reverie.port, resumes) as ours,
        subscribe_all(baseline.port, resumes) as theirs,
    ):
        for _ in range(ROUNDS):
            for name, server, group in (("reverie", reverie, ours), ("baseline", baseline, theirs)):
                before, changes = cpu_seconds(server), CHANGES_A_ROUND[name]
                # One at a time, so that no two changes share a wake-up or a packet.
                for _ in range(changes):
                    delivered = group.expect(SOCKETS)
                    if server is reverie:
                        await harness.insert(SCOPE)
                    else:
                        with closing(HttpClient(baseline.port)) as http:
                            http.milliseconds(f'{{ publish(text: "{TEXT}") }}')
                    await delivered.wait()
                costs[name].append(1e6 * (cpu_seconds(server) - before) / changes / SOCKETS)
    reverie_cost, baseline_cost = median(costs["reverie"]), median(costs["baseline"])
    return [
        f"CPU per delivery: {reverie_cost:.1f} µs; stock Strawberry {baseline_cost:.1f} µs; "
        f"1/{baseline_cost / reverie_cost:.1f} of that"
    ]
