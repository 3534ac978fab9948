"""Reads what authors say of themselves in passing: "as a nurse", "my peanut allergy"."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.activities import KINDS
from engine.language.extraction.statements.assertion import is_supposed
from engine.language.extraction.statements.attributes import FAVORITE
from engine.language.extraction.statements.facts import NAMED, Holds
from engine.language.extraction.statements.phrases import Phrase, phrase_at, word_phrase
from engine.language.extraction.statements.readers.work import is_job_title
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

_FORMER = regex.compile(
    r" (?:was|were|had|used to|miss|sold|sell|selling|lost|stolen|broke|died|gone|rid|old|former"
    r"|previous|first|next|dream|future|own|replac\w+|gave|returned|traded|outgr\w+|cured"
    r"|quit|left|leav\w+) "
)
_EVERYONE_HAS = word_set(
    "phone computer laptop desk house apartment flat bag shoe tv fridge oven couch sofa wallet"
    " collection machine tank coat jacket boot ring watch speaker monitor keyboard tablet"
)


def in_passing(sentence: ParsedSentence) -> Iterator[tuple[Holds, str]]:
    """Each fact with its quote."""
    for position, word in enumerate(sentence.words):
        opens = word in ("as", "being") and sentence.word(position - 1) in (
            "",
            ",",
            "but",
            "and",
            "so",
        )
        if not (opens or word in ("my", "our")) or is_supposed(sentence, position):
            continue
        phrase = phrase_at(sentence, position + opens, len(sentence.words))
        if not phrase or _FORMER.search(sentence.line()):
            continue
        if fact := _role(sentence, phrase) if opens else _possession(sentence, phrase):
            yield fact, sentence.quote(position, max(phrase.end, fact.phrase.end))


def _role(sentence: ParsedSentence, phrase: Phrase) -> Holds | None:
    rest = sentence.line(phrase.end)
    # "As a lawyer, you should ..." casts the assistant in that role.
    if not regex.match(r"(?: (?!you )[^,]+?)? (?:, )?(?:\w+ ){0,5}?(?<!you \w* ?)(?:i|my) ", rest):
        return None
    if phrase.text in lexicon.DIETS:
        return Holds("follows_diet", phrase, "diet")
    if is_job_title(phrase) and phrase.determiner in ("a", "an"):
        return Holds("works_as", phrase.reworded(phrase.text.lower()), "occupation")
    return None


def _favorite(sentence: ParsedSentence, phrase: Phrase) -> Holds | None:
    """Reads "my favourite show, The Wire"."""
    kind = phrase.start + 1 + (sentence.word(phrase.start + 1) == "tv")
    start = kind + 1 + (sentence.word(kind + 1) == ",")
    liked = phrase_at(sentence, start, len(sentence.words))
    if (
        sentence.word(kind) not in KINDS
        or not liked
        or liked.is_vague
        or liked.determiner not in ("", "the")
    ):
        return None
    is_whole = liked.name or sentence.word(liked.end) in ("", ".", ",", "!")
    return Holds("likes", liked) if is_whole and sentence.word(start) != "is" else None


def _possession(sentence: ParsedSentence, phrase: Phrase) -> Holds | None:
    if phrase.terms[0] in FAVORITE:
        return _favorite(sentence, phrase)
    if "'s" in phrase.text:
        return None
    if phrase.text == "job" and sentence.word(phrase.end) == "at":
        place = phrase_at(sentence, phrase.end + 1, len(sentence.words))
        return (
            Holds("works_at", place, "organization", (NAMED,))
            if place and not place.is_vague and place.head != "home"
            else None
        )
    if (
        phrase.head == "allergy"
        and len(phrase.terms) == 2
        and phrase.terms[0] in lexicon.FOODS - {"food"}
    ):
        return Holds("allergic_to", word_phrase(phrase.text.split()[0], phrase.start))
    if lexicon.is_condition(phrase.head) and phrase.head not in (
        "cholesterol",
        "injury",
        "anxiety",
    ):
        return Holds("has_condition", phrase, "condition")
    is_notable = phrase.has_capital or "new" in phrase.dropped or phrase.head not in _EVERYONE_HAS
    is_model = phrase.name and not lexicon.THINGS.isdisjoint(phrase.terms)
    if is_notable and (phrase.head in lexicon.THINGS or is_model):
        return Holds("owns", phrase, "thing")
    return None
