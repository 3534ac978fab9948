from collections import Counter
from datetime import UTC, datetime, timedelta


def at(minutes):
    return (datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=minutes)).isoformat()


def runs(graph):
    episodes = graph.episodes()
    assert [each["messageCount"] for each in episodes] == [len(each["texts"]) for each in episodes]
    return ["".join(each["texts"]) for each in episodes]


def test_a_gap_over_30_minutes_or_another_session_begins_another(api, graph):
    graph.say("a", at=at(0), session="s")
    second = graph.say("b", at=at(30), session="s")
    graph.say("c", at=at(60.001), session="s")
    graph.say("d", at=at(1), session="t")
    graph.say("e", at=at(2))
    graph.say("f", at=at(3))
    fact = graph.say("a fact", at=at(4), session="s", kind="FACT")

    assert runs(graph) == ["ab", "d", "ef", "c"]
    assert api.node(second, "episode { id }")["episode"]["id"] == graph.episodes()[0]["id"]
    assert api.node(fact, "episode { id }") == {"episode": None}


def test_a_late_message_joins_two_and_its_erasure_splits_them(api, graph):
    first = graph.say("a", at=at(0))
    graph.say("c", at=at(50))
    kept = graph.episodes()[0]["id"]
    bridge = graph.say("b", at=at(25))
    assert (runs(graph), graph.episodes()[0]["id"]) == (["abc"], kept)

    api.forget(bridge)
    assert runs(graph) == ["a", "c"]
    api.forget(first)
    assert runs(graph) == ["c"]


def test_a_keyed_message_that_moves_changes_episode(graph):
    for text, minute in (("a", 0), ("b", 25), ("c", 50)):
        graph.say(text, at=at(minute), key=text)
    graph.say("b", at=at(70), key="b")
    assert runs(graph) == ["a", "cb"]


def test_title_and_summary_quote_the_telling_messages(api, graph):
    news = "I adopted a dog called Biscuit in Lisbon last week."
    graph.say("Hi there!", "Bea", at(0))
    message = graph.say(f"Hello! {news}", "Ana", at(1))
    [episode] = graph.episodes()
    assert episode["title"] == news
    assert f"Ana: {news}" in episode["summary"].splitlines()
    entities = api.node(episode["id"], "entities { name }", "Episode")["entities"]
    assert {"Ana", "Bea", "Lisbon"} <= {entity["name"] for entity in entities}

    api.revise(message, text=news.replace("dog", "cat"))
    [revised] = graph.episodes()
    assert (revised["id"], "cat" in revised["title"], "dog" in revised["summary"]) == (
        episode["id"],
        True,
        False,
    )


def test_forgetting_an_episode_leaves_its_messages(api, graph):
    message = graph.say("a")
    assert api.forget(graph.episodes()[0]["id"]) == 1
    assert (graph.episodes(), api.node(message, "text episode { id }")) == (
        [],
        {"text": "a", "episode": None},
    )


def test_a_bulk_import_makes_a_few_changes(api, scope):
    start = api.page(scope)["changesCursor"]
    messages = [
        {
            "text": f"Day {n} in Lisbon",
            "speaker": "Ana",
            "session": f"s{n // 100}",
            "occurredAt": at(n),
        }
        for n in range(200)
    ]
    api.remember(scope, *messages)
    kinds = Counter((change["type"], change["kind"]) for change in api.replay(scope, start))
    stats = api.stats(scope, "entities relations")
    assert kinds == {
        ("MEMORY", "CREATED"): 200,
        ("EPISODE", "CREATED"): 2,
        ("ENTITY", "CREATED"): stats["entities"],
        ("RELATION", "CREATED"): stats["relations"],
    }


def test_a_session_filter_follows_its_episodes(api, graph, scope):
    feed = api.follow(scope, session="s")
    graph.say("elsewhere", session="t")
    api.forget(graph.say("here", session="s"))
    assert [(change["type"], change["kind"]) for change in feed.take(4)] == [
        ("MEMORY", "CREATED"),
        ("EPISODE", "CREATED"),
        ("MEMORY", "DELETED"),
        ("EPISODE", "DELETED"),
    ]


def test_a_forgotten_episodes_messages_stay_out_of_later_ones(api, graph):
    graph.say("b", at=at(1))
    api.forget(graph.episodes()[0]["id"])
    graph.say("a", at=at(0))
    graph.say("c", at=at(2))
    assert runs(graph) == ["ac"]


def test_a_summary_follows_a_change_of_role(graph):
    for role in ("user", "human"):
        graph.say("Hello", None, role=role, key="k")
    assert graph.episodes()[0]["summary"] == "human: Hello"


def test_title_and_summary_are_in_the_users_own_words(api, graph):
    def said(text, role, minute):
        memory = graph.say(text, None, at(minute), role=role)
        [episode] = graph.episodes()
        return memory, (episode["title"], episode["summary"])

    story = "I moved to Paris last week and adopted a dog."
    said(story, "assistant", 0)
    said(story, "tool", 1)
    assert said(f"> {story}", "user", 2)[1] == ("Conversation on 2024-01-01", "3 messages")
    assert said("Hi", "user", 3)[1] == ("Hi", "user: Hi")
    request, (_, summary) = said(f'Translate "{story}" into French.', "user", 4)
    assert summary == "user: Hi\nuser: Translate […] into French."
    api.forget(request)
    assert graph.episodes()[0]["title"] == "Hi"
