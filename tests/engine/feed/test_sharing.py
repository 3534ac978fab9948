"""A result that is made once for many subscribers reaches only those who asked for the same."""

import asyncio
from contextlib import AsyncExitStack, aclosing

from engine.core.rights import ALL_RIGHTS, Rights, Role
from engine.memories.drafts import MemoryDraft
from server.api.connections import Caller
from server.api.executor import ApiSchema
from server.api.metrics import Metrics
from server.core.settings import ApiLimits
from tests.engine.feed.events import MEMORIES

ROOT = "changes(scope: $s, types: MEMORY)"
SOURCES = "kind node { ... on Memory { sources(first: $n) { text } } }"


def test_selections_and_variables_never_cross(api, scope):
    def listen(declared, body, **variables):
        return api.subscribe(f"subscription($s: [String!]!{declared}) {body}", s=scope, **variables)

    sources = api.remember(scope, "a", "b")
    optional = f"{{ {ROOT} {{ kind type @include(if: $t) }} }}"
    spread = f"{{ {ROOT} {{ ...F }} }} fragment F on Change"
    one, two = ({"node": {"sources": [{"text": text} for text in texts]}} for texts in ("a", "ab"))
    expected = [
        (listen("", f"{{ {ROOT} {{ kind }} }}"), {}),
        (listen("", f"{{ {ROOT} {{ kind x: type }} }}"), {"x": "MEMORY"}),
        (listen("", f"{{ {ROOT} {{ kind x: scope }} }}"), {"x": scope}),
        (listen(", $t: Boolean!", optional, t=True), {"type": "MEMORY"}),
        (listen(", $t: Boolean!", optional, t=False), {}),
        (listen(", $n: Int!", f"{{ {ROOT} {{ {SOURCES} }} }}", n=1), one),
        (listen(", $n: Int!", f"{{ {ROOT} {{ {SOURCES} }} }}", n=2), two),
        (listen(", $n: Int! = 1", f"{{ {ROOT} {{ {SOURCES} }} }}"), one),
        (listen(", $n: Int! = 2", f"{{ {ROOT} {{ {SOURCES} }} }}"), two),
        (listen("", f"{{ {ROOT} {{ {SOURCES.replace('$n', '1')} }} }}"), one),
        (listen("", f"{{ {ROOT} {{ {SOURCES.replace('$n', '2')} }} }}"), two),
        (listen("", f"{spread} {{ {SOURCES.replace('$n', '1')} }}"), one),
        (listen("", f"{spread} {{ {SOURCES.replace('$n', '2')} }}"), two),
    ]
    for feed, _ in expected:
        feed.until_checkpoint()
    api.remember(scope, {"text": "c", "sourceIds": [source["id"] for source in sources]})
    for feed, fields in expected:
        assert feed.take(1) == [{"kind": "CREATED", **fields}]


def test_a_replay_shows_links_as_they_are_now_and_not_as_just_shared(api, scope):
    fields = f"cursor {SOURCES.replace('$n', '5')}"
    secret, public = api.remember(scope, "secret", "public")
    feeds = [api.follow(scope, fields, **MEMORIES) for _ in range(2)]
    start = feeds[0].cursor
    api.remember(scope, {"text": "c", "sourceIds": [secret["id"], public["id"]]}, wait=False)
    assert len(feeds[0].take(1)[0]["node"]["sources"]) == 2
    api.forget(secret["id"])
    assert api.replay(scope, start, fields, **MEMORIES)[0]["node"]["sources"] == [
        {"text": "public"}
    ]


async def test_a_result_is_shared_only_under_equal_rights(engine):
    schema, reader = ApiSchema(ApiLimits(), Metrics(engine.monitor)), Rights(Role.READ, "/s/")
    document = 'subscription { changes(scope: "s", types: MEMORY) { kind } }'

    async def next_change(stream):
        while (result := await anext(stream)).data["changes"]["kind"] == "CHECKPOINT":
            pass
        return result

    async with AsyncExitStack() as stack:
        streams = []
        for rights in (ALL_RIGHTS, ALL_RIGHTS, reader, reader):
            stream = await schema.stream(document, context_value=Caller(engine, None, rights))
            streams.append(await stack.enter_async_context(aclosing(stream)))
            assert (await anext(stream)).errors is None
        waiting = asyncio.gather(*map(next_change, streams))
        await engine.memories.remember(ALL_RIGHTS, ["s"], [MemoryDraft(text="x")], wait=False)
        results = await waiting
    assert results[0] is results[1] is not results[2] is results[3]
