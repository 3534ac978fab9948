"""What a user's messages and facts state, and about whom."""

import re
from pathlib import Path

import pytest

from engine.core.limits import MAX_MENTIONS, MAX_QUOTE_LENGTH, MAX_STATEMENTS, MAX_TERMS
from engine.language.authors import Author
from engine.language.extraction import USER, KnownName, Mention, Naming, Utterance, extract
from engine.language.extraction.statements.candidates import MAX_PARSED
from engine.language.extraction.topics import PREDICATES, TOPICS
from engine.models.parser import load_parser


def said(text, *, author=Author.USER, speaker=None, is_fact=False, known=()):
    return extract(load_parser(), [Utterance(text, speaker, author, is_fact)], known)[0]


def triples(extraction):
    """The user is left out as a subject."""
    return "; ".join(
        f"{'' if s.subject.is_user else s.subject.name} {s.predicate} {s.object.name}".strip()
        for s in extraction.statements
    )


MESSAGES = {
    "I've lived in Oslo for ten years.": "lives_in Oslo",
    "We finally moved into our new place in Leipzig last week.": "lives_in Leipzig",
    "moved down to bristol last wk, need a dentist": "lives_in Bristol",
    "I live in a small flat.": "has_home small flat",
    "I'm a nurse living in Leeds": "lives_in Leeds; works_as nurse",
    "I'm 34.": "has_trait 34 years old",
    "I grew up in Belfast.": "comes_from Belfast",
    "I started a new job at Stripe on Monday.": "works_at Stripe",
    "been working as a welder for 12 yrs": "works_as welder",
    "As a nurse, what should I eat on night shifts?": "works_as nurse",
    "I'm doing a PhD in chemistry at ETH Zurich.": "studies chemistry; studies_at ETH Zurich",
    "I graduated from Yale in 2009.": "graduated_from Yale",
    "I speak English and a bit of French.": "speaks english; speaks french",
    "I'm allergic to nuts, what can I cook?": "allergic_to nuts",
    "Since I'm vegan, what can I eat in Lyon?": "follows_diet vegan",
    "I have a penicillin allergy, in case that matters.": "allergic_to penicillin",
    "I have type 1 diabetes.": "has_condition type 1 diabetes",
    "I'm lactose intolerant": "has_condition lactose intolerance",
    "I take 50 mg of sertraline every morning": "takes_medication sertraline 50 mg",
    "My doctor put me on lisinopril.": "takes_medication lisinopril",
    "I don't eat pork or beef.": "avoids pork; avoids beef",
    "I'm a cautious driver.": "has_trait cautious driver",
    "I'm single.": "has_trait single",
    "Spicy food is my thing.": "likes spicy food",
    "Can't stand loud places though.": "dislikes loud places",
    "I like jazz, hiking and playing chess.": "likes jazz; likes hiking; likes playing chess",
    "i love to sing do you?": "likes to sing",
    "The sport I like most is tennis.": "likes tennis",
    "I don't like tea with milk.": "dislikes tea with milk",
    "I go swimming on Tuesdays.": "has_habit swimming",
    "I always take the aisle seat.": "has_habit taking the aisle seat",
    "I drive a VW Golf.": "owns VW Golf",
    "Bought a Canyon bike for 900 euros.": "owns Canyon bike",
    "I switched from Neovim to Zed.": "uses Zed",
    "I'm flying to Lisbon on January 8.": "plans trip to Lisbon",
    "I'm moving to Madrid next month.": "plans move to Madrid",
    "Keep answers short, I hate jargon.": "dislikes jargon; instructs keep answers short",
    "From now on use metric": "instructs use metric",
    "Never use emojis": "instructs never use emojis",
    "When I ask for code, use Go.": "instructs use Go when I ask for code",
    "Can you help my sister Lena?": "has_sister Lena",
    "Remember that my daughter is allergic to penicillin.": (
        "has_daughter daughter; daughter allergic_to penicillin"
    ),
    "My sister Lena is visiting. She works at Siemens.": "has_sister Lena; Lena works_at Siemens",
    "My sister saw a doctor. She has asthma.": "has_sister sister",
    "I have two kids, Emma and Noah.": "has_child Emma; has_child Noah",
    "We have a golden retriever called Max.": "has_pet Max; Max has_trait golden retriever",
}
FACTS = {
    "Works at Norvik.": "works_at Norvik",
    "Lives in Berlin": "lives_in Berlin",
    "Allergic to nuts": "allergic_to nuts",
    "Is vegetarian": "follows_diet vegetarian",
    "Software engineer at Grab": "works_as software engineer; works_at Grab",
    "Favourite colour is green": "likes green",
    "User prefers aisle seats": "likes aisle seats",
    "The user's son has asthma.": "has_son son; son has_condition asthma",
    "Wants answers in German": "instructs give answers in German",
    "Jonas works at Novartis": "Jonas works_at Novartis",
    "Tom: works at Novartis": "",
    "Parking costs 5 euros": "",
}


@pytest.mark.parametrize(
    ("text", "is_fact", "expected"),
    [(text, table is FACTS, table[text]) for table in (MESSAGES, FACTS) for text in table],
)
def test_what_is_stated_is_found(text, is_fact, expected):
    extraction = said(text, author=Author.OTHER if is_fact else Author.USER, is_fact=is_fact)
    assert triples(extraction) == expected
    for statement in extraction.statements:
        assert statement.predicate in TOPICS
        assert statement.quote
        assert statement.quote in text
        assert 0 < len(statement.terms) <= MAX_TERMS
        assert {statement.subject, statement.object} <= set(extraction.mentions)


