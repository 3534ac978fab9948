"""Finds the typed values in a clause: amounts, times, days, codes and names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from engine.language.change_words import word_set
from engine.language.folding import words


class ValueKind(Enum):
    """Only values of one kind can replace each other."""

    MONEY = auto()
    CLOCK = auto()
    DAY = auto()
    FREQUENCY = auto()
    DURATION = auto()
    CODE = auto()
    NUMBER = auto()
    NAME = auto()


@dataclass(frozen=True, slots=True)
class Value:
    """A value in a form that can be compared, and its characters in the clause."""

    kind: ValueKind
    text: str
    start: int
    end: int
    unit: str = ""
    """For a number, the word after it."""

    @property
    def is_bare(self) -> bool:
        """A number with no unit, which can stand for an amount or a time."""
        return self.kind is ValueKind.NUMBER and not self.unit


_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = (
    {word: str(number) for number, word in enumerate(_SMALL.split())}
    | {word: str(10 * number) for number, word in enumerate(_TENS.split(), 2)}
    | {"once": "1", "twice": "2", "dozen": "12", "hundred": "100", "thousand": "1000"}
)
_WORD_NUMBER = "|".join(sorted(_SPELLED.keys() - {"once", "twice"}, key=len, reverse=True))
_NUMBER = rf"(?:\d+(?:[.,]\d+)*|(?:{_WORD_NUMBER})(?:-(?:{_WORD_NUMBER}))?\b)"
_PERIOD = r"(?:sec(?:ond)?|min(?:ute)?|h(?:ou)?r|day|night|week|month|year|yr)"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)days?|tues?|weds?|thu|thurs|fri)"
_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|march|apr(?:il)?|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DATE = r"\d{1,2}(?:st|nd|rd|th)?"
_PATTERNS = {
    "CODE": r"[\w.+-]{1,64}@[\w.-]+\w|https?://\S+|\+?\d{2,}(?:[ -]\d{3,}){1,4}(?:[ -]\d\d)*"
    r"|v?\d+(?:\.\d+){2,}|[a-z]+[_-]?\d[\w-]*",
    "MONEY": rf"[$€£¥₹] ?{_NUMBER}[km]?"
    rf"|{_NUMBER}k? ?(?:[$€£]|(?:dollar|euro|pound|buck|franc)s?\b|(?:usd|eur|gbp|quid|grand)\b)",
    "CLOCK": r"\d{1,2}(?:[:.]\d\d)? ?[ap]\.?m\b|\d{1,3}:\d\d(?::\d\d)?|noon|midnight"
    rf"|(?:half past|quarter (?:to|past)) {_NUMBER}|{_NUMBER} o['’]clock"
    rf"|(?<=\bat )(?:[12]?\d|{_WORD_NUMBER})(?=[.,!?]?$| (?:on|in|now|instead|every|sharp)\b)",
    "DAY": rf"(?:{_MONTH}|may|mar)\.? {_DATE}\b|{_DATE} (?:of )?(?:{_MONTH}|may|mar)\b|{_MONTH}"
    rf"|(?<=\b(?:in|to) )may|{_WEEKDAY}|\d{{4}}-\d\d-\d\d|\d\d?/\d\d?(?:/\d{{2,4}})?"
    r"|(?<=the )\d\d?(?:st|nd|rd|th)(?! floor)",
    "FREQUENCY": rf"(?:once|twice|{_NUMBER} ?(?:times|x|days|nights)) (?:an?|per|every|each) "
    rf"{_PERIOD}|every (?:other |{_NUMBER} )?(?:{_PERIOD}|morning|evening)s?"
    r"|daily|weekly|fortnightly|biweekly|quarterly",
    "DURATION": rf"{_NUMBER}[ -]?{_PERIOD}s?(?! ago)|(?<=for )an? {_PERIOD}",
    "NUMBER": rf"{_NUMBER}(?:st|nd|rd|th)?(?:%|(?=[ -]?(?P<unit>[a-z]+))[a-z]*)?|twice",
}
_ORDER = ["MONEY", "DAY", "CODE", "FREQUENCY", "CLOCK", "DURATION", "NUMBER"]
_VALUE = re.compile(
    r"(?<![\w.])(?:" + "|".join(f"(?P<{name}>{_PATTERNS[name]})" for name in _ORDER) + r")(?!\w)",
    re.IGNORECASE,
)
_PARTS = re.compile(r"\d+(?:\.\d+)?|[a-z]+")
_NO_MEANING = word_set("st nd rd th of a an per each o clock")
_NAME = re.compile(r"(?<=[\w,:.] )[a-z]?[A-ZÀ-Þ][^\W\d_]+")
_HINTS = frozenset(_SPELLED) | word_set("""
    january february march april may june july august september october november december
    noon midnight daily weekly fortnightly biweekly quarterly every year month week tue wed thu fri
""")


def may_have_value(folded_words: Iterable[str]) -> bool:
    """A quick test, since most texts have no amount or time."""
    return any(
        word in _HINTS or not word.isalpha() or word.endswith(("day", "days"))
        for word in folded_words
    )


def find_values(clause: str) -> list[Value]:
    typed = [
        _value(match)
        for match in (
            _VALUE.finditer(clause) if "@" in clause or may_have_value(words(clause)) else ()
        )
        # "The new one" is no number.
        if match[0].lower() != "one" or match["unit"]
    ]
    return [*typed, *_names(clause, typed)]


def _value(match: re.Match[str]) -> Value:
    kind = next(ValueKind[name] for name in _ORDER if match[name])
    written = re.sub(r"(?<=\d),(?=\d{3})|:00\b", "", match[0].lower())
    written = re.sub(r"(?<=\d)k\b", "000", written)
    parts = [_SPELLED.get(part, part) for part in _PARTS.findall(written)]
    if kind in (ValueKind.MONEY, ValueKind.NUMBER):
        parts = [part for part in parts if part[0].isdigit()]
    elif kind is ValueKind.CLOCK:
        parts = [part for part in parts if part not in ("am", "pm", "a", "p", "m")]
    if kind is not ValueKind.CODE:
        parts = sorted(p if p[0].isdigit() else p[:3] for p in parts if p not in _NO_MEANING)
    unit = "percent" if written.endswith("%") else (match["unit"] or "").lower()
    unit = "" if unit in ("k", "st", "nd", "rd", "th") else unit
    return Value(kind, " ".join(parts), match.start(), match.end(), unit)


def _names(clause: str, typed: Sequence[Value]) -> Iterator[Value]:
    for match in _NAME.finditer(clause):
        if not any(value.start <= match.start() < value.end for value in typed):
            yield Value(ValueKind.NAME, match[0].lower(), match.start(), match.end())
