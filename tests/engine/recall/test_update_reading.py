import pytest

from engine.recall.updates.question import Period
from engine.recall.updates.splitting import split_clauses
from engine.recall.updates.values import find_values
from tests.engine.recall.support import ANALYZER, question, recall


def values(text):
    return [(value.kind.name, value.text) for value in find_values(text)]


@pytest.mark.parametrize(
    ("query", "period"),
    [
        ("What should I stretch before running?", Period.PRESENT),
        ("How old is my son?", Period.PRESENT),
        ("What is my first name?", Period.PRESENT),
        ("What did I most recently set my alarm to?", Period.PRESENT),
        ("Where did I use to work?", Period.PREVIOUS),
        ("What's my old address?", Period.PREVIOUS),
        ("When was the review originally?", Period.FIRST),
        ("What was my first car?", Period.FIRST),
        ("How old was the castle?", Period.EVENT),
    ],
)
def test_the_time_that_a_question_asks_about(query, period):
    assert question(query).period is period


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("it is $2,000", "it is 2k dollars"),
        ("on May 3rd", "on 3 May"),
        ("five hens", "5 hens"),
        ("by 3pm", "by 3:00 PM"),
        ("twice a week", "twice per week"),
    ],
)
def test_two_spellings_of_a_value_are_equal(first, second):
    assert values(first) == values(second) != []


def test_only_what_a_sentence_asserts_counts():
    text = "The rent is 900, is that fair? If it rose, I would pay 950. Is it 990 now?"
    clauses = split_clauses(text, ANALYZER)
    assert [clause.text for clause in clauses if clause.is_asserted] == [
        "The rent is 900",
        "If it rose",
    ]


def test_odd_texts_and_queries_are_answered(api, scope):
    odd = [
        "rent now " + unit * 60 for unit in (",", "9", "1.", "a-", "[", "my ", "²", "İ's ", "٣ ")
    ]
    api.remember(scope, *({"role": "user", "text": t} for t in ["My rent is 900.", *odd, "rent ½"]))
    for query in ("What is my rent?", "How much was my rent before?", "?", "my " * 500):
        assert recall(api, scope, query)["hits"]
