"""One list of behaviours, for LangGraph's own InMemoryStore and for ours."""

import pytest
from langgraph.store.base import GetOp, InvalidNamespaceError, ListNamespacesOp, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

import reverie
from reverie.langgraph import ReverieStore

PEOPLE = {
    "ana": {"age": 30, "city": "Oslo", "tags": ["a", "b"], "home": {"rooms": 2, "pet": None}},
    "ben": {"age": 41.5, "city": "Rome", "tags": ["a"], "home": {"rooms": 3}, "admin": True},
    "cat": {"age": 7, "city": ["Oslo"], "tags": [], "home": {"rooms": 1}, "$odd.key": "x"},
}
NAMESPACES = [("a",), ("a", "b"), ("a", "b", "c"), ("a", "d", "c"), ("a-b", "c"), ("e/f", "b")]


@pytest.fixture
def ours(scope):
    with ReverieStore(scope=scope) as store:
        yield store


@pytest.fixture(params=["in memory", "reverie"])
def store(request, ours):
    return ours if request.param == "reverie" else InMemoryStore()


def keys(items):
    return [item.key for item in items]


def test_put_get_and_delete(store):
    value = {"text": "", "n": 2**70, "a.b": {"$c": [None, True, 0.1]}}
    store.put(("a", "b"), "k", {"old": 1})
    store.put(("a", "b"), "k", value)
    store.put(("a",), "k", {})
    item = store.get(("a", "b"), "k")
    assert (item.namespace, item.key, item.value) == (("a", "b"), "k", value)
    assert item.updated_at.tzinfo is not None
    assert store.get(("a", "b"), "other") is store.get(("b",), "k") is None
    for _ in range(2):
        store.delete(("a", "b"), "k")
    assert (store.get(("a", "b"), "k"), store.get(("a",), "k").value) == (None, {})


def test_refusals(store):
    for namespace in [(), ("a.b",), ("",), ("langgraph",)]:
        with pytest.raises(InvalidNamespaceError):
            store.put(namespace, "k", {})
    with pytest.raises(NotImplementedError):
        store.put(("a",), "k", {}, ttl=1)
    store.put(("a",), "k", {"n": 1})
    with pytest.raises(ValueError, match="Unsupported operator"):
        store.search(("a",), filter={"n": {"$where": 1}})


def test_filters(store):
    store.batch([PutOp(("people",), name, value) for name, value in PEOPLE.items()])
    for wanted, expected in [
        ({}, "ana ben cat"),
        ({"city": "Oslo"}, "ana"),
        ({"city": "Oslo", "age": 31}, ""),
        ({"city": {"$ne": "Oslo"}}, "ben cat"),
        ({"city": {"$eq": ["Oslo"]}}, "cat"),
        ({"age": 30.0}, "ana"),
        ({"age": {"$gt": 7, "$lte": 41.5}}, "ana ben"),
        ({"age": {"$gte": 7, "$lt": 30}}, "cat"),
        ({"tags": ["a"]}, "ben"),
        ({"tags": "a"}, ""),
        ({"home": {"rooms": {"$gt": 1}, "pet": None}}, "ana ben"),
        ({"admin": True}, "ben"),
        ({"admin": 1, "city": {"$eq": "Rome"}}, "ben"),
        ({"home": {"rooms": True}}, "cat"),
        ({"admin": None}, "ana cat"),
        ({"$odd.key": "x"}, "cat"),
    ]:
        assert keys(store.search(("people",), filter=wanted)) == expected.split(), wanted
        assert sorted(keys(store.search((), filter=wanted, query="Oslo"))) == expected.split()


def test_search_takes_whole_labels_and_pages(store):
    store.batch([PutOp(("a", "b"), f"k{n}", {"n": n}, index=False) for n in range(105)])
    store.put(("ab",), "other", {})
    assert keys(store.search(("a",))) == [f"k{n}" for n in range(10)]
    assert keys(store.search(("a",), limit=200, offset=99)) == [f"k{n}" for n in range(99, 105)]
    assert keys(store.search(("a", "b"), filter={"n": {"$ne": 0}}, offset=103)) == ["k104"]
    assert store.search(("a",), limit=0) == store.search(("a", "b", "c")) == []


