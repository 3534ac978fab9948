import pytest

from engine.language.authors import Author
from engine.language.extraction import KnownName, Mention, Utterance
from engine.language.extraction import extract as extract_batch
from engine.models.parser import load_parser


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yesterday I met Priya Raman in Lisbon. Great!", ["Priya Raman", "Lisbon"]),
        ("Priya Raman joined.", ["Priya Raman"]),
        ("Priya approved the plan.", ["Priya"]),
        ("Lisbon is lovely.", ["Lisbon"]),
        ("Mark said no. Bob is away. April Jones called.", ["Mark", "Bob", "April Jones"]),
        ("Ayer Ana llegó a Madrid.", ["Ana", "Madrid"]),
        ("Visited Lisbon with Aunt Bea Monday.", ["Lisbon", "Bea"]),
        ("Thanks Ana! Glad Bo is well. Hope Zed is too.", ["Ana", "Bo", "Zed"]),
        ("Will Ana come? Will Smith is here.", ["Ana", "Will Smith"]),
        ("Gate 14 or Gate 15", ["Gate 14", "Gate 15"]),
        ("Gate 14 opens before Terminal A.", ["Gate 14", "Terminal A"]),
        ("I saw Oslo 3 times and gave Ana 2 books.", ["Oslo", "Ana"]),
        ("New York is far from York.", ["New York", "York"]),
        ("We met Dr. Patel and J. K. Rowling.", ["Dr. Patel", "J. K. Rowling"]),
        ("Ask Jean-Luc O’Brien about Vincent van Gogh.", ["Jean-Luc O'Brien", "Vincent van Gogh"]),
        ("She left Bank of America for AT&T.", ["Bank of America", "AT&T"]),
        ("We met Acme CEO Ana Silva.", ["Acme", "Ana Silva"]),
        ("We took Ana's Toyota to Joe's Diner.", ["Ana", "Toyota", "Joe's Diner"]),
        ('I read "Of Mice and Men" twice.', ["Of Mice and Men"]),
        ("I write C++ and Node.js on an iPhone.", ["C++", "Node.js", "iPhone"]),
        ("A Lisbon-based firm bought Acme™ in the US.", ["Lisbon", "Acme", "US"]),
        ("i flew to lisbon on friday", ["Lisbon"]),
        ("Мы видели Анну и Émile.", ["Анну", "Émile"]),
        ("Ich habe einen Hund und wohne in Berlin.", ["Berlin"]),
        ("We edit in After Effects and talk on Slack.", ["After Effects", "Slack"]),
        ("I told Mel, and then Melanie.", ["Mel", "Melanie"]),
        ("We flew to Turks and Caicos, Oslo and Rome.", ["Turks and Caicos", "Oslo", "Rome"]),
        ("Ana & Bo went to Crate & Barrel.", ["Ana", "Bo", "Crate & Barrel"]),
        ("We went from Slack to Zoom, then Plan to Eat.", ["Slack", "Zoom", "Plan to Eat"]),
        ("It was the Food and Drug Administration.", ["Food and Drug Administration"]),
        ("We play Monster Hunter: Wild Hearts often.", ["Monster Hunter: Wild Hearts"]),
        ("She was at KTH, then the FBI, and fixed my RAM.", ["KTH", "FBI"]),
        ("We met at Red Lobster on Ash Wednesday.", ["Red Lobster", "Ash Wednesday"]),
        ("1. **Lisbon**: hilly\n2. **Central Park**: flat", ["Lisbon", "Central Park"]),
        ("We saw Avengers: Endgame on an Intel Core i7.", ["Avengers: Endgame", "Intel Core i7"]),
        ('Use Scikit-learn at a bar called "Pan con tomate".', ["Scikit-learn", "Pan con tomate"]),
        ("We fed the cat, Waffles, and a dog called Tofu.", ["Waffles", "Tofu"]),
        ("Happy times at New Year, as at all New Years.", ["New Year"]),
        ("We met William, and later Williams.", ["William", "Williams"]),
        ("I like Oslo, OSLO and Ｏｓｌｏ.", ["Oslo"]),
    ],
)
async def test_proper_names_are_found(names, text, expected):
    assert await names(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Yesterday was fine. Great! Thanks. Wow, Amazing. Hahaha. Sooo good.",
        "Pottery is lovely. Art is healing. Hope is all. Travel is fun. Mark the date.",
        "See you on Monday, or in May, or on June 5.",
        "I love Italian food and watching TV with Mom.",
        "That is SO GOOD, I REALLY mean it. THIS IS THE BEST DAY",
        "Notes On The Meeting And Its Results",
        "Got 3 cats. Bought 2.",
        "Note: Remember the milk 🙂 Bring bags",
        "We went Kayaking with a fellow Chef, who Wanted 80 g Flour and PDFs.",
        "Thankfully, my son is fine.",
        "User prefers tea. Don't ask.",
        "Write to Ana.Silva@example.com about #1 and #ff0000.",
        "We saw " + "Ab" * 101,
    ],
)
async def test_other_capitals_are_not_names(names, text):
    assert await names(text) == []


