import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.checks import collections_holding

WINDOW = "text tokens summaryTokens turnTokens turnsOmitted needsCompaction"
WINDOW += " summary { id text metadata } turns { text }"


def talk(agent, first, last):
    drafts = (
        {"text": f"Okay, noted ({n}).", "speaker": "Ben", "session": "s"}
        for n in range(first, last)
    )
    agent.api.remember(agent.scope, *drafts)


def compact(agent):
    return agent.do("compactSession", WINDOW, session="s", maxTokens=300)


def test_a_session_that_fits_is_left_alone(agent):
    talk(agent, 0, 3)
    window = compact(agent)
    assert (window["summary"], len(window["turns"]), window["tokens"]) == (
        None,
        3,
        window["turnTokens"],
    )


def test_summaries_roll_forward_and_the_originals_stay(agent):
    news = "Last week I bought a sailing boat in Bergen."
    agent.say(news, session="s")
    talk(agent, 0, 40)
    before = agent.ask("sessionWindow", WINDOW, session="s", maxTokens=300)
    assert before["needsCompaction"]
    assert len(before["turns"]) + before["turnsOmitted"] == 41

    first = compact(agent)
    assert compact(agent) == first
    talk(agent, 40, 80)
    second = compact(agent)

    for window, last in ((first, 39), (second, 79)):
        assert news in window["summary"]["text"]
        assert window["text"].endswith(f"Ben: Okay, noted ({last}).")
        assert window["summaryTokens"] + window["turnTokens"] == window["tokens"] <= 235
        assert not window["needsCompaction"]
    records = [first["summary"]["metadata"], second["summary"]["metadata"]]
    assert records[1]["previousId"] == first["summary"]["id"]
    assert records[0]["turns"] + records[1]["turns"] + len(second["turns"]) == 81
    assert agent.api.page(agent.scope, filter={"kinds": ["MESSAGE"]})["totalCount"] == 81
    hits = agent.ask(
        "recall", "hits { memory { kind } }", query="boat", filter={"tags": ["compaction"]}
    )["hits"]
    assert [hit["memory"]["kind"] for hit in hits] == ["SUMMARY"] * 2
    context = agent.ask("context", "memories { id kind }", session="s", query="boat")
    summaries = [each["id"] for each in context["memories"] if each["kind"] == "SUMMARY"]
    assert summaries == [second["summary"]["id"]]


def test_concurrent_compactions_make_one_chain(agent):
    def compact_to(size):
        agent.do("compactSession", "tokens", session="s", maxTokens=size)

    talk(agent, 0, 40)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(compact_to, (100, 101, 200, 300)))
    made = agent.api.page(agent.scope, filter={"kinds": ["SUMMARY"]})["nodes"]
    chain = [None, *(summary["id"] for summary in made[:-1])]
    assert [summary["metadata"]["previousId"] for summary in made] == chain
    assert {summary["revision"] for summary in made} == {1}


def test_erasing_one_quoted_message_takes_every_summary_that_has_it(agent, shared_database, marker):
    start = agent.api.page(agent.scope)["changesCursor"]
    secret = agent.say(f"Last week I bought a boat called {marker} in Bergen.", session="s")
    for batch in range(2):
        talk(agent, 40 * batch, 40 * batch + 40)
        assert marker in compact(agent)["summary"]["text"]

    agent.api.forget(secret)
    assert collections_holding(shared_database, marker) == []
    assert marker not in json.dumps(agent.api.replay(agent.scope, start))
    assert marker not in compact(agent)["text"]


def test_a_summary_is_made_anew_when_a_message_that_it_quotes_is_corrected(agent):
    wrong = agent.say("Last week I bought a sailing boat in Bergen.", session="s")
    talk(agent, 0, 25)
    assert "Bergen" in compact(agent)["text"]
    agent.api.revise(wrong, text="Last week I bought a sailing boat in Oslo.")
    assert "Bergen" not in agent.ask("context", "text", session="s", query="boat")["text"]
    assert "Oslo" in compact(agent)["summary"]["text"]


def test_a_summary_does_not_state_again_what_it_quotes(agent):
    old = "Carla lives in Rome and works at Acme, and we visited her last week."
    for text in (old, "Carla lives in Oslo."):
        agent.say(text, session="s")
    talk(agent, 0, 25)
    before = agent.triples(), agent.entities()
    assert old in compact(agent)["summary"]["text"]
    assert (agent.triples(), agent.entities()) == before


def test_a_turn_larger_than_the_window_is_summarised(agent):
    agent.say("We toured the fjords and ate shrimp. " * 200, session="s")
    window = compact(agent)
    assert ("fjords" in window["text"], window["turns"], window["needsCompaction"]) == (
        True,
        [],
        False,
    )
