import pytest


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I work at Acme", ["Zoe works_at Acme"]),
        ("I’m a senior engineer at Acme.", ["Zoe works_as senior engineer", "Zoe works_at Acme"]),
        (
            "I work as a nurse at Mercy Hospital.",
            ["Zoe works_at Mercy Hospital", "Zoe works_as nurse"],
        ),
        ("Have you met my sister Bea?", ["Zoe has_sister Bea"]),
        ("I love New York pizza.", ["Zoe likes New York pizza"]),
        ("I miss my sister, Ana!", ["Zoe has_sister Zoe's sister"]),
        ("My sister called Ana.", ["Zoe has_sister Zoe's sister"]),
        ("My sister is Ana's friend.", ["Zoe has_sister Zoe's sister"]),
        ("I gave my dog Benadryl.", ["Zoe has_pet Zoe's dog"]),
        ("Ana lives in Oslo", ["Ana lives_in Oslo"]),
        ("Mel lives in Oslo", ["Mel lives_in Oslo"]),
        ("No, I live in Oslo, not Bergen.", ["Zoe lives_in Oslo"]),
        ("I live in Oslo, what about you?", ["Zoe lives_in Oslo"]),
        ("I don't drive, but I live in Oslo. Do you?", ["Zoe lives_in Oslo"]),
        ("i live in lisbon", ["Zoe lives_in Lisbon"]),
        ("I just moved to Berlin!", ["Zoe lives_in Berlin"]),
        ("I just moved to Porto.", ["Zoe lives_in Porto"]),
        ("I've moved to Cape Town.", ["Zoe lives_in Cape Town"]),
        ("Ana moved to Kraków.", ["Ana lives_in Kraków"]),
        ("I just moved to Mexico City.", ["Zoe lives_in Mexico City"]),
        ("Ana lives in Oslo and works at Acme.", ["Ana lives_in Oslo", "Ana works_at Acme"]),
        ("Ana and I work at Acme.", ["Ana works_at Acme", "Zoe works_at Acme"]),
        ("I met Ana, who studies law at Yale.", ["Ana studies law", "Ana studies_at Yale"]),
        ("my sister Bea", ["Zoe has_sister Bea"]),
        ("My little sister Bea lives in Rome.", ["Zoe has_sister Bea", "Bea lives_in Rome"]),
        ("My sister, Bea, is here.", ["Zoe has_sister Bea"]),
        ("Mark is my brother.", ["Zoe has_brother Mark"]),
        ("Ana's husband Bo came.", ["Ana married_to Bo"]),
        ("We have a cat named Miso.", ["Zoe has_pet Miso", "Miso has_trait cat"]),
        (
            "I walk my dogs Rex and Fido.",
            ["Zoe has_pet Rex", "Rex has_trait dog", "Zoe has_pet Fido", "Fido has_trait dog"],
        ),
        ("I love Bach and Mozart.", ["Zoe likes Bach", "Zoe likes Mozart"]),
        ("I love Oslo and Ana loves Rome.", ["Zoe likes Oslo", "Ana likes Rome"]),
        ("My favourite city is Porto.", ["Zoe likes Porto"]),
        ("Lisbon is one of my favorites!", ["Zoe likes Lisbon"]),
        ("I'm from Peru. I was born in Lima.", ["Zoe comes_from Peru", "Zoe born_in Lima"]),
        ("I report to @ana", ["Zoe reports_to @ana"]),
    ],
)
async def test_plain_statements_give_relations(extract, text, expected):
    extraction = await extract(text, "Zoe")
    found = extraction.statements
    assert [f"{s.subject.name} {s.predicate} {s.object.name}" for s in found] == expected
    for statement in found:
        assert statement.exclusive == (statement.predicate == "lives_in")
        assert {statement.subject, statement.object} <= set(extraction.mentions)


@pytest.mark.parametrize(
    "text",
    [
        "Ana lives in Oslo?",
        "do I work at Acme",
        "I don't work at Acme.",
        "Ana no longer lives in Oslo.",
        "It's not true that I work at Acme.",
        "Bea is not my sister.",
        "Neither Ana nor I work at Acme.",
        "I wish I lived in Oslo.",
        "I hope Ana lives in Oslo.",
        "I want a dog named Rex.",
        "I'd love Oslo.",
        "If all goes well, Ana lives in Oslo.",
        "I work at Acme if they hire me.",
        "When I live in Oslo I will ski.",
        "Next year I work at Acme.",
        "I used to work at Acme.",
        "Ana lived in Oslo.",
        "In 2010 I moved to Oslo.",
        "My ex-wife Bea called.",
        'Ana wrote "I work at Acme".',
        "I live in Oslo or Bergen.",
        "I live in Oslo and Bergen.",
        "I live in Ana's flat.",
        "I just moved to Linux.",
        "I just moved to Neovim.",
        "I just moved to Tesla.",
        "The brother of Ana lives in Oslo.",
        "The son of my friend's boss lives in Oslo.",
        "Friends of Ana and Bo live in Oslo.",
        "Thanks Ana, my friend!",
        "Your sister Bea is kind.",
        "I like <0> and <7>, says Ana.",
    ],
)
async def test_what_is_not_plainly_stated_gives_none(extract, text):
    assert (await extract(text, "Zoe")).statements == []
