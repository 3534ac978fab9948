from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.checks import collections_holding, eventually, refused

FEED = "kind cursor node { ... on Reminder { text state } }"


def remind(mind, text="x", **more):
    return mind.do("remind", "id revision state", reminder={"text": text} | more)


def fired(mind):
    return sorted(
        each["text"]
        for each in mind.ask("reminders", "nodes { text }", state="FIRED", first=100)["nodes"]
    )


@pytest.mark.parametrize("triggers", [{}, {"at": "2030-01-01", "onEvent": "e"}, {"onTopic": " "}])
def test_exactly_one_trigger(mind, triggers):
    with refused("BAD_INPUT", "reminder"):
        remind(mind, **triggers)


def test_each_fires_exactly_once_across_servers_and_restarts(start_server, mind):
    flags = ["--embedding-model", "/none"]
    servers = [start_server(*flags), start_server(*flags)]
    one, two = (mind.within(api=server.api) for server in servers)
    start = one.api.page(mind.scope)["changesCursor"]
    for n in range(10):
        remind(one, f"t{n}", at=(datetime.now(UTC) + timedelta(seconds=n / 4)).isoformat())
    remind(one, "event", onEvent="deploy")
    with ThreadPoolExecutor(2) as pool:
        replies = pool.map(lambda each: each.do("fireEvent", "text", name="deploy"), (one, two))
    assert sorted(replies, key=len) == [[], [{"text": "event"}]]
    remind(one, "while down", at=(datetime.now(UTC) + timedelta(seconds=1)).isoformat())
    for server in servers:
        server.kill()

    again = mind.within(api=servers[0].start().api)
    eventually(lambda: len(fired(again)) == 12)
    updates = [
        c["node"] for c in again.api.replay(mind.scope, start, FEED) if c["kind"] == "UPDATED"
    ]
    assert sorted(node["text"] for node in updates) == fired(again)
    assert {node["state"] for node in updates} == {"FIRED"}


def test_a_topic_is_touched_by_its_words_or_its_meaning_in_a_later_memory(mind):
    mind.say("I was at the dentist yesterday")
    for topic in ("dentist", "buying a car", "tax returns"):
        remind(mind, topic, onTopic=topic)
    mind.within("child").say("The dentist called")
    mind.say("The weather is lovely and the shop returns to normal hours")
    assert fired(mind) == []

    mind.say("I can't stand dentists")
    mind.say("I want to purchase a new vehicle")
    assert fired(mind) == ["buying a car", "dentist"]


def test_old_words_and_documents_do_not_spend_a_topic(mind):
    old = mind.say("I love my dentist.")
    remind(mind, onTopic="dentist")
    assert mind.do("consolidate", "promoted") == {"promoted": 1}
    mind.api.revise(old, expiresAt="2999-01-01")
    mind.note("Dentist: opening hours", kind="DOCUMENT")
    eventually(lambda: not mind.api.stats(mind.scope)["pendingJobs"])
    assert fired(mind) == []

    mind.note("The dentist has moved.")
    assert fired(mind) == ["x"]


def test_a_key_makes_a_retry_safe_and_new_content_waits_anew(mind):
    first = remind(mind, key="k", onEvent="e")
    mind.do("fireEvent", name="e")
    assert remind(mind, key="k", onEvent="e") == first | {"revision": 2, "state": "FIRED"}
    assert remind(mind, "y", key="k", onEvent="e") == first | {"revision": 3}


def test_forgetting_it_or_a_source_cancels_it(mind, shared_database, marker):
    sources = [mind.say("one"), mind.say("two")]
    remind(mind, marker, onEvent="e", sourceIds=sources)
    assert mind.api.forget(remind(mind, marker, onEvent="e")["id"], sources[0]) == 2
    assert (mind.do("fireEvent", name="e"), collections_holding(shared_database, marker)) == (
        [],
        [],
    )
