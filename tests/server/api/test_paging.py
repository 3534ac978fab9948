"""Every connection in the schema, so that a new one must page like the others."""

import base64
import json

import pytest
from graphql import build_schema, get_named_type

from tests.support.checks import refused
from tests.support.graph import Graph
from tests.support.server import PROJECT

SCHEMA = build_schema((PROJECT / "schema" / "schema.graphql").read_text())
FIELDS = {
    f"{owner.name}.{name}": field
    for owner in SCHEMA.type_map.values()
    for name, field in getattr(owner, "fields", {}).items()
    if not owner.name.startswith("__") and hasattr(field, "args")
}
CONNECTIONS = [n for n, f in FIELDS.items() if get_named_type(f.type).name.endswith("Connection")]
ROOTS = {"Query", "Subscription"}
CITIES = ["Oslo", "Rome", "Lima", "Bern", "Kyiv"]
NAMES = {"Scope": "name", "Session": "name", "SessionEvent": "position"}
NAMES |= dict.fromkeys(["MemoryRevision", "RelationRevision"], "recordId revision")


@pytest.fixture(scope="module")
def lists(start_module_server):
    """Reads a page of any connection. Each has at least four items; with no model, jobs stay."""
    server = start_module_server(
        "--embedding-model", "/no/model", env={"REVERIE_ADMIN_KEY": "k" * 24}
    )
    api, graph = server.api, Graph(server.api, ["paged"])

    def do(selection):
        return graph.query(selection, kind="mutation")

    said = [graph.say(f"I work at Acme and I love {city}.", session="s") for city in CITIES]
    facts = api.remember(graph.scope, *({"text": f"Bo lives in {city}"} for city in CITIES))
    do("consolidate(scope: $scope) { conflicts }")
    api.remember(graph.scope, *({"text": f"Note {n}", "sourceIds": said} for n in range(4)))
    summary = graph.say("I met Cy Young and Di Chen in Paris.", sourceIds=said)
    for n, city in enumerate(CITIES):
        api.revise(summary, importance=n / 10)
        graph.say("Hello", session=city)
        api.remember([*graph.scope, city], "Hello")
        api.create_key(graph.scope, "READ")
        graph.query('recall(scope: $scope, query: "Acme", mode: KEYWORD, trace: true) { traceId }')
        events = "[{data: 1}, {data: 2}, {data: 3}, {data: 4}]"
        log = do(
            f'appendEvents(scope: $scope, session: "{city}", events: {events}) {{ log {{ id }} }}'
        )
        draft = f'{{text: "{city}", onEvent: "x", sourceIds: {json.dumps(said)}}}'
        reminder = do(f"remind(scope: $scope, reminder: {draft}) {{ id }}")
    ana = graph.entities()["Ana"]["id"]
    for city in CITIES:
        graph.relate(ana, "visited", graph.entities()[city]["id"], sourceIds=[summary])
    owners = {
        "Memory": summary,
        "Memory.derivedConnection": said[0],
        "Memory.conflictsConnection": facts[2]["id"],
        "Entity": ana,
        "Relation": graph.relations("works_at")[0]["id"],
        "Episode": api.node(said[0], "episodeId")["episodeId"],
        "Reminder": reminder["id"],
        "SessionLog": log["log"]["id"],
    }

    def read(name, **paging):
        owner, field = name.split(".")
        required = {"scope": graph.scope, "knownAt": "2999-01-01"}
        given = {k: v for k, v in required.items() if k in FIELDS[name].args} | paging
        arguments = ", ".join(f"{key}: {json.dumps(value)}" for key, value in given.items())
        item = NAMES.get(get_named_type(FIELDS[name].type).name.removesuffix("Connection"), "id")
        selection = f"""page: {field}{arguments and f"({arguments})"} {{ totalCount
          nodes {{ {item} }} edges {{ cursor node {{ {item} }} }}
          pageInfo {{ hasNextPage hasPreviousPage startCursor endCursor }} }}"""
        if owner == "Query":
            return api(f"{{ {selection} }}")
        return api.node(owners.get(name) or owners[owner], selection, on=owner)["page"]

    return read


