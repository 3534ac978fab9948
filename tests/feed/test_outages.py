from tests.feed.events import MEMORIES, created, summary
from tests.support.checks import eventually, refused


def readiness(api):
    response = api.http.get("/readyz")
    return response.status_code, response.json()["feed"]


def test_sockets_stay_open_through_a_restart_of_mongodb(start_server, fragile, scope):
    [node], api = fragile.nodes, start_server(uri=fragile.uri).api
    early = api.follow(scope, **MEMORIES)
    start = early.cursor
    api.remember(scope, "before")

    node.kill()
    try:
        during = api.changes(scope, after=start, **MEMORIES)
        with refused("UNAVAILABLE"):
            api.remember(scope, "refused")
        eventually(lambda: readiness(api) == (503, "stalled"))
    finally:
        node.start()
    eventually(lambda: readiness(api) == (200, "ok"), 120)
    api.remember(scope, "after")

    assert summary(early.take(2)) == summary(during.take(2)) == created("before", "after")
