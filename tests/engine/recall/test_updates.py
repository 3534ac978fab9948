from datetime import timedelta

import pytest

from engine.core import clock
from tests.engine.recall.support import found, live_recall, marks, recall, said, signals, texts
from tests.support.checks import eventually

MUNICH, BERLIN, OSLO = "I live in Munich.", "I moved to Berlin.", "I moved to Oslo."
TUESDAY, THURSDAY = "The budget meeting is Tuesday at 10.", "The budget meeting is now Thursday."
HOME, MEETING = "Where do I live?", "When is the budget meeting?"


def test_the_later_ranks_first_and_the_earlier_is_marked_in_every_mode(api, scope):
    updates = {
        HOME: (MUNICH, BERLIN),
        MEETING: (TUESDAY, THURSDAY),
        "Where do I work?": ("I work at Acme.", "I left Acme and joined Globex."),
        "Who is my manager?": ("My manager is Tom Becker.", "Priya is my new boss."),
        "Which editor do I use?": ("I use Neovim as my editor.", "I switched from Neovim to Zed."),
        "What's my phone number?": (
            "My phone number is 0151 2345678.",
            "New number: 0176 9998887.",
        ),
    }
    api.remember(scope, *said(*(line for pair in updates.values() for line in pair)))
    for mode in ("KEYWORD", "BALANCED", "DEEP"):
        for query, (earlier, later) in updates.items():
            recalled = recall(api, scope, query, mode=mode)
            hits = dict(zip(texts(recalled), recalled["hits"], strict=True))
            assert (texts(recalled)[0], marks(recalled)) == (later, {earlier: later}), (mode, query)
            assert hits[later]["relevance"] >= max(hits[earlier]["relevance"], 0.5)
            scores = [hit["score"] for hit in hits.values()]
            assert scores == sorted(scores, reverse=True)
            assert scores[0] == pytest.approx(sum(signals(hits[later]).values()))
            assert found(api, scope, query, mode=mode, first=1, minRelevance=0.5) == [later]


def test_a_message_is_superseded_only_for_what_was_replaced(api, scope):
    both, ending = "I'm vegetarian and I'm allergic to peanuts.", "I'm no longer vegetarian."
    api.remember(scope, *said(both, ending))
    for query in ("Am I vegetarian?", "What's my diet?"):
        recalled = recall(api, scope, query)
        assert (texts(recalled)[0], marks(recalled)) == (ending, {both: ending})
    recalled = recall(api, scope, "What am I allergic to?")
    assert (texts(recalled)[0], marks(recalled)) == (both, {})


def test_a_chain_leads_to_the_present_and_a_question_about_the_past_gets_the_past(api, scope):
    budgets = ["My budget is $500.", "I raised my budget to $700.", "My budget is $900 now."]
    api.remember(scope, *said(MUNICH, BERLIN, OSLO, *budgets))
    assert marks(recall(api, scope, HOME)) == {MUNICH: OSLO, BERLIN: OSLO}
    for query, expected in {
        "Where did I live before?": BERLIN,
        "Where did I live before Berlin?": MUNICH,
        "Where did I live in January 2025?": MUNICH,
        "When did I move to Berlin?": BERLIN,
        "What is my budget?": budgets[2],
        "What was my previous budget?": budgets[1],
        "What was my original budget?": budgets[0],
    }.items():
        assert found(api, scope, query)[0] == expected, query

    then = recall(api, scope, HOME, filter={"validAt": "2025-02-20T00:00:00Z"})
    assert (texts(then)[0], marks(then)) == (BERLIN, {MUNICH: BERLIN})
    then = recall(api, scope, "What is my budget?", filter={"validAt": "2025-04-20T00:00:00Z"})
    assert (texts(then)[0], marks(then)) == (budgets[0], {})


def test_messages_of_one_time_count_in_their_order(api, scope):
    together = {"role": "user", "session": "s", "occurredAt": "2025-01-10T10:00:00Z"}
    api.remember(scope, *(together | {"text": t} for t in (MUNICH, TUESDAY, BERLIN, THURSDAY)))
    assert marks(recall(api, scope, HOME)) == {MUNICH: BERLIN}
    assert marks(recall(api, scope, MEETING)) == {TUESDAY: THURSDAY}


@pytest.mark.parametrize(
    ("query", "earlier", "later"), [(HOME, MUNICH, BERLIN), (MEETING, TUESDAY, THURSDAY)]
)
def test_a_replacement_obeys_filter_reach_expiry_and_erasure(api, scope, query, earlier, later):
    first, second = said(earlier, later)
    api.remember(scope, first)
    api.remember([*scope, "other"], second)
    assert not marks(recall(api, scope, query, reach="WITH_DESCENDANTS"))

    (stored,) = api.remember(scope, second)
    filtered = recall(api, scope, query, filter={"session": "s1"})
    assert (texts(filtered), marks(filtered)) == ([earlier], {earlier: later})
    api.forget(stored["id"])
    recalled = recall(api, scope, query)
    assert (texts(recalled), marks(recalled)) == ([earlier], {})

    soon = clock.format_time(clock.now() + timedelta(seconds=1))
    api.remember(scope, second | {"expiresAt": soon})
    eventually(lambda: found(api, scope, query) == [earlier])
    assert not marks(recall(api, scope, query))


