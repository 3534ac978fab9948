import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.checks import collections_holding

WINDOW = "text tokens summaryTokens turnTokens turnsOmitted needsCompaction"
WINDOW += " summary { id text metadata } turns { text }"


def talk(mind, first, last):
    drafts = (
        {"text": f"Okay, noted ({n}).", "speaker": "Ben", "session": "s"}
        for n in range(first, last)
    )
    mind.api.remember(mind.scope, *drafts)


def compact(mind):
    return mind.do("compactSession", WINDOW, session="s", maxTokens=300)


def test_a_session_that_fits_is_left_alone(mind):
    talk(mind, 0, 3)
    window = compact(mind)
    assert (window["summary"], len(window["turns"]), window["tokens"]) == (
        None,
        3,
        window["turnTokens"],
    )


def test_summaries_roll_forward_and_the_originals_stay(mind):
    news = "Last week I bought a sailing boat in Bergen."
    mind.say(news, session="s")
    talk(mind, 0, 40)
    before = mind.ask("sessionWindow", WINDOW, session="s", maxTokens=300)
    assert before["needsCompaction"]
    assert len(before["turns"]) + before["turnsOmitted"] == 41

    first = compact(mind)
    assert compact(mind) == first
    talk(mind, 40, 80)
    second = compact(mind)

    for window, last in ((first, 39), (second, 79)):
        assert news in window["summary"]["text"]
        assert window["text"].endswith(f"Ben: Okay, noted ({last}).")
        assert window["summaryTokens"] + window["turnTokens"] == window["tokens"] <= 235
        assert not window["needsCompaction"]
    records = [first["summary"]["metadata"], second["summary"]["metadata"]]
    assert records[1]["previousId"] == first["summary"]["id"]
    assert records[0]["turns"] + records[1]["turns"] + len(second["turns"]) == 81
    assert mind.api.page(mind.scope, filter={"kinds": ["MESSAGE"]})["totalCount"] == 81
    hits = mind.ask(
        "recall", "hits { memory { kind } }", query="boat", filter={"tags": ["compaction"]}
    )["hits"]
    assert [hit["memory"]["kind"] for hit in hits] == ["SUMMARY"] * 2
    context = mind.ask("context", "memories { id kind }", session="s", query="boat")
    summaries = [each["id"] for each in context["memories"] if each["kind"] == "SUMMARY"]
    assert summaries == [second["summary"]["id"]]


def test_concurrent_compactions_make_one_chain(mind):
    def compact_to(size):
        mind.do("compactSession", "tokens", session="s", maxTokens=size)

    talk(mind, 0, 40)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(compact_to, (100, 101, 200, 300)))
    made = mind.api.page(mind.scope, filter={"kinds": ["SUMMARY"]})["nodes"]
    chain = [None, *(summary["id"] for summary in made[:-1])]
    assert [summary["metadata"]["previousId"] for summary in made] == chain
    assert {summary["revision"] for summary in made} == {1}


def test_erasing_one_quoted_message_takes_every_summary_that_has_it(mind, shared_database, marker):
    start = mind.api.page(mind.scope)["changesCursor"]
    secret = mind.say(f"Last week I bought a boat called {marker} in Bergen.", session="s")
    for batch in range(2):
        talk(mind, 40 * batch, 40 * batch + 40)
        assert marker in compact(mind)["summary"]["text"]

    mind.api.forget(secret)
    assert collections_holding(shared_database, marker) == []
    assert marker not in json.dumps(mind.api.replay(mind.scope, start))
    assert marker not in compact(mind)["text"]


def test_a_summary_is_made_anew_when_a_message_that_it_quotes_is_corrected(mind):
    wrong = mind.say("Last week I bought a sailing boat in Bergen.", session="s")
    talk(mind, 0, 25)
    assert "Bergen" in compact(mind)["text"]
    mind.api.revise(wrong, text="Last week I bought a sailing boat in Oslo.")
    assert "Bergen" not in mind.ask("context", "text", session="s", query="boat")["text"]
    assert "Oslo" in compact(mind)["summary"]["text"]


def test_a_summary_does_not_state_again_what_it_quotes(mind):
    old = "Carla lives in Rome and works at Acme, and we visited her last week."
    for text in (old, "Carla lives in Oslo."):
        mind.say(text, session="s")
    talk(mind, 0, 25)
    before = mind.triples(), mind.entities()
    assert old in compact(mind)["summary"]["text"]
    assert (mind.triples(), mind.entities()) == before


def test_a_turn_larger_than_the_window_is_summarised(mind):
    mind.say("We toured the fjords and ate shrimp. " * 200, session="s")
    window = compact(mind)
    assert ("fjords" in window["text"], window["turns"], window["needsCompaction"]) == (
        True,
        [],
        False,
    )
