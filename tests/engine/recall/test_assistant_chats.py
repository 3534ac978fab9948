"""Roles, sessions, preferences and relevance, in a chat between a user and an assistant."""

from datetime import date

import pytest

from engine.language.folding import words
from engine.recall.ranking.intent import read_intent
from engine.recall.ranking.query import parse_query
from tests.engine.recall.support import ANALYZER, found, recall, signals, texts

ASKED = {"validAt": "2026-03-31T12:00:00Z"}
ALLERGY = "I'm allergic to shellfish."
RULE = "From now on, give all temperatures in Celsius."
CAT = "My cat is called Miso, and she takes a thyroid pill every morning."
BOOKS = "Try these novels: Piranesi, The Left Hand of Darkness and Solaris."
SKATING = "We went ice skating on the lake today."
LISBON = "I'm flying to Lisbon in May. What should I pack?"
CHAT = {
    "02": [ALLERGY, "Noted. I will leave out shrimp, crab and mussels.", RULE, "Understood."],
    "05": [
        CAT,
        "A cat with a thyroid condition needs her pill at the same time each day.",
        "Thanks!",
    ],
    "09": ["Any good novels for a long train ride?", BOOKS, "ok bye"],
    "10": ["Last Saturday was dull, I did nothing.", "Some days are like that."],
    "28": [SKATING, "That sounds lovely."],
    "30": [LISBON, "Light layers and good shoes."],
}


def session(day, lines):
    return [
        {
            "session": day,
            "role": "assistant" if turn % 2 else "user",
            "text": text,
            "occurredAt": f"2026-03-{day}T10:{turn:02}:00Z",
        }
        for turn, text in enumerate(lines)
    ]


@pytest.fixture
def ask(api, scope):
    api.remember(scope, *(each for day, lines in CHAT.items() for each in session(day, lines)))
    return lambda query, **more: recall(api, scope, query, filter=ASKED, **more)


def relevances(recalled):
    return {hit["memory"]["text"]: hit["relevance"] for hit in recalled["hits"]}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Where do I live?", {"asks_fact", "about_oneself"}),
        ("What did you recommend?", {"about_assistant", "is_past"}),
        ("Was hast du mir empfohlen?", {"about_assistant", "is_past"}),
        ("our chat about taxes", {"about_assistant"}),
        ("Check your memory: which laptop do I own?", {"asks_fact", "about_oneself"}),
        ("What dose did I give in our conversation?", {"asks_fact", "about_oneself", "is_past"}),
        ("Can you remind me of that hotel?", {"asks_fact"}),
        ("Book a table for tonight", {"is_request"}),
        ("book club", set()),
        ("Any tips for my garden?", {"about_oneself", "is_request"}),
        ("What advice did Ana give?", {"asks_fact", "is_past"}),
        ("How many plants does Ana own?", {"asks_fact", "asks_amount", "asks_several"}),
        ("When is the launch?", {"asks_fact", "asks_time"}),
    ],
)
def test_intent(query, expected):
    intent = read_intent(words(query))
    assert {name for name in intent.__slots__ if getattr(intent, name) is True} == expected


@pytest.mark.parametrize(
    ("query", "last_session", "only_when"),
    [
        ("Recap our previous chat please", True, True),
        ("What did I say in my last session?", True, True),
        ("What did we decide last time?", True, True),
        ("上次我们聊了什么？", True, True),
        ("Worüber haben wir im letzten Gespräch geredet?", True, True),
        ("Which hotel came up in our last conversation?", True, False),
        ("my last session at the gym", False, False),
        ("our last chat about taxes", False, False),
        ("Summarize yesterday", False, True),
        ("What did we work on today?", False, True),
        ("How was my back yesterday?", False, False),
        ("Last Week Tonight", False, False),
    ],
)
def test_the_time_that_a_query_names(query, last_session, only_when):
    parsed = parse_query(query, ANALYZER, [], date(2026, 3, 31))
    assert (parsed.asks_last_session, parsed.asks_only_when) == (last_session, only_when)


