"""Reads noun phrases, and lists of them."""

from dataclasses import dataclass, replace

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import other_number, singular
from engine.language.extraction.statements.phrase_bounds import POINTING, phrase_end, skip_opening
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import (
    CALENDAR,
    FUNCTION_WORDS,
    NON_NAMES,
    ROLES,
    word_set,
)

FINITE_TAGS = word_set("VBZ VBP VBD MD")
_NEVER_NAMES = FUNCTION_WORDS | CALENDAR | ROLES | lexicon.LANGUAGES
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
        is_kind |= self.head == "area" and self.terms[0] in ("rural", "urban", "suburban", "remote")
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
    first, determiner, dropped = skip_opening(sentence, start, limit)
    end = phrase_end(sentence, first, limit)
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
    return Phrase(
        first, end, text, singular(words[-1].removesuffix("'s")), determiner, mention, dropped
    )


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
