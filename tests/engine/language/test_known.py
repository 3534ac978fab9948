import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.language.extraction import KnownName, Mention, Utterance
from engine.language.extraction import extract as extract_batch
from engine.language.names import name_anchor, name_key, text_anchors
from engine.models.parser import load_parser


@pytest.mark.parametrize(
    ("name", "asserted", "text"),
    [
        ("Priya Raman", False, "lunch with priya   RAMAN"),
        ("Priya", False, "ｐｒｉｙａ's desk"),
        ("Gate 14", False, "wait at gate 14"),
        ("Acme", False, "Acme is hiring"),
        ("Acme", False, "i work at acme"),
        ("Acme", False, "Acme에서 일해요"),
        ("Will", False, "Will is late"),
        ("May", False, "I asked May"),
        ("Straße", False, "an der STRASSE"),
        ("O'Brien", False, "call o’brien"),
        ("Москва", False, "это москва"),
        ("杭州", False, "我下周去杭州出差"),
        ("부산", False, "저는 부산에 살아요"),
        ("ガンダム", False, "ｶﾞﾝﾀﾞﾑが好き"),
        ("เชียงใหม่", False, "ไปเชียงใหม่กัน"),
        ("दिल्ली", False, "मैं दिल्ली में हूँ"),
        ("القاهرة", False, "أسكن في القاهرة"),
        ("the office", True, "back at The Office"),
        ("apple", True, "an apple a day"),
        ("Acme Inc.", True, "acme inc pays"),
        (".NET", True, "we use .net here"),
        ("C++", True, "i write c++"),
        ("ana@example.com", True, "write to Ana@example.com."),
    ],
)
async def test_a_known_name_matches_and_its_anchor_finds_it(extract, name, asserted, text):
    extraction = await extract(text, known=[KnownName(name, "e1", asserted)])
    assert extraction.mentions == [Mention(name, entity_id="e1")]
    assert name_anchor(name) in text_anchors(text)


@pytest.mark.parametrize(
    ("name", "asserted", "text"),
    [
        ("Will", False, "I will go. Will you?"),
        ("Will", True, "I will go. Will you?"),
        ("May", False, "May I? You may, in May."),
        ("Mark", False, "Mark the date and mark it well."),
        ("Turkey", False, "a turkey sandwich"),
        ("Finding Home", False, "Finding home is hard"),
        ("Don", True, "Don't go"),
        ("Mel", True, "I met Melanie"),
        ("York", True, "I love New York"),
        ("Gate 14", True, "at Gate 15, not gate 140"),
        ("José", True, "I met Jose"),
        ("부산", True, "부산물이 많아요"),
        ("タイ", True, "ネクタイを買う"),
        ("...", True, "well..."),
    ],
)
async def test_a_lookalike_does_not_match(extract, name, asserted, text):
    extraction = await extract(text, known=[KnownName(name, "e1", asserted)])
    assert "e1" not in [mention.entity_id for mention in extraction.mentions]


async def test_the_first_of_equal_names_counts_and_aliases_are_one_mention(extract):
    known = [
        KnownName("Jordan", "person", True),
        KnownName("Jordan", "country", True),
        KnownName("JJ", "person", True),
        KnownName("Zoe", "speaker", False),
    ]
    assert (await extract("Jordan, or jj, met zoe.", "ZOE", known)).mentions == [
        Mention("Zoe", "person", "speaker"),
        Mention("Jordan", None, "person"),
    ]


async def test_a_batch_knows_its_own_speakers_and_names():
    batch = [Utterance("did xiomara see priya?", None), Utterance("I saw Priya.", "Xiomara")]
    first, _ = extract_batch(load_parser(), batch, [])
    assert first.mentions == [Mention("Xiomara", "person"), Mention("Priya")]


def test_keys_ignore_case_width_and_spacing_but_not_accents():
    assert name_key(" Ｐriya\u00a0\n RAMAN ") == "priya raman"
    assert name_key("Jose\u0301") == name_key("JOSÉ") != name_key("Jose")


_TEXTS = st.text("aAİßΣς1 .'’@#-+杭州부산ｶﾞก่\u0301\n™", max_size=8)


@settings(max_examples=100)
@given(name=_TEXTS, before=_TEXTS, after=_TEXTS)
async def test_whatever_matches_is_found_by_its_anchor(name, before, after):
    text = before + name + after
    [extraction] = extract_batch(
        load_parser(), [Utterance(text, None)], [KnownName(name, "e1", True)]
    )
    if any(mention.entity_id for mention in extraction.mentions):
        assert name_anchor(name) in text_anchors(text)
