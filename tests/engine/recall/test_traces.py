import pytest

from engine.core.errors import Forbidden
from engine.core.rights import ALL_RIGHTS, Rights, Role
from engine.core.scope import Reach
from engine.recall import RecallMode, RecallRequest, traces
from engine.store.paging import PageRequest
from tests.engine.recall.support import REPORT, SCORES, recall
from tests.support.checks import collections_holding

TRACES = f"""
query($scope: [String!]!, $first: Int! = 20, $after: String) {{
  recallTraces(scope: $scope, first: $first, after: $after) {{
    nodes {{ id scope query mode {REPORT} hits {{ {SCORES} memory {{ id key text }} }} }}
    pageInfo {{ hasNextPage endCursor }}
  }}
}}"""


def test_a_trace_repeats_its_recall(api, scope, shared_database):
    api.remember(scope, "The lemon tree flowered in Zanzibar")
    assert recall(api, scope, "untraced")["traceId"] is None
    older = recall(api, scope, "lemon", trace=True)
    newer = recall(api, scope, "tree", trace=True, mode="DEEP")

    page = api(TRACES, scope=scope, first=1)
    (trace,) = page["nodes"]
    assert (trace["id"], trace["query"], trace["mode"]) == (newer["traceId"], "tree", "DEEP")
    assert (trace["scope"], trace["report"]) == (scope, newer["report"])
    assert trace["hits"] == [{name: newer["hits"][0][name] for name in trace["hits"][0]}]
    rest = api(TRACES, scope=scope, after=page["pageInfo"]["endCursor"])
    assert [trace["id"] for trace in rest["nodes"]] == [older["traceId"]]
    assert "Zanzibar" not in repr(list(shared_database["traces"].find()))


def test_traces_go_with_their_hits_and_their_scope(api, scope, shared_database):
    child = [*scope, "child"]
    (above,) = api.remember(scope, "ferry times")
    (own,) = api.remember(child, "lemon tree")
    for query in ("lemon", "ferry"):
        recall(api, child, query, trace=True, mode="KEYWORD")
    api.forget(own["id"], above["id"])
    (trace,) = api(TRACES, scope=child)["nodes"]
    assert (trace["query"], trace["hits"][0]["memory"]) == ("ferry", None)
    api.forget_scope(scope)
    assert collections_holding(shared_database, scope[0]) == []


async def test_only_writers_trace_and_the_oldest_go(engine, monkeypatch):
    async def ask(rights, query):
        request = RecallRequest(query, mode=RecallMode.KEYWORD)
        await engine.recall.recall(rights, ["a"], Reach.EXACT, request, trace=True)

    monkeypatch.setattr(traces, "KEPT_PER_SCOPE", 2)
    for query in "123":
        await ask(ALL_RIGHTS, query)
    with pytest.raises(Forbidden):
        await ask(Rights(Role.READ), "4")
    page = await engine.traces.page(ALL_RIGHTS, ["a"], Reach.EXACT, PageRequest(10))
    assert [trace.query for trace in page.items] == ["2", "3"]