def test_a_live_recall_sends_a_mark_that_changes_no_order(api, scope):
    first, second = said(TUESDAY, THURSDAY)
    api.remember(scope, first)
    live = live_recall(api, scope, MEETING, mode="KEYWORD", filter={"session": "s1"})
    assert not marks(live.next())
    (stored,) = api.remember(scope, second)
    assert marks(live.next()) == {TUESDAY: THURSDAY}
    api.forget(stored["id"])
    assert not marks(live.next())


def test_facts_replace_facts_and_messages(api, scope):
    old, new = "Works at Norvik.", "Now works at Brightwell."
    facts = [{"kind": "FACT", "role": None, "session": None, "text": text} for text in (old, new)]
    home = facts[0] | {"text": "Lives in Berlin", "slot": "home"}
    api.remember(scope, *said(*facts, MUNICH, home))
    assert marks(recall(api, scope, "Where does the user work?")) == {old: new}
    assert found(api, scope, HOME)[0] == "Lives in Berlin"


def test_what_is_no_update_marks_nothing(api, scope):
    api.remember(
        scope,
        *said(
            MUNICH,
            TUESDAY,
            "I spent $40 on groceries.",
            "I like jazz.",
            {"text": THURSDAY, "role": "assistant"},
            {"text": "My budget meeting is now Friday.", "speaker": "Ben", "role": None},
            "Is the budget meeting now on Monday?",
            "The design meeting is now Wednesday.",
            "I spent $55 on groceries.",
            "I like hiking. I'm in Rome this week.",
            "Translate to French: I live in Lyon.",
        ),
    )
    for query in (HOME, MEETING, "How much did I spend on groceries?", "What do I like?"):
        assert not marks(recall(api, scope, query)), query
    assert found(api, scope, HOME)[0] == MUNICH


def test_more_about_a_thing_or_one_more_of_its_kind_replaces_nothing(api, scope):
    pairs = {
        "Where does my aunt live?": ("My aunt lives in Faro.", "Gwen moved to Lisbon."),
        "What do I avoid?": ("I avoid gluten.", "I avoid caffeine."),
        "Who is my doctor?": ("My doctor is Dr Hale.", "My doctor is really kind."),
        "Which day do we deploy?": ("We use Vue 2 and deploy on Fridays.", "We upgraded to Vue 3."),
        "pasta recipe": ("Pasta recipe with 200 g of kale.", "Pasta recipe with 300 g of peas."),
        "team plan": ("the team plan for spring", "the promoted team plan for autumn"),
    }
    api.remember(scope, *said(*(line for pair in pairs.values() for line in pair)))
    for query in pairs:
        assert not marks(recall(api, scope, query)), query


def test_anyone_can_change_a_shared_thing(api, scope):
    lines = [{"text": TUESDAY, "speaker": "Ana"}, {"text": THURSDAY, "speaker": "Ben"}]
    api.remember(scope, *said(*lines))
    assert marks(recall(api, scope, MEETING)) == {TUESDAY: THURSDAY}


def test_a_look_up_of_an_old_value_finds_it_first_and_marked(api, scope):
    api.remember(scope, *said(MUNICH, BERLIN))
    recalled = recall(api, scope, "Munich")
    assert (texts(recalled)[0], marks(recalled)) == (MUNICH, {MUNICH: BERLIN})
    assert found(api, scope, "Do I still live in Munich?")[0] == BERLIN
    assert found(api, scope, "Where did I move away from?", minRelevance=0.5)[0] == MUNICH


def test_a_memory_that_has_ended_replaces_nothing(api, scope):
    api.remember(scope, *said(TUESDAY, {"text": THURSDAY, "validTo": "2025-03-01T00:00:00Z"}))
    assert not marks(recall(api, scope, MEETING))


def test_a_question_of_two_steps_follows_the_graph(api, scope):
    lines = [
        "My sister is Lena.",
        "Lena joined Norvik.",
        "I work at Acme.",
        "Jonas works at Roche.",
    ]
    api.remember(scope, *said(*lines, "I have a cat named Miso."))
    (best, *_) = recall(api, scope, "Where does my sister work?")["hits"]
    assert (best["memory"]["text"], signals(best)["graph"] > 0) == (lines[1], True)
    assert found(api, scope, "Who is my employer?", mode="KEYWORD") == [lines[2]]
    assert not any(
        "graph" in signals(h) for h in recall(api, scope, "What's my dog's name?")["hits"]
    )


def test_a_forgotten_relation_answers_nothing(api, scope):
    api.remember(scope, *said("I work at Acme."))
    assert found(api, scope, "Who is my employer?", mode="KEYWORD") == ["I work at Acme."]
    query = """query($scope: [String!]!) {
      relations(scope: $scope, predicate: "works_at") { nodes { id } }
    }"""
    (relation,) = api(query, scope=scope)["nodes"]
    api.forget(relation["id"])
    assert not found(api, scope, "Who is my employer?", mode="KEYWORD")


