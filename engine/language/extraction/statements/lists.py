"""Reads lists that mix things and activities."""

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.activities import LINKS, activity_at, is_gerund
from engine.language.extraction.statements.clause import is_adverb
from engine.language.extraction.statements.complements import thing_at, with_setting
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.sentence import ParsedSentence

_JOINER = regex.compile(
    r"(?: too)?(?: ,)? (?:and also|and|or|&|as well as|especially|particularly|mostly|mainly"
    r"|specifically|such as|including)(?= )|(?: ,)? like(?= )"
    r"| ,(?= )"
)
# Words before the thing itself: "all things Disney", "to spend my weekends fishing".
_OPENING = regex.compile(
    r" (?:all things|me some|(?:things|stuff|activities) (?:like|such as)"
    r"|(?:anything|everything) (?:with|to do with|involving|related to)"
    r"|(?:to spend|spending) (?:\w+ ){0,3}(?:time|weekends|evenings|days)(?= \w+ing ))(?= )"
)
_GOVERNING = LINKS | {"new", "different"}


def things_or_activities(sentence: ParsedSentence, position: int, limit: int) -> list[Phrase]:
    """A list such as "jazz, hiking and playing chess" or "to read and cook"."""
    found: list[Phrase] = []
    is_infinitive, sure = False, 1
    while position < limit:
        if opening := _OPENING.match(sentence.line(position, position + 8)):
            position += opening[0].count(" ")
        has_to = sentence.word(position) == "to"
        is_infinitive |= has_to
        position += has_to
        position += has_to and is_adverb(sentence, position)
        is_verb = has_to or (is_infinitive and _may_be_verb(sentence, position))
        if position not in sentence.names and (is_verb or is_gerund(sentence, position)):
            phrase = activity_at(sentence, position, limit, as_infinitive=is_verb)
        else:
            # In "to work at cafes and parks", the parks are not liked in themselves.
            is_governed = found and found[-1].variant and _GOVERNING & {*found[-1].text.split()[1:]}
            phrase = None if is_governed else thing_at(sentence, position, limit)
        if not phrase or (found and phrase.end < limit and sentence.tag(phrase.end) == "VBP"):
            break
        phrase = with_setting(sentence, phrase, limit)
        found.append(phrase)
        is_listed = lexicon.kind_of(phrase.head) or base_form(phrase.head) in lexicon.PASTIMES
        if sentence.word(position - 1 - has_to) != "," or (is_listed and not phrase.determiner):
            sure = len(found)
        position = _next_item(sentence, phrase.end)
        is_closed = (
            sentence.word(phrase.start - 1) in ("and", "or") and sentence.word(phrase.end) == ","
        )
        if position == phrase.end or is_closed:
            break
    # Without an "and", what follows a comma is seldom part of a list.
    return found[:sure]


def _next_item(sentence: ParsedSentence, end: int) -> int:
    joiner = _JOINER.match(sentence.line(end, end + 5))
    return end + (joiner[0].count(" ") if joiner else 0)


def _may_be_verb(sentence: ParsedSentence, position: int) -> bool:
    word = sentence.word(position)
    is_base = base_form(gerund(word)) == word and word not in lexicon.FOODS - {"fish"}
    return is_base and (
        sentence.tag(position) in ("VB", "VBP")
        or sentence.tag(position - 2) == "VB"
        or word in lexicon.PASTIMES
    )
