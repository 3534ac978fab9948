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
HEALTH = {
    "I was diagnosed with Crohn's last year and I'm on azathioprine": (
        "has_condition Crohn's; takes_medication azathioprine"
    ),
    "I was diagnosed with gout, I'm on uloric": "has_condition gout; takes_medication uloric",
    "I was diagnosed with ADHD and I'm on Tiktok": "has_condition ADHD",
    "I take Nurtec for my migraines": "has_condition migraines; takes_medication Nurtec",
    "I take Caltrain for my commute": "",
    "I'm allergic to peanuts and shellfish.": "allergic_to peanuts; allergic_to shellfish",
    "I'm allergic to peanuts and careful about labels": "allergic_to peanuts",
    "Dr Patel switched me to sertraline.": "takes_medication sertraline",
    "I was prescribed Otezla": "takes_medication Otezla",
    "My neurologist put me on Aimovig": "takes_medication Aimovig",
    "My boss switched me from Jira to Asana": "",
    "I'm a nurse with asthma": "has_condition asthma; works_as nurse",
    "I'm a nurse with diabetes patients": "works_as nurse",
}
ORIGINS = {
    "Originally from Ghana, living in Toronto.": "lives_in Toronto; comes_from Ghana",
    "Grew up in Peru, now living in Madrid": "lives_in Madrid; comes_from Peru",
    "Born in Accra, raised in Leeds": "born_in Accra; comes_from Leeds",
    "I'm 34, living in Toronto": "lives_in Toronto; has_trait 34 years old",
    "I'm from Ghana, and living in Toronto is expensive": "comes_from Ghana",
    "I'm tired of commuting and living in London": "",
    "Born in Ulm, Einstein left early.": "",
    "Einstein was a physicist. Born in Ulm.": "",
    "Based in Berlin, Zalando is a retailer.": "",
    "Based in Berlin, Germany.": "based_in Berlin",
    "My friend Tobias lives in Munich.": "has_friend Tobias; lives_in Munich",
}
OF_THE_MOMENT = {
    "I store timestamps as strings": "",
    "I click links and nothing happens": "",
    "I send invoices and it crashes": "",
    "I deliver packages": "has_habit delivering packages",
    "I'm a dummy, I forgot the comma": "",
    "I'm good with pasta": "",
    "I'm good with kids": "has_trait good with kids",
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
    ("text", "expected"),
    (HABITS | PAST | WORK | TASTES | TRAITS | HEALTH | ORIGINS | OF_THE_MOMENT | RUN_ONS).items(),
)
def test_a_message_states(text, expected):
    assert "; ".join(f"{s.predicate} {s.object.name}" for s in read(text).statements) == expected


def test_a_doctor_changes_a_medicine():
    found = read("My doctor switched me from sertraline to Trintellix.")
    assert [(s.predicate, s.object.name) for s in found.statements] == [
        ("takes_medication", "Trintellix")
    ]
    assert [(e.predicate, e.terms) for e in found.endings] == [
        ("takes_medication", ("sertraline",))
    ]


def test_a_child_ends_having_none():
    [childless] = read("I don't have kids.").statements
    [ending] = read("My son is teething.").endings
    assert ending.predicate == childless.predicate
    assert set(ending.terms) <= set(childless.terms)
