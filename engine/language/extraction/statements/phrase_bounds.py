"""Where a noun phrase starts and ends. This goes by tags, which are more reliable than heads."""

import regex

from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import singular
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    INTERJECTIONS,
    WordType,
    word_set,
    word_type,
)

POSSESSIVES = word_set("my our his her their your its")
POINTING = word_set("this that these those your its their such which what each every either both")
_DETERMINERS = POSSESSIVES | POINTING | word_set("a an the some any no another all")
_AMOUNTS = word_set(
    """
    lot lots couple pair bunch ton tons kind kinds type types sort sorts plenty bit set mg mcg ml
    unit units dose milligrams iu bowl cup glass slice plate mug
    """
)
_EMPTY_MODIFIERS = word_set(
    """
    new brand old own little few several many much more most other good great nice lovely amazing
    awesome beautiful wonderful cute adorable sweet dear current really very pretty just only also
    absolutely even especially mostly mainly definitely probably actual successful right growing
    large simple shiny used secondhand modified so too quite still now actually like about over
    """
)
_TIMES = CALENDAR | word_set(
    """
    last next daily weekly monthly nowadays everyday twice lately day days week weeks month months
    year years yrs wk ago anymore atm weekends overall btw lol tho haha alot best right full part
    first early
    """
)
_GATHERINGS = word_set("class course workshop lesson group club session app business company kit")
_SEASONS = word_set("spring summer autumn fall winter")
_DOSE = regex.compile(r"[\d.]+(?:mg|mcg|ml|iu)")


def skip_opening(
    sentence: ParsedSentence, position: int, limit: int
) -> tuple[int, str, tuple[str, ...]]:
    """Where the phrase itself starts, with the determiner and the other words before it."""
    determiner, dropped = "", []
    while position < limit and position not in sentence.names:
        word, following = sentence.word(position), sentence.word(position + 1)
        if _is_specification(sentence, position):
            break
        if sentence.is_hyphen(position + 1):
            if sentence.line(position + 2, position + 5) not in (" year - old ", " month - old "):
                break
            position += 4
        elif word in _DETERMINERS and (word, following) != ("such", "a"):
            determiner = word if word not in ("all", "both") else determiner
        elif word in _AMOUNTS and (following == "of" or sentence.tag(position - 1) == "CD"):
            determiner = determiner if determiner in POINTING else ""
            dropped.append(word)
            position += following == "of"
        elif _DOSE.fullmatch(word):
            position += following == "of"
        elif word in ("year", "month") and following == "old":
            position += 1
        elif (word in ("like", "about", "over") and sentence.tag(position + 1) != "CD") or (
            word,
            following,
        ) in (("little", "league"), ("large", "family"), ("new", "york")):
            break
        elif (
            (word, following) in (("way", "too"), ("such", "a"))
            or word in _EMPTY_MODIFIERS
            or sentence.tag(position) == "CD"
        ):
            dropped.append(word)
        elif word != '"':
            break
        position += 1
    return position, determiner, tuple(dropped)


def phrase_end(sentence: ParsedSentence, start: int, limit: int) -> int:
    """The end of the last noun. Only a phrase with no noun ends in an adjective."""
    position, end = start, start
    while position < limit:
        word, tag = sentence.word(position), sentence.tag(position)
        if name := sentence.names.get(position):
            position = end = name.end
        elif _is_specification(sentence, position) or (
            sentence.is_hyphen(position + 1) and word.isalnum()
        ):
            position += 2
        elif word == "n" and start < position < limit - 1:
            position = end = position + 2
        elif sentence.is_hyphen(position - 1) and position > start:
            position += 1
            end = position if tag.startswith("NN") or word in ("law", "fi") else end
        elif _joins_modifiers(sentence, max(position, start + 1), start, limit) or (
            word in ("and", "or", ",")
            and end == start < position
            and _is_attributive(sentence, position + 1)
        ):
            position += 1
        elif word == "it" and sentence.tokens[position].text == "IT":
            position = end = position + 1
        elif (
            word in FUNCTION_WORDS
            or word == "including"
            or _is_purpose(sentence, position)
            or _is_aside(sentence, position, start)
        ):
            break
        elif _is_noun(sentence, position, start, end):
            position = end = position + 1
        elif _is_modifier(sentence, position, has_noun=end > start):
            position += 1
        else:
            break
    return min(end if end > start else position, len(sentence.words))


