import json
import socket
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from uuid import UUID

import pytest
from bson import Binary, DatetimeMS, DBRef, Decimal128, Int64, ObjectId, Regex

from engine.core.errors import Unavailable
from engine.core.limits import Limits
from engine.core.rights import ALL_RIGHTS
from engine.core.scope import Reach
from engine.reports.context_queries import (
    ContextQueries,
    ContextQuery,
    ContextQuerySettings,
    RequestBudget,
)
from engine.store.store import Store
from tests.support.checks import refused
from tests.test_docs import blocks

PAGE = "docs/guides/context-queries.md"
ORDER = "65f1c0de0000000000000001"
UUID_TEXT = "0b7e4a52-6c1d-4f0a-9d53-2f8e1c7a9b10"
VALUES = [
    (ObjectId(ORDER), ORDER),
    (datetime(2025, 3, 1, 9, 30, tzinfo=UTC), "2025-03-01T09:30:00.000Z"),
    (Decimal128("19.90"), "19.90"),
    (Binary.from_uuid(UUID(UUID_TEXT)), UUID_TEXT),
    (b"\xff\0", "/wA="),
    (Binary(b"\1" * 16, 5), "AQEBAQEBAQEBAQEBAQEBAQ=="),
    (float("nan"), "NaN"),
    (float("-inf"), "-Infinity"),
    (Int64(2**62 + 1), 2**62 + 1),
    *((each, each) for each in (1, True, "1", 0, False, "", 0.5, "/a.*/", "$v", {"$ne": None})),
]
RARE = [
    (Regex("a.*", "i"), {"$regularExpression": {"pattern": "a.*", "options": "i"}}),
    (DatetimeMS(2**60), {"$date": {"$numberLong": str(2**60)}}),
    (DBRef("orders", ObjectId(ORDER)), {"$ref": "orders", "$id": ORDER}),
]


def listed(name, scope, **keys):
    keys = {"name": name, "database": "shop", "collection": name, "scope": scope} | keys
    return "\n[[source]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())


@pytest.fixture(scope="module")
def shop(mongo):
    shop = mongo.shop
    shop.orders.insert_many(
        {"_id": ObjectId(f"{ORDER[:-2]}{n:02}"), "n": n, "customer": "ben", "kind": "sale"}
        | ({"customer": "ana", "status": "open", "items": [{"sku": "tea"}]} if n < 3 else {})
        | ({"kind": "refund"} if n == 2 else {})
        for n in range(1, 61)
    )
    shop.values.insert_many({"_id": n, "v": v} for n, (v, _) in enumerate([*VALUES, *RARE]))
    shop.large.insert_many({"text": "x" * 40_000} for _ in range(3))
    tickets = mongo.helpdesk.create_collection("tickets", collation={"locale": "en", "strength": 1})
    tickets.insert_many(
        {"_id": n, "customer": customer, "subject": "Late", "note": "hidden"}
        for n, customer in enumerate(["ana", "ANA", ["ana", "ben"], 42, ObjectId(ORDER), None])
    )
    yield shop
    mongo.drop_database("shop")
    mongo.drop_database("helpdesk")


@pytest.fixture(scope="module")
def served(start_module_server, shop, mongo_uri, tmp_path_factory):
    listing = tmp_path_factory.mktemp("sources") / "sources.toml"
    listing.write_text(
        blocks(PAGE, "toml")[0]
        + listed("orders", ["acme", "ben"], fields=["n", "items.sku"])
        + "".join(listed(name, ["lab"]) for name in ("values", "large", "typo"))
        + listed("locked", ["lab"], uri=f"mongodb://user:s3cret@{mongo_uri.partition('@')[2]}")
    )
    return start_module_server(
        *("--context-sources", listing, "--max-context-query-bytes", 100_000),
        env={"HELPDESK_URI": mongo_uri, "REVERIE_ADMIN_KEY": "an-admin-key-for-these-tests"},
    )


