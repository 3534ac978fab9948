from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checks import collections_holding, eventually, refused

FEED = "kind cursor node { ... on Reminder { text state } }"


def remind(agent, text="x", **more):
    return agent.do("remind", "id revision state", reminder={"text": text} | more)


def fired(agent):
    return sorted(
        each["text"]
        for each in agent.ask("reminders", "nodes { text }", state="FIRED", first=100)["nodes"]
    )


@pytest.mark.parametrize("triggers", [{}, {"at": "2030-01-01", "onEvent": "e"}, {"onTopic": " "}])
def test_exactly_one_trigger(agent, triggers):
    with refused("BAD_INPUT", "reminder"):
        remind(agent, **triggers)


def test_each_fires_exactly_once_across_servers_and_restarts(start_server, agent):
    flags = ["--embedding-model", "/none"]
    servers = [start_server(*flags), start_server(*flags)]
    one, two = (agent.within(api=server.api) for server in servers)
    start = one.api.page(agent.scope)["changesCursor"]
    for n in range(10):
        remind(one, f"t{n}", at=(datetime.now(UTC) + timedelta(seconds=n / 4)).isoformat())
    remind(one, "event", onEvent="deploy")
    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(lambda each: each.do("fireEvent", "text", name="deploy"), (one, two))
    assert sorted(replies, key=len) == [[], [{"text": "event"}]]
    remind(one, "while down", at=(datetime.now(UTC) + timedelta(seconds=1)).isoformat())
    for server in servers:
        server.kill()

    again = agent.within(api=servers[0].start().api)
    eventually(lambda: len(fired(again)) == 12)
    updates = [
        c["node"] for c in again.api.replay(agent.scope, start, FEED) if c["kind"] == "UPDATED"
    ]
    assert sorted(node["text"] for node in updates) == fired(again)
    assert {node["state"] for node in updates} == {"FIRED"}


def test_a_topic_is_touched_by_its_words_or_its_meaning_in_a_later_memory(agent):
    agent.say("I was at the dentist yesterday")
    for topic in ("dentist", "buying a car", "tax returns"):
        remind(agent, topic, onTopic=topic)
    agent.within("child").say("The dentist called")
    agent.say("The weather is lovely and the shop returns to normal hours")
    assert fired(agent) == []

    agent.say("I can't stand dentists")
    agent.say("I want to purchase a new vehicle")
    assert fired(agent) == ["buying a car", "dentist"]


def test_old_words_and_documents_do_not_spend_a_topic(agent):
    old = agent.say("I love my dentist.")
    remind(agent, onTopic="dentist")
    assert agent.do("consolidate", "promoted") == {"promoted": 1}
    agent.api.revise(old, expiresAt="2999-01-01")
    agent.note("Dentist: opening hours", kind="DOCUMENT")
    eventually(lambda: not agent.api.stats(agent.scope)["pendingJobs"])
    assert fired(agent) == []

    agent.note("The dentist has moved.")
    assert fired(agent) == ["x"]


def test_a_key_makes_a_retry_safe_and_new_content_waits_anew(agent):
    first = remind(agent, key="k", onEvent="e")
    agent.do("fireEvent", name="e")
    assert remind(agent, key="k", onEvent="e") == first | {"revision": 2, "state": "FIRED"}
    assert remind(agent, "y", key="k", onEvent="e") == first | {"revision": 3}


def test_forgetting_it_or_a_source_cancels_it(agent, shared_database, marker):
    sources = [agent.say("one"), agent.say("two")]
    remind(agent, marker, onEvent="e", sourceIds=sources)
    assert agent.api.forget(remind(agent, marker, onEvent="e")["id"], sources[0]) == 2
    assert (agent.do("fireEvent", name="e"), collections_holding(shared_database, marker)) == (
        [],
        [],
    )