@pytest.mark.parametrize(
    "text",
    [
        "Am I allergic to dust if I sneeze every morning?",
        "If I moved to Tokyo, would I need a visa?",
        "Let's say I'm a doctor.",
        "I'm thinking about moving to Madrid.",
        "People think I work at Google.",
        "I live in Monaco. Just kidding!",
        "I feel like I live in Narnia.",
        "In my novel, I live in Paris.",
        "Translate to French: I live in Lyon.",
        "Tomas wrote this:\n> I work at Norvik. I prefer window seats.",
        "As a lawyer, you should review this.",
        "I lived in Rome as a child.",
        "I moved to Munich in 2005, then left.",
        "I moved to Paris when I was 20.",
        "I'm in Rome this week.",
        "I'm living in Rome for the summer.",
        "I moved the meeting to Berlin.",
        "We moved to Jenkins.",
        "I joined Anna at the bar.",
        "I prefer the second option.",
        "I like that idea.",
        "I like Option 2.",
        "I like the post ideas and schedule.",
        "I don't like the last paragraph.",
        "I have a question about my taxes.",
        "I have a headache.",
        "I bought a bag of flour.",
        "I got her a silver necklace.",
        "I want to make sure I have a camera bag.",
        "I'm decorating my future apartment.",
        "I met my accountability partner.",
        "Can I be more careful and avoid losing things in the future?",
        "Answer in German.",
        "Give me short answers to these questions.",
        "Never mind.",
        "Ich wohne in Berlin und ich habe einen Hund.",
        "Jag bor i Stockholm och jobbar på Volvo.",
    ],
)
def test_what_is_not_true_now_is_not_stated(text):
    extraction = said(text)
    assert triples(extraction) == ""
    assert USER not in extraction.mentions


def test_each_statement_quotes_its_own_clause():
    extraction = said("Well, I’m vegetarian and I’m allergic to peanuts, so what now?")
    quotes = [statement.quote for statement in extraction.statements]
    assert quotes == ["I’m vegetarian", "I’m allergic to peanuts"]
    assert said("Big news: sold the Golf!").endings[0].quote == "sold the Golf"


def test_a_plain_noun_is_no_name_and_its_type_is_a_guess():
    employer, user, role, food = said("I'm a nurse at Bupa and I love peanuts.").mentions
    assert (employer, user, role, food) == (
        Mention("Bupa"),
        USER,
        Mention("nurse"),
        Mention("peanuts"),
    )
    assert (employer.is_name, employer.guessed_type) == (True, "organization")
    assert (role.is_name, role.guessed_type) == (False, "occupation")
    assert (food.guessed_type, food.variants) == ("food", ("peanut",))


@pytest.mark.parametrize(
    ("author", "speaker", "expected"),
    [
        (Author.USER, None, "has_son son; son lives_in Oslo"),
        (Author.USER, "Ana", "Ana has_son Ana's son; Ana's son lives_in Oslo"),
        (Author.OTHER, None, ""),
        (Author.ASSISTANT, "Ana", ""),
    ],
)
def test_whom_my_stands_for(author, speaker, expected):
    assert triples(said("My son lives in Oslo.", author=author, speaker=speaker)) == expected


def test_an_assistant_mentions_only_what_others_have_named():
    batch = [
        Utterance("Try Porto, Lisbon or Madrid.", "Claude", Author.ASSISTANT),
        Utterance("I saw Lisbon.", None, Author.USER),
    ]
    answer, _ = extract(load_parser(), batch, [KnownName("Porto", "e1", asserted=False)])
    assert answer.mentions == [Mention("Porto", entity_id="e1"), Mention("Lisbon")]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("My name is Maya.", "Maya"),
        ("Hi! I'm Maya Lind, nice to meet you.", "Maya Lind"),
        ("call me Jo", "Jo"),
        ("my name is larry", "Larry"),
        ("I'm Canadian.", None),
        ("I'm Sorry.", None),
        ("Call me tomorrow.", None),
        ("My name is not Bob.", None),
        ("Pretend my name is Bob.", None),
    ],
)
def test_own_names(text, name):
    assert said(text).namings == ([Naming(USER, name)] if name else [])


def test_an_own_name_is_no_other_entity_in_its_batch():
    batch = [Utterance("My name is Joana.", "jo_92"), Utterance("Joana lives in Faro.", "Bo")]
    first, second = extract(load_parser(), batch)
    assert first.mentions == [Mention("jo_92", "person")]
    assert triples(second) == "jo_92 lives_in Faro"


@pytest.mark.parametrize(
    "piece",
    ["I love cats, ", "I sold my car. ", "I live in Oslo", "my ", ",", "I'm.", "always use "],
)
def test_a_huge_text_is_parsed_only_in_part(piece):
    class Counting:
        characters = 0

        def parse(self, texts):
            self.characters += sum(map(len, texts))
            return load_parser().parse(texts)

    parser, text = Counting(), (piece * 30 + "\n") * 100
    [extraction] = extract(parser, [Utterance(text, None, Author.USER)])
    assert parser.characters <= MAX_PARSED
    assert len(extraction.mentions) <= MAX_MENTIONS
    assert max(len(extraction.statements), len(extraction.endings)) <= MAX_STATEMENTS
    assert all(len(each.quote) <= MAX_QUOTE_LENGTH for each in extraction.statements)


def test_the_docs_list_every_predicate_under_its_topic():
    page = (Path(__file__).parents[3] / "docs/concepts/extraction.md").read_text("utf-8")
    table = page.partition("### Predicates")[2].partition("\n#")[0]
    rows = re.findall(r"^\| (\w+) \| (`.*?) \|", table, re.M)
    listed = {topic.lower(): tuple(re.findall(r"`(\w+)`", cell)) for topic, cell in rows}
    assert listed == PREDICATES