def ask(api, scope, *queries, input=None, reach="EXACT"):
    return api(
        "query($scope: [String!]!, $input: JSON, $queries: [ContextQueryInput!]!, $reach: Reach!) {"
        " contextQueries(scope: $scope, input: $input, queries: $queries, reach: $reach)"
        " { alias entity records truncated } }",
        scope=scope,
        input=input,
        reach=reach,
        queries=[{"alias": f"q{n}"} | query for n, query in enumerate(queries)],
    )


def find(api, scope, entity, conditions=(), show="_id", reach="EXACT"):
    query = {"filter": [{"field": k, "value": v} for k, v in dict(conditions).items()]}
    [result] = ask(api, scope, query, input={"entity": entity}, reach=reach)
    return [record[show] if show else record for record in result["records"]]


def sources(api, scope):
    document = "query($s: [String!]!) { contextSources(scope: $s) { name count fields error } }"
    return {each.pop("name"): each for each in api(document, s=scope)}


def test_the_manuals_examples(served, shop):
    fact = {"text": "Prefers email.", "metadata": {"customer": "ana"}}
    served.api.remember(["acme"], fact, fact | {"role": "user"}, "Another fact")
    resolving, describing = blocks(PAGE, "graphql")
    found = {each["alias"]: each["records"] for each in served.api(resolving)}
    assert [record["_id"] for record in found["order"]] == [ORDER]
    assert [record["n"] for record in found["refunds"]] == [2]
    assert [(each["text"], each["kind"]) for each in found["facts"]] == [(fact["text"], "FACT")]

    memories, orders, tickets = served.api(describing)
    assert (memories["name"], memories["count"], orders["count"]) == ("memories", 0, 60)
    assert orders["fields"] == ["_id", "customer", "items", "items.sku", "kind", "n", "status"]
    assert (tickets["count"], tickets["fields"]) == (2, ["_id", "status", "subject"])
    assert "metadata.customer" in sources(served.api, ["acme"])["memories"]["fields"]


def test_a_result_says_where_it_was_cut(served):
    sku = {"filter": [{"field": "items.sku", "path": "lines.1.$sku"}]}
    results = ask(
        served.api,
        ["acme"],
        *({}, {"limit": 60}, {"limit": 0}, sku | {"limit": 2}, sku | {"limit": 1}),
        input={"entity": "orders", "lines": [None, {"$sku": "tea"}]},
    )
    assert [len(each["records"]) for each in results] == [50, 60, 0, 2, 1]
    assert [each["truncated"] for each in results] == [True, False, True, False, True]
    assert (results[0]["entity"], results[0]["records"][0]["n"]) == ("orders", 60)


def test_the_bound_on_bytes_is_for_the_whole_request(served):
    two = {"entity": "large", "limit": 2}
    assert [len(each["records"]) for each in ask(served.api, ["lab"], two)] == [2]
    for queries in ([two | {"limit": 3}], [two, two]):
        with refused("LIMIT_EXCEEDED", "100000 bytes in all"):
            ask(served.api, ["lab"], *queries)
    call = (
        'contextQueries(scope: "lab", queries: {alias: "a", entity: "large", limit: 2}) { alias }'
    )
    with refused("LIMIT_EXCEEDED", "100000 bytes in all"):
        served.api(f"{{ one: {call} two: {call} }}")


def by(**condition):
    return {"filter": [{"field": "customer"} | condition]}