def test_the_side_that_is_asked_about_comes_first(ask):
    for mode in ("KEYWORD", "BALANCED", "DEEP"):
        assert texts(ask("Which pill does my cat take?", mode=mode))[0] == CAT
        assert texts(ask("Which novels did you suggest?", mode=mode))[0] == BOOKS


def test_a_request_finds_preferences_and_instructions_that_share_no_word_with_it(ask):
    assert ALLERGY in texts(ask("Book a restaurant for Friday", first=2))
    [first, *_] = ask("Can you tell me how hot the oven must be?")["hits"]
    assert first["memory"]["text"] == RULE
    assert signals(first)["preference"] > 1
    assert all(
        "preference" not in signals(hit)
        for hit in ask("Miso")["hits"]
        if hit["memory"]["text"] != RULE
    )


def test_a_count_draws_on_every_session(api, scope):
    planning = [
        f"About my concert trip: which {each} is best?" for each in ("bus", "seat", "hotel")
    ]
    nights = [
        "I saw Björk in concert.",
        "Went to a jazz concert.",
        "My third concert, an organ one.",
    ]
    api.remember(scope, *session("01", [t for each in planning * 2 for t in (each, "That one.")]))
    for day, text in enumerate(nights, 10):
        api.remember(scope, *session(str(day), [text, "Nice."]))
    assert set(nights) <= set(found(api, scope, "How many concerts have I been to?", first=5))


def test_our_last_conversation_is_the_latest_but_for_the_one_that_asks(api, scope, ask):
    query = "What did we talk about in our last conversation?"
    for mode in ("KEYWORD", "BALANCED"):
        assert set(texts(ask(query, mode=mode, minRelevance=0.5))) == set(CHAT["30"])
    for lines in (["Good morning", "Hello! How can I help?"], [query]):
        api.remember(scope, *session("31", lines))
        assert set(texts(ask(query, first=2))) == set(CHAT["30"])
    below = [*scope, "ben"]
    api.remember(below, *session("02", CHAT["02"]))
    assert found(api, below, query)[0] in CHAT["02"]


def test_with_no_sessions_the_last_conversation_is_the_latest_day(api, scope):
    messages = [*session("02", CHAT["02"]), *session("30", CHAT["30"])]
    api.remember(scope, *(each | {"session": None} for each in messages))
    assert set(found(api, scope, "Where did we leave off?", minRelevance=0.5)) == set(CHAT["30"])


def test_a_question_with_only_a_date_is_answered_by_that_day(ask):
    relevance = relevances(ask("What did I do last Saturday?", first=20))
    assert next(iter(relevance)) == SKATING
    assert relevance[SKATING] > 0.5
    assert relevance[CHAT["10"][0]] < 0.2


@pytest.mark.parametrize("mode", ["KEYWORD", "BALANCED"])
def test_min_relevance_can_say_that_nothing_is_known(ask, mode):
    for query in ("What's my dog's name?", "What is my blood type?", "What is my dog called?"):
        assert texts(ask(query, mode=mode, minRelevance=0.2)) == [], query
    assert texts(ask("What is my cat called?", mode=mode, minRelevance=0.2))[0] == CAT


def test_documents_above_do_not_answer_for_the_users_own_history(api, scope):
    manual = [f"Contact us about {n} days before your order ships." for n in range(300)]
    ticket = "My invoice was charged twice."
    for start in (0, 150):
        api.remember(scope, *({"text": t, "kind": "DOCUMENT"} for t in manual[start : start + 150]))
    own = [*scope, "maya"]
    api.remember(own, {"role": "user", "text": ticket})
    for query in ("What did I contact you about before?", "my previous contact with you"):
        assert found(api, own, query)[0] == ticket
    assert found(api, own, "How early do I contact you about an order?")[0] in manual
