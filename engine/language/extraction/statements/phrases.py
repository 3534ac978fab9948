"""Reads noun phrases. Their extent goes by tags, which are more reliable than attachments."""

from dataclasses import dataclass, replace

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import other_number, singular
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    INTERJECTIONS,
    NON_NAMES,
    ROLES,
    WordType,
    word_set,
    word_type,
)

POSSESSIVES = word_set("my our his her their your its")
POINTING = word_set("this that these those your its their such which what each every either both")
FINITE_TAGS = word_set("VBZ VBP VBD MD")
_DETERMINERS = POSSESSIVES | POINTING | word_set("a an the some any no another all")
_AMOUNTS = word_set(
    """
    lot lots couple pair bunch ton tons kind kinds type types sort sorts plenty bit set mg mcg ml
    unit units dose milligrams iu
    """
)
_EMPTY_MODIFIERS = word_set(
    """
    new brand old own little few several many much more most other good great nice lovely amazing
    awesome beautiful wonderful cute adorable sweet dear current really very pretty just only also
    absolutely even especially mostly mainly definitely probably actual successful right growing
    large simple modified so too quite still now actually like about over
    """
)
_TIMES = CALENDAR | word_set(
    """
    last next daily weekly monthly nowadays everyday twice lately day days week weeks month months
    year years yrs wk ago anymore atm weekends overall btw lol tho haha alot best right full part
    first early
    """
)
_NEVER_NAMES = FUNCTION_WORDS | CALENDAR | ROLES | lexicon.LANGUAGES
_SEASONS = word_set("spring summer autumn fall winter")
_DOSE = regex.compile(r"[\d.]+(?:mg|mcg|ml|iu)")
_MAX_WORDS = 6


@dataclass(frozen=True)
class Phrase:
    """A noun phrase without its determiner. It covers the tokens from `start` up to `end`."""

    start: int
    end: int
    text: str
    head: str
    """The main noun, singular and in lower case."""
    determiner: str = ""
    name: Mention | None = None
    """Set if the whole phrase is a name."""
    dropped: tuple[str, ...] = ()
    """The modifiers and amounts that `text` leaves out."""
    variant: str | None = None
    """Another wording of an activity: "hiking" for "to hike"."""

    @property
    def terms(self) -> tuple[str, ...]:
        text = self.variant if self.variant and self.text.startswith("to ") else self.text
        words = text.lower().replace("'s", "").replace("-", " ").split()
        kept = [word for word in words if word not in FUNCTION_WORDS] or words
        return tuple(dict.fromkeys(map(singular, kept)))

    @property
    def with_article(self) -> str:
        has_article = self.determiner in ("a", "an", "the")
        return f"{self.determiner} {self.text}" if has_article else self.text

    @property
    def has_capital(self) -> bool:
        return not self.text.islower()

    @property
    def is_vague(self) -> bool:
        """Whether it says nothing without its context."""
        is_kind = not self.determiner and self.head == "list" and self.text.endswith(" lists")
        is_numbered = self.terms[0] in ("option", "version", "plan", "idea", "draft", "number")
        is_empty = is_numbered or (self.head in lexicon.VAGUE and not (self.name or is_kind))
        return is_empty or self.determiner in POINTING

    def reworded(self, text: str) -> "Phrase":
        return replace(self, text=text, name=None)

    def mention(self, kind: str | None) -> Mention:
        if self.name:
            return replace(self.name, guessed_type=self.name.guessed_type or kind)
        before, space, last = self.text.rpartition(" ")
        # "Cats" must not become the entity of the user's own cat.
        other = None if lexicon.relationship(self.head) else other_number(last)
        variant = self.variant or (other and before + space + other)
        return Mention(
            self.text,
            guessed_type=kind or ("activity" if self.variant else lexicon.kind_of(self.head)),
            variants=(variant,) if variant else (),
            is_name=False,
        )


def word_phrase(text: str, position: int) -> Phrase:
    """A phrase for what the token at a position implies."""
    return Phrase(position, position + 1, text, text.rpartition(" ")[2])


def phrases_at(sentence: ParsedSentence, start: int, limit: int) -> list[Phrase]:
    """The phrase at a position, and those that are listed with it."""
    found: list[Phrase] = []
    sure = 1
    while phrase := phrase_at(sentence, start, limit):
        if found and sentence.tag(phrase.end) in FINITE_TAGS:
            break
        if found and sentence.word(start - 1) != ",":
            sure = len(found) + 1
        if found and not phrase.determiner:
            phrase = replace(phrase, determiner=found[-1].determiner)
        found.append(phrase)
        start = phrase.end + (sentence.word(phrase.end) == ",")
        start += sentence.word(start) in ("and", "or", "&", "nor")
        start += 3 * (sentence.line(start, start + 3) == " as well as ")
        if start == phrase.end or (sure > 1 and sentence.word(phrase.end) == ","):
            break
    # Without an "and", what follows a comma is seldom part of a list.
    return found[:sure]


def phrase_at(sentence: ParsedSentence, start: int, limit: int) -> Phrase | None:
    limit = min(limit, len(sentence.words))
    first, determiner, dropped = _skip_opening(sentence, start, limit)
    end = _phrase_end(sentence, first, limit)
    if end == first and dropped and sentence.tag(first - 1).startswith("NN"):
        first -= 1
    if not 0 < end - first <= 2 * _MAX_WORDS:
        return None
    # In 'the "Summer" captions', the name is not the thing.
    if sentence.word(end) == '"' and sentence.tag(end + 1).startswith("NN") and end + 1 < limit:
        return None
    name = sentence.names.get(first)
    if name and (name.start, name.end) == (first, end):
        if name.mention.type in ("tag", "url"):
            return None
        head = singular(sentence.word(end - 1))
        return Phrase(first, end, name.mention.name, head, determiner, name.mention, dropped)
    text = text_of(sentence, first, end)
    if len(text.split()) > _MAX_WORDS or not 1 < len(text) <= 60:
        return None
    words = [word for word in text.lower().split() if word[0].isalpha() and len(word) > 1]
    if not words:
        return None
    mention = Mention(text) if _is_capitalized(sentence, first, end) else None
    return Phrase(first, end, text, singular(words[-1]), determiner, mention, dropped)