@pytest.mark.parametrize(
    ("query", "words"),
    [
        (by(path="absent"), "queries[1].filter[0].path: the input has no 'absent'"),
        *((by(path=path), "has no") for path in ("none.a", "list.1", "list.-1", "entity.0", ".")),
        (by(path="none"), "'none' is null"),
        (by(path=""), "cannot be blank"),
        (by(value=None), "value: is null"),
        (by(), "either a value or a path"),
        (by(value=1, path="entity"), "either a value or a path"),
        (by(value=2**64), "64 bits"),
        (by(value={"a\0": 1}), "NUL"),
        *((by(field=f, value=1), "expected a field") for f in ("$where", "a.$ne", "a..b", "a\0")),
        *(({name: None}, f"{name}: is null") for name in ("filter", "kind", "entity")),
        ({"kind": ""}, "cannot be blank"),
        ({"limit": -1}, "at least 0"),
        ({"alias": "q0"}, "queries[0] and queries[1] have the same alias"),
        ({"entity": "memories", "kind": "fact"}, "expected one of MESSAGE, FACT"),
        ({"entity": "memories"} | by(field="facets", value=1), "memories are filtered by"),
    ],
)
def test_a_mistake_never_widens_a_query(served, query, words):
    with refused("BAD_INPUT", words):
        ask(served.api, ["acme"], {}, query, input={"entity": "orders", "none": None, "list": [1]})


@pytest.mark.parametrize(
    ("declared", "part"),
    [
        ("String", "kind: $v"),
        ("[ContextCondition!]", "filter: $v"),
        ("JSON", 'filter: {field: "a", value: {b: $v}}'),
    ],
)
def test_an_unset_variable_is_refused(served, declared, part):
    with refused("BAD_INPUT", "$v was left unset"):
        served.api(
            f'query($v: {declared}) {{ contextQueries(scope: "acme",'
            f' queries: {{alias: "a", entity: "orders", {part}}}) {{ records }} }}'
        )


def test_the_input_may_be_left_unset_but_no_part_of_it(served):
    document = (
        'query($v: JSON) { contextQueries(scope: "acme", input: %s,'
        ' queries: {alias: "a", entity: "orders"}) { truncated } }'
    )
    assert served.api(document % "$v") == [{"truncated": True}]
    with refused("BAD_INPUT", "$v was left unset"):
        served.api(document % "{customer: {id: $v}}")


def test_a_query_needs_a_source_and_keeps_to_the_limits(served):
    with refused("BAD_INPUT", "here or in the input"):
        ask(served.api, ["acme"], {}, input={"entity": {"$ne": None}})
    for queries in ([{"limit": 1001}], [{}] * 21, [by(value="x" * 70_000)]):
        with refused("LIMIT_EXCEEDED"):
            ask(served.api, ["acme"], *queries, input={"entity": "orders"})


def test_a_value_comes_out_as_json_that_matches_it_alone(served):
    shown = find(served.api, ["lab"], "values", show="v")[::-1]
    assert json.dumps(shown) == json.dumps([as_json for _, as_json in [*VALUES, *RARE]])
    for number, (_, as_json) in enumerate(VALUES):
        assert find(served.api, ["lab"], "values", {"v": as_json}) == [number]
    assert find(served.api, ["lab"], "values", {"v": "2025-03-01T10:30+01:00"}) == [1]
    assert find(served.api, ["lab"], "values", {"v": 19.9}) == [2]


@pytest.mark.parametrize("entity", ["orders", "memories"])
def test_a_value_is_never_an_operator(served, entity):
    served.api.remember(["acme", "cy"], {"text": "a", "key": "a", "metadata": {"a": "a"}})
    operators = [{"$ne": None}, {"$regex": "."}, {"$where": "1"}, {"$ref": 1}, ".*", ["a", "ana"]]
    for field in ("customer",) if entity == "orders" else ("key", "metadata.a"):
        for value in operators:
            assert find(served.api, ["acme", "cy"], entity, {field: value}, show=None) == []