def mentioned(*texts, author=Author.USER, known=()):
    found = extract_batch(load_parser(), [Utterance(text, None, author) for text in texts], known)
    return [mention for each in found for mention in each.mentions if mention.is_name]


@pytest.mark.parametrize("author", [Author.USER, Author.OTHER])
@pytest.mark.parametrize(
    "text",
    [
        "Use `ORDER BY x DESC`, and `NaT` marks the gaps. Then cook **Mushroom Risotto**.",
        "Sort it with ORDER BY x DESC, and missing dates become NaT or raise KeyError.",
        "Try:\n```sql\nSELECT Total FROM Orders\n```\nor\nconst shop = new Shopify();",
        "1. **Mushroom Risotto**: creamy\n2. **Pad Thai** - quick\n- Tofu Banh Mi: fresh",
        "### Weeknight Gnocchi\n**Cacio Pepe:** quick",
        "3. **Gargle with Salt Water**: often\n**Registration and Deadlines:**",
        "A Service sends jobs to a Worker. The Worker polls, and Workers report to the Service.",
        "Each Deployment has a Service, so traffic goes from Service to Deployment.",
        "She is a Senior Data Engineer who studied Machine Learning, see Chapter 2 or Option B.",
        "We made Chicken Tikka Masala with the Gentle Formula, and read on Athenian democracy.",
    ],
)
def test_code_headings_and_terms_are_not_names(text, author):
    assert mentioned(text, author=author) == []


@pytest.mark.parametrize(
    "text", ["Translate this: They love Lyon and Oslo.", "It rains in Lyon and Oslo. " * 60]
)
def test_what_a_user_pastes_links_only_to_known_names(text):
    known = [KnownName("Oslo", "ent_1", asserted=False)]
    assert mentioned(text, known=known) == [Mention("Oslo", entity_id="ent_1")]
    assert {each.name for each in mentioned(text, author=Author.OTHER)} == {"Lyon", "Oslo"}


def test_a_users_task_needs_more_than_capitals_for_a_name():
    found = mentioned("List Prairie Dresses, Priya.", "XMREUR\nBNBUSD", "I use Slack, Disney+.")
    assert [each.name for each in found] == ["Priya", "Slack", "Disney+"]


def test_a_name_of_ordinary_words_is_one_in_both_numbers():
    first, second = mentioned("See you at New Years.", "It was at New Year.")
    assert (first, first.variants) == (second, ("New Year",))
    known = [KnownName("New Year's Eve", "ent_1", asserted=False)]
    assert [each.entity_id for each in mentioned("On New Years Eve.", known=known)] == ["ent_1"]


def test_a_names_form_gives_its_type():
    text = 'Ask Dr. Patel of Acme Inc, Yale University, Lake Tahoe, Peru, Jordan or "Mystic River".'
    assert {each.name: each.guessed_type for each in mentioned(text)} == {
        "Dr. Patel": "person",
        "Acme Inc": "organization",
        "Yale University": "organization",
        "Lake Tahoe": "place",
        "Peru": "place",
        "Jordan": None,
        "Mystic River": None,
    }


async def test_the_speaker_comes_first_and_signs_give_types(extract):
    text = "Ana, tell @bo_b (see https://example.com/a_(b)?c=1#d). #Launch-day, says zoe"
    assert (await extract(text, "Zoe")).mentions == [
        Mention("Zoe", "person"),
        Mention("Ana"),
        Mention("@bo_b", "handle"),
        Mention("https://example.com/a_(b)?c=1#d", "url"),
        Mention("#Launch-day", "tag"),
    ]


@pytest.mark.parametrize("speaker", [None, " ", "user", "Assistant", "x" * 201])
async def test_a_role_or_an_unusable_name_is_no_speaker(extract, speaker):
    extraction = await extract("I work at Acme with my sister Bea.", speaker)
    assert extraction.mentions == [Mention("Acme"), Mention("Bea")]
    assert extraction.statements == []


async def test_mentions_and_statements_are_bounded(extract):
    text = " ".join(f"I work at Plant{number}." for number in range(80))
    extraction = await extract(text, "Zoe")
    assert [mention.name for mention in extraction.mentions[1:]] == [f"Plant{n}" for n in range(49)]
    assert [statement.object for statement in extraction.statements] == extraction.mentions[1:21]


async def test_a_relation_to_a_name_beyond_the_bound_is_left_out(extract):
    text = " ".join(f"#t{number}" for number in range(50)) + ". Ana lives in Oslo."
    assert (await extract(text)).statements == []
