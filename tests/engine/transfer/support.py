import json
import zlib
from pathlib import Path

from engine.core.scope import ScopeSet, encode
from engine.store.layout import SCOPED, SEGMENTS, TRACES, VECTORS
from tests.support.checks import eventually
from tests.support.graph import Graph

VERSION_1 = Path(__file__).with_name("version-1.jsonl")
_SINCE_VERSION_2 = {"isUser": False, "typeIsGuessed": False, "linkVersion": 0}


def as_version_1(lines):
    """Less the later fields, where they have their defaults."""
    return [{k: v for k, v in line.items() if _SINCE_VERSION_2.get(k, ...) != v} for line in lines]


def fill(api, scope):
    """Every type of record, with history, links and all that is no part of a revision."""
    graph = Graph(api, scope)

    def change(selection, where=scope):
        return Graph(api, where).query(selection, kind="mutation")

    change("configureScope(scope: $scope, settings: {formEpisodes: true}) { formEpisodes }")
    turns = [
        ("Ana", "I live in Oslo, and I work at Acme."),
        ("Ben", "My sister Bea sails from Bergen every summer."),
        ("Ana", "I prefer aisle seats."),
        ("Ben", "We went to Köln and 杭州 last year, which took us most of the spring."),
        ("Ana", "I live in Lisbon."),
        ("Ben", "That is a long way from the sea that you grew up beside, and from your friends."),
    ]
    said = api.remember(
        scope,
        *(
            {"key": f"m{n}", "session": "call", "speaker": speaker, "text": text}
            | {"occurredAt": f"2024-05-0{1 + n // 4}T10:0{n}:00Z"}
            for n, (speaker, text) in enumerate(turns)
        ),
    )
    ids = [memory["id"] for memory in said]
    metadata = {"$a.b": [1.0, 2**70, None, {"": True}]}
    api.remember(
        scope,
        *(
            {"text": "Home is Rome.", "slot": "home", "validFrom": f"{y}-01-01"}
            for y in (2020, 2024)
        ),
        {"text": "Ana works for Acme.", "key": "job", "sourceIds": ids[:1], "metadata": metadata},
        {"text": "Ana has 2 cats", "tags": ["pets"], "expiresAt": "2999-01-01"},
        *("Ana has 3 cats", "The user prefers dark mode.", "user really prefers dark mode!"),
        {"text": "Hello. Bea bought a boat in March.", "key": "old", "occurredAt": "2001-01-01"},
        {"text": "Be brief.", "kind": "BLOCK", "key": "persona"},
    )
    api.remember(scope, {"text": "Home is Oslo.", "slot": "home", "validFrom": "2022-01-01"})
    api.revise(ids[2], text="I prefer window seats.", tags=["travel"])
    entities = graph.entities()
    firm = graph.upsert("Acme Ltd", type="company", metadata={"size": 9})["id"]
    graph.merge(entities["Acme"]["id"], firm)
    graph.relate(entities["Ben"]["id"], "admires", firm, sourceIds=ids[1:2])
    change("consolidate(scope: $scope) { reviewed }")
    change("archiveMemories(scope: $scope, belowStrength: 0.01) { count }")
    change('compactSession(scope: $scope, session: "call", maxTokens: 100) { tokens }')
    change(
        f'remind(scope: $scope, reminder: {{text: "Ask about seats", key: "r", onEvent: "booking",'
        f' sourceIds: ["{ids[2]}"]}}) {{ id }}'
    )
    child = [*scope, "a/b"]
    api.remember(child, "The child likes tea.")
    change(f'markUsed(scope: $scope, ids: ["{ids[0]}"], session: "next") {{ id }}', child)
    change(
        'appendEvents(scope: $scope, session: "call", idempotencyKey: "once", state: {set: {n: 1}},'
        ' events: [{data: {said: "hello"}}, {data: []}],'
        " scopeStates: [{scope: $scope, set: {shared: true}}]) { revision }",
        child,
    )
    settle(api, scope)


def settle(api, scope):
    eventually(lambda: not api.stats(scope, reach="WITH_DESCENDANTS")["pendingJobs"])
    assert not api.stats(scope, reach="WITH_DESCENDANTS")["failedJobs"]


def stored(database, scope):
    """Every document in and below a scope that a restore does not make anew."""
    query = ScopeSet((encode(scope),), descendants=True).query()

    def unexported(name):
        return {"previous": 0} | ({"episode_id": 0} if name == "memory_history" else {})

    return {
        name: list(
            database[name].find(query, unexported(name), sort=[("sort_key", 1), ("revision", 1)])
        )
        for name in SCOPED
        if name not in (VECTORS, SEGMENTS, TRACES)
    }


def parsed(file):
    """An export's header, and then its records."""
    return [json.loads(line) for line in file.splitlines()[:-1]]


def sealed(lines):
    """An export of these lines, made as the manual describes."""
    types = [line["type"] for line in lines[1:]]
    file, check = "", 0
    for line in [*lines, {"type": "end", "counts": {each: types.count(each) for each in types}}]:
        body = json.dumps({name: line[name] for name in line if name != "check"})[:-1]
        check = zlib.crc32(body.encode(), check)
        file += f'{body},"check":"{check:08x}"}}\n'
    return file


def line_with(lines, line_type, **fields):
    return next(e for e in lines if e["type"] == line_type and fields.items() <= e.items())


def counts(result):
    assert result.exit_code == 0, result.output
    return result.stdout.splitlines()[0].rpartition(": ")[2].removesuffix(".")