@pytest.mark.parametrize("name", CONNECTIONS)
def test_pages_in_either_direction_make_up_the_list(lists, name):
    whole = lists(name, first=100)
    items, cursors = whole["nodes"], [edge["cursor"] for edge in whole["edges"]]
    assert 4 <= len(items) == whole["totalCount"] == len({json.dumps(each) for each in items})

    forward, paging = [], {"first": 3}
    while paging:
        page = lists(name, **paging)
        info = page["pageInfo"]
        assert info["hasPreviousPage"] == bool(forward)
        forward += page["nodes"]
        paging = info["hasNextPage"] and {"first": 3, "after": info["endCursor"]}
    assert forward == items

    # Relay sends a null `first` when it turns back.
    backward, paging = [], {"first": None, "last": 3}
    while paging:
        page = lists(name, **paging)
        info = page["pageInfo"]
        assert (info["hasNextPage"], page["totalCount"]) == (bool(backward), len(items))
        assert [edge["node"] for edge in page["edges"]] == page["nodes"]
        backward[:0] = page["nodes"]
        paging = info["hasPreviousPage"] and {"last": 3, "before": info["startCursor"]}
    assert backward == items

    between = {"after": cursors[0], "before": cursors[3]}
    assert lists(name, **between)["nodes"] == lists(name, last=9, **between)["nodes"] == items[1:3]
    assert lists(name, first=1, **between)["nodes"] == [items[1]]
    assert lists(name, first=2, last=1, **between)["nodes"] == [items[2]]


def test_every_nested_list_that_stops_at_first_has_a_connection():
    stopping = {n for n, f in FIELDS.items() if "first" in f.args and n.split(".")[0] not in ROOTS}
    assert {f"{name}Connection" for name in stopping - {*CONNECTIONS}} <= {*CONNECTIONS}


def forged(*parts):
    return base64.urlsafe_b64encode(json.dumps(parts).encode()).decode()


@pytest.mark.parametrize(
    ("name", "paging", "code"),
    [
        ("Query.memories", {"last": 101}, "LIMIT_EXCEEDED"),
        ("Query.memories", {"last": -1}, "BAD_INPUT"),
        ("Query.memories", {"before": "nonsense"}, "BAD_CURSOR"),
        ("Query.memories", {"before": forged("entities", "a", "")}, "BAD_CURSOR"),
        ("Query.memories", {"before": forged("memories", {"$ne": 1}, "")}, "BAD_CURSOR"),
        ("Query.memories", {"before": forged("memories", "\ud800", "")}, "BAD_CURSOR"),
        ("Query.sessions", {"before": forged("sessions", 1, "")}, "BAD_CURSOR"),
        ("Memory.historyConnection", {"after": forged("history", 2**70, "")}, "BAD_CURSOR"),
    ],
)
def test_bad_paging_is_refused_by_the_arguments_name(lists, name, paging, code):
    with refused(code, f"{next(iter(paging))}:"):
        lists(name, **paging)


@pytest.mark.parametrize("paging", ["last: 100", "first: 1, last: 100", "first: null"])
def test_the_worst_case_counts_the_size_that_a_page_will_have(api, paging):
    selection = "id"
    for _ in range(5):
        selection = f"sourcesConnection({paging}) {{ nodes {{ {selection} }} }}"
    with refused("LIMIT_EXCEEDED", "nodes at worst"):
        api.node("mem_0", selection)


def test_a_nested_list_goes_on_when_its_cursors_item_is_erased(api, scope):
    ids = [each["id"] for each in api.remember(scope, *"abcd", wait=False)]
    [summary] = api.remember(scope, {"text": "all", "sourceIds": ids[::-1]}, wait=False)
    selection = "sourceIds sourcesConnection(%s) { nodes { text } pageInfo { endCursor } }"
    before = api.node(summary["id"], selection % "first: 2")
    api.forget(*ids[:2])
    cursor = before["sourcesConnection"]["pageInfo"]["endCursor"]
    after = api.node(summary["id"], selection % f'after: "{cursor}"')
    assert (before["sourceIds"], after["sourceIds"]) == (ids[::-1], ids[:1:-1])
    assert after["sourcesConnection"]["nodes"] == [{"text": "c"}, {"text": "d"}]


def test_a_page_before_a_cursor_carries_its_feed_cursor(api, scope):
    api.remember(scope, *"abc", wait=False)
    selection = "memories(scope: $scope, %s) { changesCursor pageInfo { startCursor } }"
    last = Graph(api, scope).query(selection % "last: 1")
    api.remember(scope, "d", wait=False)
    earlier = Graph(api, scope).query(
        selection % f'last: 1, before: "{last["pageInfo"]["startCursor"]}"'
    )
    assert earlier["changesCursor"] == last["changesCursor"]
