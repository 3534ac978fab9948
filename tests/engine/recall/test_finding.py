"""What recall finds, and what it must not."""

from datetime import timedelta

import pytest

from engine.core import clock
from tests.engine.recall.support import by_words, found, recall, signals, texts
from tests.support.checks import eventually, refused

MODES = ["KEYWORD", "BALANCED", "DEEP"]
OTHERS = ["The printer on floor two is out of toner", "Lunch is at noon", "我喜欢喝绿茶"]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("我下周去杭州出差", "杭州"),
        ("我的猫很胖", "猫"),
        ("저는 부산에 살아요", "부산"),
        ("집에 가고 싶어요", "집"),
        ("来週は東京でラーメンを食べます", "ﾗｰﾒﾝ"),
        ("ฉันอาศัยอยู่ที่เชียงใหม่", "เชียงใหม่"),
        ("मैं दिल्ली में रहता हूँ", "दिल्ली"),
        ("Я купил ёлку", "ЕЛКУ"),
        ("Meet at the Café Zürich", "cafe zurich"),
        ("Sie wohnt in der Hauptstraße", "HAUPTSTRASSE"),
        ("Order ＡＢＣ１２３ shipped", "abc123"),
        ("新しいiPhoneを買った", "iphone"),
        ("e-mail -v (draft)", "e-mail -v (draft)"),
        ("She bought two kayaks", "buying a kayak"),
        ("We saw The Who", "who"),
    ],
)
def test_words_are_found_in_any_script(api, scope, text, query):
    api.remember([*scope, "team-a"], text, *OTHERS, wait=False)
    assert by_words(api, [*scope, "team-a"], query) == [text]


@pytest.mark.parametrize("mode", ["BALANCED", "DEEP"])
def test_meaning_finds_what_shares_no_word(api, scope, mode):
    api.remember(scope, "My puppy chewed the sofa", *OTHERS)
    assert by_words(api, scope, "dog damaged furniture") == []
    assert found(api, scope, "dog damaged furniture", mode=mode)[0] == "My puppy chewed the sofa"


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("query", ["?!", "the", "\\", "$where", "x" * 20_000, "on 31 Feb 2024"])
def test_odd_queries_are_answered(api, scope, mode, query):
    api.remember(scope, {"text": "...", "speaker": "?"}, "x")
    assert set(found(api, scope, query, mode=mode)) <= {"...", "x"}


def test_the_last_line_of_a_long_text_is_found(api, scope):
    filler = "".join(f"Item {n} of the agenda was read and then noted.\n" for n in range(1300))
    text = filler + "The spare key is hidden under the blue flowerpot."
    assert len(text) > 60_000
    api.remember(scope, {"text": text, "kind": "DOCUMENT"}, *OTHERS)
    for query, mode in [
        ("flowerpot", "KEYWORD"),
        ("how to unlock my door when locked outside", "BALANCED"),
        ("how to unlock my door when locked outside", "DEEP"),
    ]:
        hits = recall(api, scope, query, mode=mode)["hits"]
        assert hits[0]["memory"]["text"] == text
        assert hits[0]["excerpt"].endswith("under the blue flowerpot.")
        assert len(hits[0]["excerpt"]) < 500
    assert sorted(found(api, scope, "agenda")) == sorted([text, *OTHERS])


def test_another_scope_cannot_crowd_out_weak_matches(api, scope):
    weak = ["A note about weather", "The bus was late", "Seven is prime"]
    api.remember([*scope, "b"], *(f"green tea order {n}" for n in range(200)), wait=False)
    api.remember([*scope, "a"], *weak)
    assert sorted(found(api, [*scope, "a"], "green tea order")) == sorted(weak)


def test_reach(api, scope):
    for path in ([], ["a"], ["a", "x"], ["a/x"], ["b"]):
        api.remember([*scope, *path], {"text": f"kiwi {path}", "session": "s"})

    def reached(reach):
        return sorted(found(api, [*scope, "a"], "kiwi", reach=reach))

    assert reached("EXACT") == ["kiwi ['a']"]
    assert reached("WITH_ANCESTORS") == ["kiwi ['a']", "kiwi []"]
    assert reached("WITH_DESCENDANTS") == ["kiwi ['a', 'x']", "kiwi ['a']"]


def test_filters_come_before_ranking(api, scope):
    wanted = {
        "text": "A long aside that happens to mention a lemon among many other unrelated things",
        "key": "k",
        "kind": "PROCEDURE",
        "slot": "fruit",
        "session": "s",
        "speaker": "Ana",
        "role": "user",
        "tags": ["x", "y"],
        "metadata": {"n": 4},
        "occurredAt": "2025-03-01T23:30-08:00",
    }
    others = [
        {"text": f"lemon {n}", "tags": ["x"], "metadata": {"n": 9}, "occurredAt": "2024-01-01"}
        for n in range(300)
    ]
    api.remember(scope, wanted, *others, wait=False)
    for conditions in [
        {"kinds": ["PROCEDURE", "SUMMARY"]},
        {"keys": ["k", "other"]},
        {"slot": "fruit"},
        {"session": "s"},
        {"speaker": "Ana"},
        {"role": "user"},
        {"tags": ["x", "y"]},
        {"metadata": [{"path": ["n"], "gte": 2, "lte": 6}]},
        {"since": "2025-03-02T07:00Z", "until": "2025-03-02T08:00Z"},
    ]:
        recalled = recall(api, scope, "lemon", mode="KEYWORD", filter=conditions)
        assert texts(recalled) == [wanted["text"]], conditions
        assert recalled["report"]["passages"] == 1
    for conditions in [{"kinds": []}, {"keys": []}, {"metadata": []}, {"speaker": "ana"}]:
        assert by_words(api, scope, "lemon", filter=conditions) == []
    assert len(by_words(api, scope, "lemon", first=100, filter={"tags": []})) == 100


