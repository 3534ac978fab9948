"""Each signal, on a conversation written for these tests."""

import secrets
from datetime import timedelta

import pytest

from engine.core import clock
from tests.engine.recall.support import chat, found, recall, signals, texts

CONVERSATION = [
    *chat(
        "spring",
        "2024-03-04",
        "Ana: Morning, Ben! How was the weekend?",
        "Ben: Quiet. I repainted the kitchen and listened to the radio.",
        "Ana: Which instrument did you play as a child?",
        "Ben: The oboe, for six miserable years.",
        "Ana: Ha! I cooked a mushroom risotto yesterday and it came out well.",
        "Ben: I must get the recipe from you.",
    ),
    *chat(
        "summer",
        "2024-07-15",
        "Ben: How is the new flat, do you like living there?",
        "Ana: I love living there, though I still live out of boxes.",
        "Ben: I could never live anywhere without a garden.",
        "Ana: Where we live matters less than who we live with.",
        "Ben: True. My favourite sport is rowing, so I need a river too.",
        "Ana: My favourite sport is fencing, which needs only a corridor.",
    ),
    *chat(
        "autumn",
        "2024-10-21",
        "Ana: I cooked a pumpkin curry last Friday and it came out well.",
        "Ben: Food talk again! I had lunch at the new food market.",
        "Ana: The food there is wonderful, I could eat it all day.",
        "Ben: I ate so much that I skipped dinner.",
        "Ana: Next time we should eat there together.",
        "Ben: Deal. I have to reset my router now, the network keeps dropping.",
    ),
]
CITY = "Ana's home city is Porto"
ALLERGY = "Ben is allergic to shellfish and cannot eat it"
RESET = "To reset the router, hold its rear button for ten seconds, then wait for the green light"
LEASE = "Lease, clause 9. The tenant gives three months of notice before leaving the flat."
KNOWLEDGE = [
    CITY,
    ALLERGY,
    {"text": RESET, "kind": "PROCEDURE"},
    {"text": LEASE, "kind": "DOCUMENT"},
    "Ana works as a surveyor",
    "Ana has two sisters",
    "Ben drives a green van",
    "Ben was born in Leeds",
]


@pytest.fixture(scope="module")
def story(server):
    scope = [secrets.token_hex(6)]
    server.api.remember(scope, *CONVERSATION, *KNOWLEDGE)
    return scope


@pytest.fixture(params=["BALANCED", "DEEP"])
def mode(request):
    return request.param


@pytest.mark.parametrize(
    ("query", "word", "signal"),
    [
        ("What is Ana's favourite sport?", "fencing", "speaker"),
        ("what is ben's favourite sport", "rowing", "speaker"),
        ("What instrument did Ben play as a child?", "oboe", "context"),
        ("What did Ana cook in March 2024?", "risotto", "date"),
        ("What did Ana cook on 18 October 2024?", "curry", "date"),
        ("What did Ana cook on 2024-03-03?", "risotto", "date"),
    ],
)
def test_conversation_signals(api, story, mode, query, word, signal):
    best = recall(api, story, query, mode=mode)["hits"][0]
    assert word in best["excerpt"]
    assert signals(best)[signal] > 1


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Which city does Ana live in?", CITY),
        ("What food can Ben not eat?", ALLERGY),
        ("How do I reset the router?", RESET),
        ("How much notice to leave the flat?", LEASE),
        ("What is Ana's job?", "Ana works as a surveyor"),
        ("Where is Ben from?", "Ben was born in Leeds"),
    ],
)
def test_knowledge_is_not_buried_by_talk(api, story, mode, query, answer):
    assert answer in found(api, story, query, mode=mode)[:3]


def test_relative_dates_in_a_query_count_from_now(api, scope):
    def days_ago(days):
        return clock.format_time(clock.now() - timedelta(days=days))

    api.remember(
        scope,
        {"text": "We discussed the roof", "session": "a", "occurredAt": days_ago(1)},
        {"text": "We discussed the drains", "session": "b", "occurredAt": days_ago(20)},
    )
    assert found(api, scope, "What did we discuss yesterday?")[0].endswith("roof")
    assert found(api, scope, "What did we discuss 20 days ago?")[0].endswith("drains")