def test_list_namespaces(store):
    store.batch([PutOp(namespace, "k", {}) for namespace in reversed(NAMESPACES)])
    for arguments, expected in [
        ({}, NAMESPACES),
        ({"limit": 2, "offset": 3}, NAMESPACES[3:5]),
        ({"prefix": ("a", "b")}, NAMESPACES[1:3]),
        ({"prefix": ("*", "b")}, [*NAMESPACES[1:3], ("e/f", "b")]),
        ({"prefix": ("none",)}, []),
        ({"suffix": ("c",)}, NAMESPACES[2:5]),
        ({"prefix": ("a",), "suffix": ("*", "*", "c")}, NAMESPACES[2:4]),
        ({"max_depth": 1}, [("a",), ("a-b",), ("e/f",)]),
        ({"max_depth": 2, "suffix": ("c",)}, [("a", "b"), ("a", "d"), ("a-b", "c")]),
    ]:
        assert store.list_namespaces(**arguments) == expected, arguments


async def test_in_a_batch_reads_come_first_and_the_last_write_wins(store):
    await store.aput(("a",), "gone", {"n": 0})
    results = await store.abatch(
        [
            PutOp(("a",), "k", None),
            PutOp(("a",), "k", {"n": 2}),
            PutOp(("a",), "gone", {"n": 1}),
            PutOp(("a",), "gone", None),
            GetOp(("a",), "k"),
            SearchOp(("a",)),
            ListNamespacesOp(),
        ]
    )
    assert (results[:5], keys(results[5]), results[6]) == ([None] * 5, ["gone"], [("a",)])
    assert [(item.key, item.value) for item in await store.asearch(("a",))] == [("k", {"n": 2})]


def test_a_query_ranks_what_is_indexed(ours):
    ours.put(("u", "a"), "hidden", {"text": "A sick dog"}, index=False)
    ours.put(("u", "a"), "rent", {"text": "Rent is due", "note": "A sick dog"}, index=["text"])
    ours.put(("u", "b"), "pet", {"pet": {"text": "Our puppy is ill"}})
    ours.put(("other",), "elsewhere", {"text": "A sick dog"})
    found = ours.search(("u",), query="sick dog")
    assert (found[0].key, found[0].namespace) == ("pet", ("u", "b"))
    scores = {item.key: item.score for item in found}
    assert scores["hidden"] is None
    assert scores["pet"] > (scores["rent"] or 0)
    assert keys(ours.search(("u",), query="sick dog", offset=1)) == keys(found[1:])


def test_one_field_may_be_named_alone(scope):
    with ReverieStore(scope=scope, fields="title", mode="KEYWORD") as store:
        store.put(("a",), "k", {"title": "puppy", "note": "rent"})
        scores = [store.search(("a",), query=word)[0].score for word in ("puppy", "rent")]
    assert [score is not None for score in scores] == [True, False]


def test_other_memories_are_not_items(ours, api, scope):
    api.remember([*scope, "a"], {"text": "A sick dog", "key": "k"})
    ours.delete(("a",), "k")
    assert ours.get(("a",), "k") is None
    assert ours.search((), query="dog") == ours.list_namespaces() == []
    assert api.texts([*scope, "a"]) == ["A sick dog"]


def test_a_value_that_cannot_be_stored_is_refused_by_name(ours):
    with pytest.raises(reverie.LimitExceeded, match="metadata"):
        ours.put(("a",), "k", {"text": "x" * 70_000})
    with pytest.raises(reverie.BadInput, match="set"):
        ours.put(("a",), "k", {"tags": {"a"}})


def test_the_manual(blocks_of, capsys):
    exec(blocks_of("guides/langgraph")[0], {})
    assert capsys.readouterr().out == "My puppy is called Biscuit.\n"