def test_valid_time_and_expiry(api, scope):
    api.remember(scope, {"text": "home is Rome", "slot": "home", "validFrom": "2024-01-01"})
    assert found(api, scope, "home") == ["home is Rome"]
    api.remember(scope, {"text": "home is Oslo", "slot": "home", "validFrom": "2020-01-01"})
    assert found(api, scope, "home") == ["home is Rome"]
    assert found(api, scope, "home", filter={"validAt": "2022-06-01"}) == ["home is Oslo"]
    assert len(found(api, scope, "home", filter={"anyValidity": True})) == 2
    past = clock.format_time(clock.now() - timedelta(seconds=1))
    api.remember(scope, {"text": "home is a tent", "expiresAt": past})
    assert found(api, scope, "home tent") == ["home is Rome"]


def test_each_write_is_recallable_once_acknowledged(api, scope):
    assert found(api, scope, "anything") == []
    for number in range(20):
        (memory,) = api.remember(scope, f"ticket{number} opened", wait=False)
        assert found(api, scope, f"ticket{number}")[0] == memory["text"]
        api.revise(memory["id"], text=f"case{number} closed")
        assert by_words(api, scope, f"ticket{number} case{number}") == [f"case{number} closed"]
        assert by_words(api, scope, f"ticket{number}") == []
        if number % 2:
            api.forget(memory["id"])
            assert by_words(api, scope, f"case{number}") == []
    report = recall(api, scope, "closed")["report"]
    assert report["passages"] == report["embedded"] == 10
    api.forget_scope(scope)
    assert found(api, scope, "closed") == []


def test_a_revision_of_tags_keeps_the_vector(api, scope):
    (memory,) = api.remember(scope, "My puppy chewed the sofa")
    assert found(api, scope, "dog", filter={"tags": ["pets"]}) == []
    api.revise(memory["id"], tags=["pets"])
    assert found(api, scope, "dog", filter={"tags": ["pets"]}) == [memory["text"]]


def test_a_second_server_follows_the_first(api, scope, shared_database, start_server):
    other = start_server(database=shared_database.name).api
    assert found(other, scope, "dog") == []
    (memory,) = api.remember(scope, "My puppy chewed the sofa")
    eventually(lambda: found(other, scope, "dog") == [memory["text"]])
    api.forget(memory["id"])
    assert found(other, scope, "puppy") == []
    assert shared_database["vectors"].count_documents({"_id": memory["id"]}) == 0


@pytest.mark.parametrize("mode", MODES)
def test_signals_add_up_and_the_report_counts(api, scope, mode):
    api.remember(scope, "The lemon tree flowered", "Lemons are sour", *OTHERS)
    recalled = recall(api, scope, "lemon tree", mode=mode)
    scores = [hit["score"] for hit in recalled["hits"]]
    assert scores == sorted(scores, reverse=True)
    for hit in recalled["hits"]:
        assert hit["score"] == pytest.approx(sum(signals(hit).values()))
        assert hit["excerpt"] == hit["memory"]["text"]
    best, report = signals(recalled["hits"][0]), recalled["report"]
    assert ("meaning" in best, "tokens" in best) == (mode != "KEYWORD", mode == "DEEP")
    assert (report["passages"], report["wordMatches"], report["unavailable"]) == (5, 2, [])
    assert (report["embedded"], report["candidates"]) == ((0, 2) if mode == "KEYWORD" else (5, 5))
    steps = {timing["step"]: timing["milliseconds"] for timing in report["timings"]}
    assert {"index", "rank", "read"} <= set(steps)
    assert report["milliseconds"] == pytest.approx(sum(steps.values()))


def test_bad_input(api, scope):
    for code, word, arguments in [
        ("BAD_INPUT", "query", {"query": "  "}),
        ("BAD_INPUT", "surrogate", {"query": "a \ud83d"}),
        ("LIMIT_EXCEEDED", "query", {"query": "a" * 20_001}),
        ("BAD_INPUT", "first", {"query": "a", "first": -1}),
        ("LIMIT_EXCEEDED", "first", {"query": "a", "first": 101}),
        ("BAD_INPUT", "minRelevance", {"query": "a", "minRelevance": 1.5}),
        ("BAD_INPUT", "path", {"query": "a", "filter": {"metadata": [{"path": [], "eq": 1}]}}),
    ]:
        with refused(code, word):
            recall(api, scope, **arguments)


def test_an_entity_filter(api, scope):
    api.remember(scope, "We flew to Lisbon for the race", "We flew home after the race")
    document = 'query($s: [String!]!) { entities(scope: $s, name: "Lisbon") { nodes { id } } }'
    (entity,) = api(document, s=scope)["nodes"]
    filtered = found(api, scope, "flew", filter={"entityId": entity["id"]})
    assert filtered == ["We flew to Lisbon for the race"]


def test_deep_reads_vectors_by_their_ids(api, scope, shared_database):
    api.remember(scope, *(f"note {number}" for number in range(150)))
    shared_database.command("profile", 2)
    try:
        recall(api, scope, "note", mode="DEEP", reach="EXACT")
    finally:
        shared_database.command("profile", 0)
    reads = list(shared_database["system.profile"].find({"command.projection.tokens": 1}))
    shared_database["system.profile"].drop()
    assert [(read["planSummary"], read["docsExamined"]) for read in reads] == [
        ("IXSCAN { _id: 1 }", 150)
    ]