def test_memories(served, scope):
    def texts(conditions=(), where=scope, **options):
        return find(served.api, where, "memories", conditions, show="text", **options)

    rome, oslo, said = served.api.remember(
        scope,
        {"text": "Rome", "slot": "home", "validFrom": "2020-01-01"},
        {"text": "Oslo", "slot": "home", "validFrom": "2024-01-01", "tags": ["a", "b"]},
        {"text": "Hello", "speaker": "Ana", "metadata": {"$a": {"n": 1}}},
    )
    assert texts() == ["Hello", "Oslo"]
    assert texts({"id": rome["id"]}) == texts({"tags": "a", "speaker": "Ana"}) == []
    assert texts({"id": oslo["id"], "tags": "b", "validFrom": "2024-01-01"}) == ["Oslo"]
    [ana] = served.api.node(said["id"], "entities { id }")["entities"]
    assert texts({"entityIds": ana["id"], "metadata.$a.n": 1}) == ["Hello"]
    assert texts(where=[*scope, "below"]) == []
    assert texts(where=[*scope, "below"], reach="WITH_ANCESTORS") == ["Hello", "Oslo"]
    record = find(served.api, scope, "memories", show=None)[0]
    assert record.pop("entityIds") == [ana["id"]]
    assert record.items() <= said.items()


def test_a_key_sees_only_the_sources_of_scopes_that_it_may_read(served):
    ana = ["acme", "ana"]
    own, reaching = (
        served.client(served.api.create_key(ana, "READ", up)[1]) for up in (False, True)
    )
    assert list(sources(own, ana)) == list(sources(own, [*ana, "x"])) == ["memories", "tickets"]
    assert list(sources(reaching, ana)) == ["memories", "orders", "tickets"]
    assert list(sources(reaching, ["acme"])) == ["memories", "orders"]
    assert list(sources(served.api, ["acme2"])) == list(sources(served.api, [])) == ["memories"]
    for hidden in ("orders", "values", "unknown"):
        with refused("NOT_FOUND", "expected one of memories, tickets"):
            find(own, ana, hidden)
    with refused("FORBIDDEN"):
        find(reaching, ["acme", "ben"], "tickets")


def test_a_scope_field_gives_each_child_its_own_part(served):
    parts = {"ana": [2, 0], "ANA": [1], "42": [3], "042": [], ORDER: [4], ORDER.upper(): []}
    for segment, numbers in parts.items():
        assert find(served.api, ["acme", segment, "chat"], "tickets") == numbers


def test_fields_that_are_not_listed_are_neither_shown_nor_matched(served):
    ben = ["acme", "ben"]
    assert find(served.api, ben, "tickets", show=None) == [{"_id": 2, "subject": "Late"}]
    assert find(served.api, ben, "orders", {"n": 1}, None) == [{"n": 1, "items": [{"sku": "tea"}]}]
    for query in (by(value="ana"), by(field="items", value={}), {"kind": "sale"}):
        with refused("BAD_INPUT", "shows only n, items.sku"):
            ask(served.api, ben, query | {"entity": "orders"})


def test_a_source_that_fails_is_named_and_its_credentials_are_not(served):
    described = sources(served.api, ["lab"])
    assert {name: each["error"] for name, each in described.items() if each["count"] is None} == {
        "locked": "the MongoDB of 'locked' refused (AuthenticationFailed)",
        "typo": "the collection of 'typo' does not exist",
    }
    with refused("UNAVAILABLE", "'locked' refused"):
        ask(served.api, ["lab"], {"entity": "memories"}, {"entity": "locked"})
    assert "s3cret" not in served.output()


async def test_a_source_that_hangs_is_given_up(mongo_uri, database_name, tmp_path):
    async with AsyncExitStack() as stack:
        silent = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        listing = tmp_path / "sources.toml"
        listing.write_text(listed("away", [], uri=f"mongodb://127.0.0.1:{silent.getsockname()[1]}"))
        store = await Store.open(mongo_uri, database_name)
        stack.push_async_callback(store.close)
        service = ContextQueries(store, mongo_uri, Limits(), ContextQuerySettings(listing, 0.1))
        stack.push_async_callback(service.stop)
        queries = [ContextQuery(alias="a", entity="away")]
        with pytest.raises(Unavailable, match=r"'away' gave no answer in 0\.1 seconds"):
            await service.resolve(ALL_RIGHTS, [], Reach.EXACT, None, queries, RequestBudget())