def _joins_modifiers(sentence: ParsedSentence, position: int, start: int, limit: int) -> bool:
    """True at word two of "stand up comedy", "mom and pop store" and "song writing class"."""
    word, before = sentence.word(position), sentence.tokens[position - 1]
    if position + 1 >= limit or sentence.tag(position + 1)[:2] not in ("NN", "JJ"):
        return False
    if sentence.word(position + 1) in _TIMES or before.lower_ in FUNCTION_WORDS:
        return False
    if word in ("up", "out", "down"):
        is_verb = before.tag_ in ("VB", "VBP", "VBN", "VBD") or sentence.tag(position) == "RP"
        return position == start + 1 and is_verb and not before.lower_.endswith("ing")
    if word == "and":
        is_shared = before.dep_ in ("nmod", "compound") and position + 1 < before.head.i < limit
        return (
            is_shared and sentence.word(start - 1) in ("a", "an") and not _is_whole(before.lower_)
        )
    is_gerund = sentence.tag(position) == "VBG" and before.tag_ == "NN"
    return is_gerund and singular(sentence.word(position + 1)) in _GATHERINGS


def _is_purpose(sentence: ParsedSentence, position: int) -> bool:
    """True at the "selling" of "a business selling candles"."""
    return (
        sentence.word(position) in ("selling", "making", "studying")
        and sentence.tag(position + 1) == "NNS"
        and sentence.tag(position - 1) == "NN"
    )


def _is_whole(noun: str) -> bool:
    """True of what is seldom a mere modifier, as in "a nurse and yoga teacher"."""
    return lexicon.is_occupation(noun) or noun in lexicon.THINGS or noun in lexicon.ANIMALS


def _is_specification(sentence: ParsedSentence, position: int) -> bool:
    """True at the "4" of "4K television", which the parser splits."""
    is_split = sentence.word(position).isdigit() and not sentence.tokens[position].whitespace_
    is_letter = sentence.word(position + 1) in ("k", "g", "d")
    return is_split and is_letter and sentence.tag(position + 2)[:2] in ("NN", "JJ")


def _is_modifier(sentence: ParsedSentence, position: int, *, has_noun: bool) -> bool:
    tag = sentence.tag(position)
    if not has_noun:
        return tag.startswith("JJ") or tag in ("VBN", "VBG")
    is_attached = sentence.tokens[position].dep_ in ("amod", "compound")
    is_verb = sentence.word(position) in (
        "working",
        "living",
        "looking",
        "trying",
        "selling",
        "studying",
    )
    return (tag.startswith("JJ") or tag in ("VBN", "VBG")) and is_attached and not is_verb


def _is_attributive(sentence: ParsedSentence, position: int) -> bool:
    return sentence.tag(position) in ("JJ", "VBG") and sentence.tag(position + 1).startswith("NN")


def _is_aside(sentence: ParsedSentence, position: int, start: int) -> bool:
    word = sentence.word(position)
    if not word[0].isalnum():
        return word != "'s"
    if position == start and (word in _SEASONS or sentence.tag(position + 1).startswith("NN")):
        return word in ("last", "next")
    if word in ("time", "times", "anyway") and position > start:
        return sentence.word(position - 1) not in ("full", "part")
    if word in ("spare", "free") and sentence.word(position + 1) == "time":
        return True
    if word in ("hahaha", "hah", "lmao", "hehe", "hbu", "wbu"):
        return True
    return word in _TIMES or (word in INTERJECTIONS and sentence.tag(position)[:2] not in "NN JJ")


def _is_noun(sentence: ParsedSentence, position: int, start: int, end: int) -> bool:
    """Whether the token can end the phrase from `start`, whose last noun so far ends at `end`."""
    word, tag = sentence.word(position), sentence.tag(position)
    if tag.startswith("NN") or (position > start and sentence.tag(position - 1) == "POS"):
        return True
    if tag in ("POS", "CD"):
        return end == position > start and (word == "'s" or not _counts_next(sentence, position))
    if tag == "VBG" and position > start and word != "piercing":
        # "Rock climbing", but not "a nurse working nights".
        is_verb = sentence.tag(position + 1)[:2] in ("NN", "DT", "PR")
        return sentence.tokens[position].dep_ != "acl" and not is_verb
    noun = singular(word)
    if tag.startswith("JJ"):
        is_last = not sentence.tag(position + 1).startswith(("NN", "JJ"))
        return end == position > start and is_last and noun in lexicon.CARS | lexicon.COLORS
    if (
        noun in RELATIONSHIPS
        or noun in ("tattoo", "piercing")
        or lexicon.kind_of(noun)
        or lexicon.is_condition(noun)
    ):
        return True
    is_rare = word.isalpha() and word_type(word) is not WordType.COMMON
    return is_rare or (position == start and (tag in ("VB", "VBP") or lexicon.is_medication(noun)))


def _counts_next(sentence: ParsedSentence, position: int) -> bool:
    """True of the number in "tennis 3 times a week", unlike in "type 1 diabetes"."""
    if sentence.word(position - 1) in ("type", "stage"):
        return False
    return sentence.tag(position + 1)[:2] in ("NN", "JJ") or not sentence.word(position).isdigit()
