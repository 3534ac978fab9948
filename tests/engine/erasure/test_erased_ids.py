import pytest

from engine.core.rights import ALL_RIGHTS
from engine.erasure import erased
from engine.memories import MemoryDraft
from tests.support.graph import Graph


@pytest.mark.parametrize(
    "call",
    [
        'forget(ids: ["MEMORY", "mem_0"])',
        'forgetMemories(scope: SCOPE, filter: {session: "s"})',
        "forgetScope(scope: SCOPE)",
    ],
)
def test_the_ids_are_those_that_the_feed_reports_deleted(api, scope, call):
    graph = Graph(api, scope)
    memory = graph.say("I work at Acme.", session="s")
    api.remember(scope, {"text": "Has a job", "sourceIds": [memory]})
    graph.say("I live in Oslo.", "Bo", session="other")
    start = api.page(scope)["changesCursor"]
    field = call.replace("MEMORY", memory).replace("SCOPE", f'"{scope[0]}"')

    payload, again = (api(f"mutation {{ {field} {{ ids truncated }} }}") for _ in range(2))
    deleted = [each["recordId"] for each in api.replay(scope, start) if each["kind"] == "DELETED"]
    assert sorted(payload["ids"]) == sorted(deleted)
    assert {each[:3] for each in deleted} == {"mem", "ent", "rel", "epi"}
    assert (payload["truncated"], again) == (False, {"ids": [], "truncated": False})


def test_an_entity_goes_with_the_ids_that_were_merged_into_it(api, scope):
    kept, merged = Graph(api, scope).ids("Robert", "Bob")
    Graph(api, scope).merge(kept, merged)
    assert api(f'mutation {{ forget(ids: "{merged}") {{ ids }} }}')["ids"] == [kept, merged]


@pytest.mark.parametrize(("limit", "truncated"), [(3, True), (4, False)])
async def test_ids_stop_at_the_limit(engine, monkeypatch, limit, truncated):
    monkeypatch.setattr(erased, "MAX_IDS", limit)
    stored = []
    for scope in (["a", "b"], ["a", "c"]):
        drafts = [MemoryDraft(text="one"), MemoryDraft(text="two")]
        stored += await engine.memories.remember(ALL_RIGHTS, scope, drafts, wait=False)
    found = await engine.erasure.forget(ALL_RIGHTS, [each.id for each in stored])
    assert (found.count, len(found.ids), found.truncated) == (4, limit, truncated)