def test_an_assistants_story_stays_below_the_users_words_unless_it_is_asked_for(api, scope):
    story = "I live in Paris, and my favourite bakery is Poilâne. My favourite bakery is my life."
    own = "The bakery that I go to is Zeit für Brot."
    api.remember(scope, *said(own, BERLIN, {"role": "assistant", "text": story}))
    assert found(api, scope, HOME)[0] == BERLIN
    assert found(api, scope, "What is my favourite bakery?")[0] == own
    assert found(api, scope, "What was the favourite bakery in the story you wrote me?")[0] == story


@pytest.mark.parametrize(
    "later",
    ["Alice moved to Lisbon in March.", "Alice switched to Linux.", "Alice now drives a Volvo."],
)
@pytest.mark.parametrize("name", ["Alice", "The user", "Tom Becker"])
def test_a_change_replaces_nothing_that_only_shares_its_person(api, scope, later, name):
    asked = {
        "What food should Alice avoid?": "Alice is allergic to peanuts.",
        "What scares Alice?": "Alice is afraid of heights.",
        "When should I send Alice a card?": "Alice's birthday is in June.",
    }
    api.remember(scope, *(text.replace("Alice", name) for text in (*asked.values(), later)))
    for query in asked:
        assert marks(recall(api, scope, query.replace("Alice", name))) == {}


@pytest.mark.parametrize(
    ("query", "earlier", "later"),
    [
        ("¿A qué soy alérgico?", "Soy alérgico a los cacahuetes.", "Soy alérgico al marisco."),
        ("Quels animaux ai-je ?", "J'ai un chat.", "J'ai un chien."),
        ("Wo wohne ich?", "Ich wohne in München.", "Ich bin diese Woche in Rom."),
        ("Где я живу?", "Я живу в Москве.", "Мой брат живёт в Казани."),
    ],
)
def test_text_in_another_language_is_not_judged(api, scope, query, earlier, later):
    api.remember(scope, *said(earlier, later))
    for mode in ("KEYWORD", "BALANCED"):
        recalled = recall(api, scope, query, mode=mode)
        assert (earlier in texts(recalled), marks(recalled)) == (True, {})


def test_what_once_happened_is_not_outdated(api, scope):
    api.remember(scope, *said(TUESDAY, THURSDAY))
    for query in (
        "Has the budget meeting ever been on Tuesday?",
        "How many days are there between the budget meeting and the launch?",
    ):
        assert marks(recall(api, scope, query)) == {}


@pytest.mark.parametrize(
    ("query", "earlier", "later"),
    [
        ("Do I have a job?", "I'm unemployed.", "Signed the contract, I start my job on Monday!"),
        (HOME, "I live in Tampa.", "I moved to Boise for a new job."),
        (
            "How much is my rent?",
            "Could you help me draw up a monthly budget that I will really stick to? My rent is "
            "$1,200, I eat out far too often, and I would like to put something aside for a trip "
            "to Japan in the autumn. A simple table would be best.",
            "I need ideas for cheap dinners that I can cook in bulk on a Sunday. My rent went up "
            "to $1,450 this month, so there is much less left for groceries. I have a slow cooker "
            "and a small freezer, and I don't mind eating the same thing twice.",
        ),
        (
            "Which pharmacy do I use?",
            "I use Boots pharmacy.",
            "When does my new pharmacy, CVS, close?",
        ),
    ],
)
def test_a_change_that_is_only_implied_or_said_in_passing_is_marked(
    api, scope, query, earlier, later
):
    api.remember(scope, *said(earlier, "What is a good name for a boat?", later))
    recalled = recall(api, scope, query)
    assert (texts(recalled)[0], marks(recalled)) == (later, {earlier: later})


@pytest.mark.parametrize(
    "later",
    [
        "Is the budget meeting now on Monday?",
        "Has the budget meeting moved to Monday?",
        "didn't the budget meeting move to monday?",
        "What if the budget meeting moved to Monday?",
    ],
)
def test_a_question_about_a_change_is_no_change(api, scope, later):
    api.remember(scope, *said(TUESDAY, later))
    assert marks(recall(api, scope, MEETING)) == {}


def test_nobody_replaces_what_another_said_of_themselves(api, scope):
    lines = {"Ben": "My rent is $900.", "Ana": "My rent went up to $1,100."}
    api.remember(scope, *said(*({"text": t, "speaker": s, "role": None} for s, t in lines.items())))
    assert marks(recall(api, scope, "How much is the rent?")) == {}


def test_the_present_value_ranks_above_the_assistants_remarks(api, scope):
    remark = {
        "role": "assistant",
        "text": "When the budget meeting is matters less than its agenda.",
    }
    api.remember(scope, *said(TUESDAY, "When is the budget meeting?", remark, THURSDAY))
    assert found(api, scope, MEETING)[0] == THURSDAY
