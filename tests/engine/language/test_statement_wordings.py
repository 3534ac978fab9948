"""Less direct ways to state and end a fact, each beside a wording that must not."""

import pytest

from engine.language.authors import Author
from engine.language.extraction import Utterance, extract
from engine.language.extraction.statements.cue_words import VERBS
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.models.parser import load_parser


def read(text, *, is_fact=False):
    return extract(load_parser(), [Utterance(text, None, Author.USER, is_fact)])[0]


def stated(text, **options):
    return "; ".join(f"{s.predicate} {s.object.name}" for s in read(text, **options).statements)


MESSAGES = {
    "I live near Boston.": "has_home near Boston",
    "Home is Rome.": "lives_in Rome",
    "Lisbon is home now.": "lives_in Lisbon",
    "Sarah is home now.": "",
    "I call Glasgow home these days.": "lives_in Glasgow",
    "I emigrated to Canada two years ago.": "lives_in Canada",
    "We moved to Phoenix for the backend.": "",
    "I live in Google Docs.": "",
    "I'm with Deloitte now.": "works_at Deloitte",
    "I'm with Priya now.": "",
    "I'm a farrier.": "works_as farrier",
    "I'm a perfectionist.": "has_trait perfectionist",
    "I'm a writer in my spare time.": "",
    "I'm the author of that email.": "",
    "I'm a dad who works at Ikea.": "has_trait dad; works_at Ikea",
    "I'm a recent graduate from Stanford University.": "graduated_from Stanford University",
    "I studied law at Leeds.": "has_trait studied law",
    "I studied chemistry last night.": "",
    "As someone who has asthma, I hate smoke.": "has_condition asthma; dislikes smoke",
    "As someone who loves hiking, you should know this.": "",
    "I was diagnosed with Hashimoto's last year.": "has_condition Hashimoto's",
    "I have a 4K smart TV.": "owns 4K smart TV",
    "I have a dehumidifier.": "owns dehumidifier",
    "I got the bike stolen.": "",
    "He worked at IBM. Retired last year.": "",
    "I love trying new foods and drinks.": "likes trying new foods",
    "We have twin girls.": "has_daughter daughters",
    "I love to explore cities.": "likes exploring cities",
    "I love the outdoors.": "likes outdoors",
    "I like making sure everything works.": "",
    "My favourite would have to be sushi.": "likes sushi",
    "I painted it green, it's my favourite colour.": "likes green",
    "Olives are disgusting.": "dislikes olives",
    "The pasta is delicious.": "",
    "Do you like jazz? I do.": "likes jazz",
    "Do you think so? I do.": "",
    "I've been playing guitar for ages.": "has_habit playing guitar",
    "I work from home.": "has_habit working from home",
    "When you write code, use type hints.": "instructs use type hints when you write code",
    "When you're done, send me the file.": "",
    "Don't add bullet points to the slide.": "",
}
FACTS = {
    "Occupation: locksmith": "works_as locksmith",
    "Allergies: peanuts and kiwi": "allergic_to peanuts; allergic_to kiwi",
    "Allergies: none": "",
    "A strict vegan": "follows_diet vegan",
    "a working life": "",
}


@pytest.mark.parametrize(("text", "expected"), MESSAGES.items())
def test_a_message_states(text, expected):
    assert stated(text) == expected


@pytest.mark.parametrize(("text", "expected"), FACTS.items())
def test_a_fact_states(text, expected):
    assert stated(text, is_fact=True) == expected


def test_a_short_answer_is_quoted_with_its_question():
    [statement] = read("Hello. Do you like jazz? I do.").statements
    assert statement.quote == "Do you like jazz? I do."


def test_a_gerund_leads_back_to_its_verb():
    unlisted = {"dye", "larp", "workout"}
    assert [verb for verb in VERBS - unlisted if base_form(gerund(verb)) != verb] == []


def test_new_names_are_not_looked_for_after_thousands():
    names = [m.name for m in read("I love Ana, Bo and Oslo. " * 1700 + "I met Priya.").mentions]
    assert "Ana" in names
    assert "Priya" not in names
