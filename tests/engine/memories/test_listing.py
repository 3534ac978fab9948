import pytest

from tests.support.checks import refused


def test_paging_is_exact_among_equal_times_while_more_arrive(api, scope):
    drafts = [{"text": f"m{n}", "occurredAt": "2024-01-01"} for n in range(45)]
    api.remember(scope, *drafts, wait=False)
    pages, after = [], None
    for round_ in range(3):
        pages.append(api.page(scope, order="NEWEST_FIRST", first=20, after=after))
        after = pages[-1]["pageInfo"]["endCursor"]
        api.remember(scope, {"text": f"late {round_}", "occurredAt": "2024-01-01"}, wait=False)

    nodes = [node for page in pages for node in page["nodes"]]
    assert [len(page["nodes"]) for page in pages] == [20, 20, 5]
    assert [node["text"] for node in nodes] == [f"m{n}" for n in reversed(range(45))]
    assert nodes == sorted(nodes, key=lambda node: node["sortKey"], reverse=True)
    assert [page["pageInfo"]["hasNextPage"] for page in pages] == [True, True, False]
    assert [page["pageInfo"]["hasPreviousPage"] for page in pages] == [False, True, True]
    assert [page["totalCount"] for page in pages] == [45, 46, 47]
    assert len({page["changesCursor"] for page in pages}) == 1


def test_times_sort_across_the_epoch(api, scope):
    times = ["0001-01-01", "1969-12-31T23:59:59.999Z", "1970-01-01", "9999-12-31T23:59:59Z"]
    api.remember(scope, *({"text": time, "occurredAt": time} for time in reversed(times)))
    assert api.texts(scope) == times


def test_since_and_until_compare_instants(api, scope):
    api.remember(scope, {"text": "x", "occurredAt": "2025-03-01T23:30-08:00"})
    assert api.texts(scope, since="2025-03-02T07:00Z") == ["x"]
    assert api.texts(scope, since="2025-03-02T07:30Z") == ["x"]
    assert api.texts(scope, until="2025-03-02T07:30Z") == []


def test_each_filter(api, scope):
    api.remember(
        scope,
        {"text": "a", "key": "a", "session": "s", "speaker": "Ana", "tags": ["x", "y"]},
        {"text": "b", "role": "tool", "tags": ["x"]},
        {"text": "c", "slot": "home"},
        {"text": "d", "validFrom": "2000-01-01", "validTo": "2001-01-01"},
    )
    for conditions, expected in [
        ({}, "abc"),
        ({"kinds": ["MESSAGE"]}, "ab"),
        ({"keys": ["a", "z"]}, "a"),
        ({"session": "s"}, "a"),
        ({"speaker": "Ana"}, "a"),
        ({"role": "tool"}, "b"),
        ({"slot": "home"}, "c"),
        ({"tags": ["x", "y"]}, "a"),
        ({"tags": []}, "abc"),
        ({"kinds": []}, ""),
        ({"keys": []}, ""),
        ({"metadata": []}, ""),
        ({"session": None}, "abc"),
        ({"validAt": "2000-01-01"}, "abd"),
        ({"validAt": "2001-01-01"}, "ab"),
        ({"anyValidity": True}, "abcd"),
    ]:
        assert "".join(api.texts(scope, **conditions)) == expected, conditions


def test_metadata_conditions(api, scope):
    values = {
        "one": {"n": 1},
        "four": {"n": 4},
        "nine": {"n": 9},
        "ends": {"n": [1, 9]},
        "true": {"n": True},
        "null": {"n": None},
        "text": {"n": "4"},
        "dotted": {"a.b": 1},
        "nested": {"a": {"b": 1}},
        "operator": {"n": {"$gt": 0}},
        "rows": {"a": [{"b": 2}]},
    }
    api.remember(scope, *({"text": text, "metadata": value} for text, value in values.items()))
    for condition, expected in [
        ({"path": "n", "gte": 2, "lte": 6}, ["four"]),
        ({"path": "n", "eq": 1}, ["one", "ends"]),
        ({"path": "n", "eq": 4.0}, ["four"]),
        ({"path": "n", "eq": [1, 9]}, ["ends"]),
        ({"path": "n", "eq": None}, ["null"]),
        ({"path": "n", "eq": {"$gt": 0}}, ["operator"]),
        ({"path": "n", "in": [True, "4"]}, ["true", "text"]),
        ({"path": "n", "in": []}, []),
        ({"path": "n", "exists": False}, ["dotted", "nested", "rows"]),
        ({"path": "a.b", "exists": True}, ["dotted"]),
        ({"path": ["a", "b"], "gte": 1}, ["nested", "rows"]),
    ]:
        assert api.texts(scope, metadata=[condition]) == expected, condition


@pytest.mark.parametrize(
    "condition", [{"path": ["n"]}, {"path": [], "eq": 1}, {"path": ["n"], "gte": {"$ne": 1}}]
)
def test_a_meaningless_metadata_condition_is_refused(api, scope, condition):
    with refused("BAD_INPUT", "filter.metadata[0]"):
        api.texts(scope, metadata=[condition])


def test_reach(api, scope):
    paths = {"top": [], "a": ["a"], "a/b": ["a/b"], "a,b": ["a", "b"], "ab": ["ab"], "A": ["A"]}
    for text, path in paths.items():
        api.remember([*scope, *path], text)

    assert api.texts([*scope, "a"]) == ["a"]
    assert api.texts([*scope, "a"], "WITH_DESCENDANTS") == ["a", "a,b"]
    assert api.texts([*scope, "a", "b"], "WITH_ANCESTORS") == ["top", "a", "a,b"]
    assert api.stats(scope, reach="WITH_DESCENDANTS")["memories"] == 6


def test_a_scope_lists_its_children_with_their_counts(api, scope):
    odd = "%2F/\0$é🙂"
    for path in (["a"], ["a", "x"], ["b", "y", "z"], [odd]):
        api.remember([*scope, *path], "one", "two")
    document = """query($scope: [String!]!, $after: String) {
      scopes(scope: $scope, first: 2, after: $after) {
        nodes { path name hasChildren stats { memories } } pageInfo { endCursor hasNextPage } } }"""
    first = api(document, scope=scope)
    second = api(document, scope=scope, after=first["pageInfo"]["endCursor"])

    assert [
        (node["path"], node["name"], node["hasChildren"], node["stats"]["memories"])
        for node in first["nodes"] + second["nodes"]
    ] == [
        ([*scope, odd], odd, False, 2),
        ([*scope, "a"], "a", True, 4),
        ([*scope, "b"], "b", True, 2),
    ]
    assert not second["pageInfo"]["hasNextPage"]


@pytest.mark.parametrize(
    ("arguments", "code", "named"),
    [
        ({"first": 101}, "LIMIT_EXCEEDED", "first"),
        ({"first": -1}, "BAD_INPUT", "first"),
        ({"after": "nonsense"}, "BAD_CURSOR", "after"),
        ({"scope": ["a", ""]}, "BAD_INPUT", "scope[1]"),
        ({"scope": list("abcdefghi")}, "LIMIT_EXCEEDED", "scope"),
    ],
)
def test_bad_arguments(api, scope, arguments, code, named):
    with refused(code, named):
        api.page(**{"scope": scope} | arguments)