def text_of(sentence: ParsedSentence, start: int, end: int) -> str:
    """The tokens' text. Only capitals inside a sentence are kept."""
    return "".join(
        (token.text if token.i in sentence.names or _keeps_case(token.text, token.i) else word)
        + (" " if token.whitespace_ else "")
        for token, word in zip(sentence.tokens[start:end], sentence.words[start:end], strict=True)
    ).strip()


def _keeps_case(text: str, position: int) -> bool:
    if text == "IT":
        return True
    is_shouted = text.isupper() and len(text) > 4
    return position > 0 and not is_shouted and text.lower() not in _NEVER_NAMES


def _is_capitalized(sentence: ParsedSentence, start: int, end: int) -> bool:
    return all(
        not token.text.islower()
        and _keeps_case(token.text, token.i)
        and token.text != "'s"
        and (token.lower_ not in NON_NAMES or sentence.word(start - 1) in ("a", "an", "my", "the"))
        for token in sentence.tokens[start:end]
    )


def _skip_opening(
    sentence: ParsedSentence, position: int, limit: int
) -> tuple[int, str, tuple[str, ...]]:
    determiner, dropped = "", []
    while position < limit and position not in sentence.names:
        word, following = sentence.word(position), sentence.word(position + 1)
        if sentence.is_hyphen(position + 1):
            if sentence.line(position + 2, position + 5) not in (" year - old ", " month - old "):
                break
            position += 4
        elif word in _DETERMINERS:
            determiner = word if word not in ("all", "both") else determiner
        elif word in _AMOUNTS and (following == "of" or sentence.tag(position - 1) == "CD"):
            determiner = determiner if determiner in POINTING else ""
            dropped.append(word)
            position += following == "of"
        elif _DOSE.fullmatch(word):
            position += following == "of"
        elif word in ("year", "month") and following == "old":
            position += 1
        elif word in ("like", "about", "over") and sentence.tag(position + 1) != "CD":
            break
        elif word in _EMPTY_MODIFIERS or sentence.tag(position) == "CD":
            dropped.append(word)
        elif word != '"':
            break
        position += 1
    return position, determiner, tuple(dropped)


def _phrase_end(sentence: ParsedSentence, start: int, limit: int) -> int:
    """The end of the last noun. Only a phrase with no noun ends in an adjective."""
    position, end = start, start
    while position < limit:
        word, tag = sentence.word(position), sentence.tag(position)
        if name := sentence.names.get(position):
            position = end = name.end
        elif sentence.is_hyphen(position + 1) and word.isalnum():
            position += 2
        elif sentence.is_hyphen(position - 1) and position > start:
            position += 1
            end = position if tag.startswith("NN") or word in ("law", "fi") else end
        elif (
            word in ("and", "or", ",")
            and end == start < position
            and _is_attributive(sentence, position + 1)
        ):
            position += 1
        elif word == "it" and sentence.tokens[position].text == "IT":
            position = end = position + 1
        elif word in FUNCTION_WORDS or _is_aside(sentence, position, start):
            break
        elif _is_noun(sentence, position, start, end):
            position = end = position + 1
        elif _is_modifier(sentence, position, has_noun=end > start):
            position += 1
        else:
            break
    return min(end if end > start else position, len(sentence.words))


def _is_modifier(sentence: ParsedSentence, position: int, *, has_noun: bool) -> bool:
    tag = sentence.tag(position)
    if not has_noun:
        return tag.startswith("JJ") or tag in ("VBN", "VBG")
    is_attached = sentence.tokens[position].dep_ in ("amod", "compound")
    is_verb = sentence.word(position) in ("working", "living", "looking", "trying")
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
    return word in _TIMES or (word in INTERJECTIONS and sentence.tag(position)[:2] not in "NN JJ")


def _is_noun(sentence: ParsedSentence, position: int, start: int, end: int) -> bool:
    """Whether the token can end the phrase from `start`, whose last noun so far ends at `end`."""
    word, tag = sentence.word(position), sentence.tag(position)
    if tag.startswith("NN") or (position > start and sentence.tag(position - 1) == "POS"):
        return True
    if tag in ("POS", "CD"):
        return end == position > start and (word == "'s" or not _counts_next(sentence, position))
    if tag == "VBG" and position > start:
        # "Rock climbing", but not "a nurse working nights".
        is_verb = sentence.tag(position + 1)[:2] in ("NN", "DT", "PR")
        return sentence.tokens[position].dep_ != "acl" and not is_verb
    noun = singular(word)
    if tag.startswith("JJ"):
        return end == position > start and noun in lexicon.CARS
    if noun in RELATIONSHIPS or lexicon.kind_of(noun) or lexicon.is_condition(noun):
        return True
    is_rare = word.isalpha() and word_type(word) is not WordType.COMMON
    return is_rare or (position == start and (tag in ("VB", "VBP") or lexicon.is_medication(noun)))


def _counts_next(sentence: ParsedSentence, position: int) -> bool:
    """True of the number in "tennis 3 times a week", unlike in "type 1 diabetes"."""
    if sentence.word(position - 1) in ("type", "stage"):
        return False
    return sentence.tag(position + 1)[:2] in ("NN", "JJ") or not sentence.word(position).isdigit()
