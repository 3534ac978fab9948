"""Facts in clauses with no subject or verb of their own, and wordings that only look like facts."""

import pytest

from engine.language.authors import Author
from engine.language.extraction import Utterance, extract
from engine.models.parser import load_parser
from tests.engine.language.test_statement_endings import ended

BEFORE_A_QUESTION = {
    "I'm vegan, any good protein sources?": "follows_diet vegan",
    "i have a beagle any tips for shedding?": "has_pet beagle",
    "I work at Bupa, ideas for a leaving gift?": "works_at Bupa",
    "So I have diabetes, then?": "",
    "I'm allergic to shellfish. How do I say that in Portuguese?": "allergic_to shellfish",
    "I'm vegan. I live in Lyon. How do you say that in French?": "follows_diet vegan",
}
INTRODUCTIONS = {
    "I'm Abena, from Ghana.": "comes_from Ghana",
    "I'm Raj, 42, from Pune": "has_trait 42 years old; comes_from Pune",
    "I'm Ana, working at Globex as a tester.": "works_at Globex; works_as tester",
    "I'm busy working on a fantasy novel": "works_on fantasy novel",
    "I'm part of the platform team": "member_of platform team",
    "I'm tired of commuting, living in Leeds and cooking": "",
    "I'm curious, working at Google sounds hard.": "",
    "I'm Tom from Acme.": "",
    "My wife's vegetarian": "married_to wife; follows_diet vegetarian",
    "My wife's vegan lasagna is great": "married_to wife",
    "my youngest is coeliac": "has_child child; has_condition coeliac",
    "As someone with asthma, what can I do?": "has_condition asthma",
    "Keep it short from now on please": "instructs keep it short",
}
TAKEN_FOR_GRANTED = {
    "Since joining Stripe I barely sleep.": "works_at Stripe",
    "I've been tired since moving to Denver.": "lives_in Denver",
    "Having moved to Graz, I need a dentist.": "lives_in Graz",
    "After moving to Graz, I will need a dentist.": "",
    "My landlord has been unreachable since moving to Spain.": "",
    "My company has doubled since moving to Austin.": "",
    "I ended up moving to Tulsa.": "lives_in Tulsa",
    "I had to move to Tulsa, but it fell through.": "",
    "Have you been to Leeds? I live there.": "lives_in Leeds",
}
TOWNS = {
    "We moved to Limerick!": "lives_in Limerick",
    "I moved to Des Moines": "lives_in Des Moines",
    "moved to middlesbrough last week": "lives_in Middlesbrough",
    "We moved to Postgres": "",
    "We moved to Frankfurt for lower latency": "",
    "I used to live in Rome but now I'm in Turin.": "lives_in Turin",
    "I landed an hour ago, now in Turin.": "",
}
WORK = {
    "I'm a slinger at Skanska.": "works_as slinger; works_at Skanska",
    "Lena joined Norvik.": "works_at Norvik",
    "My son Leo joined Kingsmead.": "has_son Leo",
    "I'm a customer at Barclays.": "",
    "I'm a judge in the baking contest.": "",
    "I'm working at the kitchen table.": "",
    "I work in a monorepo.": "",
    "I work with materials": "",
    "I work with Kubernetes": "uses Kubernetes",
    "I usually rebase feature branches.": "",
    "I send invoices at the end of the month.": "",
    "I like blue for the header.": "",
    "My password manager is Bitwarden.": "",
}
NOT_SO = {
    "I got a rental car for the week.": "",
    "I'm driving a rented Fiat.": "",
    "I own a rental property.": "owns rental property",
    "I think I have ADHD.": "",
    "I'm getting used to my new wireless mouse": "",
    "My old shoes were worn, so I retired them": "",
    "I upgraded to 500 Mbps last week": "",
    "Can you tell me how feedback improves your responses?": "",
    "my dog walker is sick": "has_pet dog",
}


def read(text):
    return extract(load_parser(), [Utterance(text, None, Author.USER)])[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    (BEFORE_A_QUESTION | INTRODUCTIONS | TAKEN_FOR_GRANTED | TOWNS | WORK | NOT_SO).items(),
)
def test_a_message_states(text, expected):
    assert "; ".join(f"{s.predicate} {s.object.name}" for s in read(text).statements) == expected


@pytest.mark.parametrize(
    ("earlier", "later", "is_ended"),
    [
        ("I work at Acme.", "I'm working on Project Lanternfish.", False),
        ("I work at Acme.", "I joined Project Lanternfish last week.", False),
        ("I work at Acme.", "I left work, I'm at Tesco now.", False),
        ("I work at Acme.", "I planned to relax after quitting my job.", False),
        ("I work at Acme.", "I quit my job, good idea?", False),
        ("I work at Slack.", "I left Slack open all night.", False),
        ("I work at Acme.", "I was forced to leave Acme.", True),
        ("I work at Acme.", "I've switched companies, now at Hooli.", True),
        ("I work at Acme.", "My new job at Globex is going well.", True),
        ("I work at Acme.", "My shoes were worn, so I retired them.", False),
        ("I own a car.", "I returned the car to Hertz.", False),
        ("I own a car.", "I had to sell my car.", True),
        ("I'm vegetarian.", "I'm not vegetarian these days.", True),
        ("I'm vegan.", "Not vegan anymore btw", True),
        ("I'm vegan.", "I've gone back to eating meat.", True),
        ("I'm 39.", "I turned 40 last week.", True),
        ("My wife is here.", "I left my wife.", True),
        ("My wife is here.", "I left my wife at the station.", False),
    ],
)
def test_a_later_message_ends_it(earlier, later, is_ended):
    assert bool(ended(earlier, later)) == is_ended


@pytest.mark.parametrize("address", ["postgres://[masked]@db:5432", "https://[masked]@git.io/a"])
def test_a_masked_address_names_nothing(address):
    assert [each.name for each in read(f"ask @maria about {address}").mentions] == ["@maria"]
