"""Which earlier statements a later message ends."""

import pytest

from engine.language.authors import Author
from engine.language.extraction import Utterance, extract
from engine.models.parser import load_parser
from tests.support.statements import ends


def ended(earlier, later):
    """The objects of the earlier message that the later one ends, as `Ending` defines it."""
    batch = [Utterance(text, None, Author.USER) for text in (earlier, later)]
    before, after = extract(load_parser(), batch)
    assert before.statements
    return [
        statement.object.name
        for statement in before.statements
        if statement not in after.statements
        and any(ends(ending, statement) for ending in after.endings)
    ]


@pytest.mark.parametrize(
    ("earlier", "later", "objects"),
    [
        ("I live in Munich.", "I don't live in Munich anymore.", ["Munich"]),
        ("I live in Brooklyn.", "I moved out of Brooklyn.", ["Brooklyn"]),
        ("I work at Acme.", "I left Acme and joined Globex.", ["Acme"]),
        ("I work at Acme.", "I used to work at Acme.", ["Acme"]),
        ("I work at Acme.", "I work at Globex.", ["Acme"]),
        ("I work at Zalando.", "Zalando let me go on Friday.", ["Zalando"]),
        ("I work at Acme.", "They laid me off.", ["Acme"]),
        ("I work at Acme.", "I'm no longer with Acme.", ["Acme"]),
        ("I'm a teacher.", "I left teaching.", ["teacher"]),
        ("I play tennis.", "I've stopped playing tennis.", ["playing tennis"]),
        ("I take sertraline.", "My doctor took me off sertraline.", ["sertraline"]),
        ("I'm going to Peru in May.", "Our trip to Peru fell through.", ["trip to Peru"]),
        ("I have a dog named Rex.", "We had to put Rex down.", ["Rex"]),
        ("I work at Acme.", "Today was my last day at Acme.", ["Acme"]),
        ("I'm a nurse at Bupa.", "I quit my job.", ["nurse", "Bupa"]),
        ("I'm a junior accountant.", "Got promoted, I'm now a manager.", ["junior accountant"]),
        ("My manager is Colette.", "I report to Amir now.", ["Colette"]),
        ("I study at Yale.", "I just graduated!", ["Yale"]),
        ("I'm vegetarian and allergic to nuts.", "I'm no longer vegetarian.", ["vegetarian"]),
        ("I'm vegan.", "I'm pescatarian.", ["vegan"]),
        ("I don't drink coffee.", "I've started drinking coffee again.", ["coffee"]),
        ("I take metformin.", "Stopped taking metformin.", ["metformin"]),
        ("I take 50 mg of sertraline.", "I take sertraline 100mg.", ["sertraline 50 mg"]),
        ("I'm allergic to peanuts.", "I'm not allergic to peanuts after all.", ["peanuts"]),
        ("I drive a VW Golf.", "Sold the Golf.", ["VW Golf"]),
        ("I drive a VW Golf.", "I sold my car.", ["VW Golf"]),
        ("I use Neovim.", "I switched from Neovim to Zed.", ["Neovim"]),
        ("I have a beagle named Rex.", "My dog died.", ["Rex"]),
        ("I have a hamster called Biscuit.", "Biscuit died on Sunday.", ["Biscuit"]),
        ("I have a cat.", "We had to put our cat down.", ["cat"]),
        ("My boyfriend Tom is here.", "My boyfriend and I split up.", ["Tom"]),
        ("I play netball.", "I quit netball.", ["playing netball"]),
        ("I love running.", "I hate to run.", ["running"]),
        ("My favourite colour is green.", "My favorite color is blue.", ["green"]),
        ("I prefer window seats.", "I prefer aisle seats.", ["window seats"]),
        ("Keep answers short.", "From now on give detailed answers.", ["keep answers short"]),
        ("I'm planning a trip to Japan.", "I cancelled my trip to Japan.", ["trip to Japan"]),
        ("My sister Lena works at SAP.", "Lena left SAP.", ["SAP"]),
    ],
)
def test_a_change_ends_what_it_replaces(earlier, later, objects):
    assert ended(earlier, later) == objects


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("I like jazz.", "I like hiking."),
        ("I'm a dentist.", "I'm a cellist."),
        ("I'm a dentist.", "I'm the cook in our family."),
        ("I work at Acme.", "I usually work at Starbucks in the mornings."),
        ("I work at Acme.", "My boss let me go early."),
        ("I live in Bristol.", "I left Bristol at noon."),
        ("I have a dog named Rex.", "I put Rex down on the sofa."),
        ("I hate green tea.", "I love tea."),
        ("My favourite city is Porto.", "Rome is one of my favourite cities."),
        ("I don't eat red meat.", "I eat meat."),
        ("I live in Munich.", "I left Munich for a holiday."),
        ("I work at Acme.", "I also work at Tesco."),
        ("I work at Mercy Hospital.", "I work at a hospital."),
        ("I work at Acme.", "I don't work at Acme on Fridays."),
        ("I work at Acme.", "I left Acme early today."),
        ("I work at Acme.", "I almost quit my job."),
        ("I work at Acme.", "Help me quit my job."),
        ("My son works at Acme.", "Help my son quit his job."),
        ("I work at Acme.", "how do i quit my job"),
        ("I work at Acme.", "It's time I quit my job."),
        ("I work at Acme.", "Why don't I quit my job"),
        ("I work at Acme.", "Should I quit my job?"),
        ("I work at Acme.", "I quit my job in 2010."),
        ("I work at Acme.", "My friend quit her job."),
        ("I work at Acme.", "I retired the old server."),
        ("I study at Yale.", "I graduated from Reed College with a degree in art."),
        ("I take metformin.", "I don't take metformin on an empty stomach."),
        ("I drive a Volvo.", "I don't have my car with me."),
        ("I drive a Volvo.", "I sold 3 cars this month."),
        ("I bought a new laptop.", "I donated my old laptop."),
        ("I have a dog.", "I lost my dog in the park for ten minutes."),
        ("My wife Noor is here.", "My wife loves jazz."),
        ("My girlfriend Bex is here.", "We broke up in two groups."),
        ("Never use emojis.", "Always answer in German."),
    ],
)
def test_other_news_ends_nothing(earlier, later):
    assert ended(earlier, later) == []


def test_an_ending_creates_no_entity_and_states_nothing():
    [extraction] = extract(load_parser(), [Utterance("My dog died.", None, Author.USER)])
    assert [mention.name for mention in extraction.mentions] == ["user"]
    assert extraction.statements == []
