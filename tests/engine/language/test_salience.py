import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.language.extraction import best_sentence


def test_the_event_is_picked_from_among_pleasantries():
    event = "I saw Dr. Patel in Lisbon last week."
    assert best_sentence(f"Hey Ana! Great to hear from you. {event} How are you?")[0] == event


@pytest.mark.parametrize(
    "fact", ["I adopted a puppy yesterday.", "We're planning a trip to Oslo.", "我下周去杭州出差。"]
)
@pytest.mark.parametrize(
    "chatter",
    ["Hi Ana!", "Wow, that's amazing, you should be so proud!", "What did you cook for dinner?"],
)
def test_facts_outrank_greetings_praise_and_questions(fact, chatter):
    assert best_sentence(fact)[1] > best_sentence(chatter)[1]


def test_a_long_sentence_is_cut_at_a_word():
    assert best_sentence("seventy " * 100)[0] == " ".join(["seventy"] * 30)


def test_a_text_without_spaces_is_cut_between_characters():
    assert best_sentence("x" + "e\u0301" * 200)[0] == "x" + "e\u0301" * 119


def test_a_blank_text_has_no_sentence():
    assert best_sentence(" \n") == ("", 0)


@settings(max_examples=40)
@given(piece=st.text(max_size=30), times=st.integers(1, 30))
def test_the_sentence_is_always_a_short_exact_excerpt(piece, times):
    text = piece * times
    sentence, _ = best_sentence(text)
    assert sentence in text
    assert len(sentence) <= 240
    assert bool(sentence) == bool(text.strip())
