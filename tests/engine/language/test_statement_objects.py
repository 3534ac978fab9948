"""An object is whole, and is what its predicate takes it for."""

import pytest

from engine.language.authors import Author
from engine.language.extraction import Utterance, extract
from engine.models.parser import load_parser

EMPLOYERS = {
    "I work for Sarah": "reports_to Sarah",
    "I work for Dr. Patel": "reports_to Dr. Patel",
    "I work for my dad": "has_father dad",
    "I work for Morgan Stanley": "works_at Morgan Stanley",
    "I work for Wendy's": "works_at Wendy's",
    "I started at Norvik last week": "works_at Norvik",
    "My son started at Kingsmead": "has_son son",
    "My son started at Siemens": "has_son son; works_at Siemens",
    "My son started at Kingsmead as a teacher": "has_son son; works_at Kingsmead; works_as teacher",
    "My son started at Oakfield Primary": "has_son son; studies_at Oakfield Primary",
}
FAVORITES = {
    "My favourite band is playing Glasgow": "",
    "My favourite team is losing again": "",
    "My favourite restaurant is closed": "",
    "My favourite shirt is dirty": "",
    "My favourite hobby is playing chess": "likes playing chess",
    "My favourite show is Breaking Bad": "likes Breaking Bad",
    "My favourite music is classical": "likes classical",
    "my favourite show is rick and morty": "likes rick and morty",
}
WHOLE = {
    "I love stand up comedy": "likes stand up comedy",
    "I drive a beat up honda civic": "owns beat up honda civic",
    "I work at a mom and pop store": "works_at mom and pop store",
    "I take a comedy writing class every week": (
        "studies comedy writing; has_habit taking a comedy writing class"
    ),
    "I work as a director of engineering": "works_as director of engineering",
    "I study history of art": "studies history of art",
    "I like books about space": "likes books about space",
    "I hate people who chew loudly": "dislikes people who chew loudly",
    "I love the smell of rain": "likes smell of rain",
}


@pytest.mark.parametrize(("text", "expected"), (EMPLOYERS | FAVORITES | WHOLE).items())
def test_a_message_states(text, expected):
    [found] = extract(load_parser(), [Utterance(text, None, Author.USER)])
    assert "; ".join(f"{s.predicate} {s.object.name}" for s in found.statements) == expected
