"""Facts as people type them in passing, each kind beside a wording that must state nothing."""

import pytest

from engine.language.authors import Author
from engine.language.extraction import Utterance, extract
from engine.models.parser import load_parser

HABITS = {
    "I usually skip breakfast": "has_habit skipping breakfast",
    "i clean houses": "has_habit cleaning houses",
    "I appreciate tips": "",
    "I infuse it with cardamom and rose petals": "",
    "I take the bus to work": "has_habit taking the bus to work",
    "I try to eat healthy": "has_habit eating healthy",
    "I spend a lot of time outdoors": "has_habit spending time outdoors",
    "i listen to rap and country": "has_habit listening to rap; has_habit listening to country",
    "i have played piano since i was 5": "has_habit playing piano",
}
PAST = {
    "I had knee surgery last month, what is safe?": "has_trait had knee surgery",
    "I tore my ACL in March": "has_trait injured ACL",
    "I broke my mug": "",
    "I was a cop for 20 years": "has_trait former cop",
    "I've been to Japan twice": "has_trait has been to Japan",
    "I've never been to Japan": "",
    "I grew up with three brothers": "has_brother brothers",
}
WORK = {
    "I'm writing a fantasy novel": "works_on fantasy novel",
    "can you suggest names for my youtube channel": "works_on youtube channel",
    "I go about my daily business": "",
    "I'm head of marketing at Acme": "works_as head of marketing; works_at Acme",
    "i work in the medical field": "works_on medical field",
    "i am a college student studying biology": "works_as college student; studies biology",
    "i am taking night classes in accounting": "studies accounting",
    "i love being a nurse": "works_as nurse; likes being a nurse",
    "I'm learning how to knit": "studies knitting",
    "my goal is to become a data scientist": "plans becoming a data scientist",
    "I want to be a vet": "",
    "I'm saving up for a house": "plans saving for a house",
}
TASTES = {
    "i love to cook, bake and sew": "likes to cook; likes to bake; likes to sew",
    "i have a love for animals": "likes animals",
    "i like to rock climb": "likes rock climbing",
    "i like to make people laugh": "likes making people laugh",
    "I enjoy being a mom": "likes being a mom",
    "I can't live without coffee": "likes coffee",
    "I like the sound of Todoist": "",
    "my favorite book is lord of the rings": "likes lord of the rings",
    "my favorite band is the rolling stones": "likes rolling stones",
    "my favorite show is on tonight": "",
    "my all time favorite is pizza": "likes pizza",
    "What's your favorite color? Mine is blue.": "likes blue",
}
TRAITS = {
    "I don't have kids": "has_trait no kids",
    "I can't swim": "has_trait cannot swim",
    "I can't swim today": "",
    "I'm more creative in the mornings": "",
    "I still live at home": "has_home at home",
}
RUN_ONS = {
    "i hope so i love snow": "likes snow",
    "I hope I love snow": "",
    "when i am not working i collect stamps": "has_habit collecting stamps",
    "i ride horses do you": "has_habit riding horses",
    "i have a peanut allergy, and yours?": "allergic_to peanut",
    "I love dogs. I have two.": "likes dogs; has_pet dogs",
}


def read(text):
    return extract(load_parser(), [Utterance(text, None, Author.USER)])[0]


@pytest.mark.parametrize(
    ("text", "expected"), (HABITS | PAST | WORK | TASTES | TRAITS | RUN_ONS).items()
)
def test_a_message_states(text, expected):
    assert "; ".join(f"{s.predicate} {s.object.name}" for s in read(text).statements) == expected


def test_a_child_ends_having_none():
    [childless] = read("I don't have kids.").statements
    [ending] = read("My son is teething.").endings
    assert ending.predicate == childless.predicate
    assert set(ending.terms) <= set(childless.terms)