def test_part_of_a_speakers_name_stays_a_word(api, scope):
    lines = ["Support Bot: Your parcel has shipped", "Kim: My support group meets on Monday"]
    api.remember(scope, *chat("s", "2024-01-01", *lines))
    hits = recall(api, scope, "when is the support group")["hits"]
    assert "Monday" in hits[0]["excerpt"]
    assert all("speaker" not in signals(hit) for hit in hits)


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("Wo wohnt Jürgen?", "München"),
        ("小王的猫叫什么", "团团"),
        ("Где работает Оля?", "больнице"),
    ],
)
def test_other_languages(api, scope, mode, query, word):
    lines = [
        "Jürgen: Meine Familie wohnt seit 2019 in München.",
        "Оля: Я работаю в больнице, там же работает мой брат.",
        "小王: 我的猫叫团团。",
        "Jürgen: Am Wochenende regnet es.",
        "小王: 明天要开会。",
    ]
    api.remember(scope, *chat("s", "2024-01-01", *lines), *KNOWLEDGE)
    assert word in found(api, scope, query, mode=mode)[0]


def test_standing_reorders_equals_and_hides_nothing(api, scope, shared_database):
    def fact(session, **fields):
        return {"text": "The gate code is 4417", "kind": "FACT", "session": session, **fields}

    source, *_ = api.remember(scope, {"text": "Lunch is at noon", "importance": 1})
    changes = {
        "plain": {},
        "importance": {"importance": 0.9},
        "reinforcement": {},
        "recency": {"occurredAt": "1990-01-01"},
        "doubt": {"confidence": 0.2},
        "conflict": {},
        "derived": {"sourceIds": [source["id"]]},
    }
    stored = api.remember(scope, *(fact(name, **fields) for name, fields in changes.items()))
    api.remember(scope, fact("reinforcement"))
    disputed = {"_id": stored[list(changes).index("conflict")]["id"]}
    shared_database["memories"].update_one(disputed, {"$set": {"conflict_ids": [source["id"]]}})
    names = {memory["id"]: memory["session"] for memory in stored}
    hits = recall(api, scope, "gate code")["hits"]
    order = [names.get(hit["memory"]["id"]) for hit in hits]
    assert order[:4] == ["importance", "reinforcement", "plain", "derived"]
    assert (set(order[4:6]), order[6:]) == ({"recency", "conflict"}, ["doubt", None])
    assert signals(hits[0])["importance"] > 0 > signals(hits[6])["trust"]


@pytest.mark.parametrize("mode", ["KEYWORD", "BALANCED", "DEEP"])
def test_relevance_tells_an_answer_from_nothing(api, story, mode):
    for query in ("quarterly tax filing deadline in Germany", "Which green planet has most moons?"):
        assert found(api, story, query, mode=mode, minRelevance=0.5) == []
    everything = recall(api, story, "reset the router", mode=mode)
    assert all(0 <= hit["relevance"] <= 1 for hit in everything["hits"])
    assert RESET in texts(recall(api, story, "reset the router", mode=mode, minRelevance=0.9))
    assert CITY not in found(api, story, "reset the router", mode=mode, minRelevance=0.2, first=50)


@pytest.mark.parametrize(
    "naming", [["My name is Priya."], ["Hello", "Hi Priya!", "Ok", "Bye, Priya."]]
)
def test_a_speaker_is_known_by_what_they_are_called(api, scope, naming):
    lines = [*naming, *["Noted"] * (len(naming) % 2), "I like tea", "I like coffee"]
    roles = ["user", "assistant"] * 4
    api.remember(scope, *({"text": t, "role": r} for t, r in zip(lines, roles, strict=False)))
    hits = {
        hit["excerpt"]: signals(hit) for hit in recall(api, scope, "What does Priya like?")["hits"]
    }
    assert hits["I like tea"]["speaker"] > 1
    assert "speaker" not in hits["I like coffee"]
