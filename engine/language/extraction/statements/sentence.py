"""A parsed sentence, with the names in it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from engine.core.limits import MAX_QUOTE_LENGTH
from engine.language.extraction.interface import Mention
from engine.language.extraction.statements.candidates import Candidate
from engine.language.extraction.statements.lexicon import DIETS, FOODS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_MAX_NAME_TOKENS = 12
_STATES = DIETS | {"allergic"}
_AFTER_STATE = ("", ".", ",", "!", "and", "but", "so", "to")


class Name(NamedTuple):
    """A mention and the half-open range of tokens that it covers."""

    start: int
    end: int
    mention: Mention


def _tag(token: "Token") -> str:
    """The tagger takes many rare nouns for verbs, where the parser sees that they are objects."""
    tag, word = token.tag_, token.lower_
    # "My phone's a Pixel."
    if tag == "POS" and token.doc[token.i + 1 : token.i + 2].text in ("a", "an"):
        return "VBZ"
    # "My wife's vegan."
    if tag == "POS" and token.doc[token.i + 1 : token.i + 2].text in _STATES:
        return "POS" if token.doc[token.i + 2 : token.i + 3].text not in _AFTER_STATE else "VBZ"
    is_mistaken = tag in ("VB", "VBP", "FW", "UH") or (tag == "PRP" and not token.is_alpha)
    is_object = is_mistaken and token.dep_ in ("dobj", "pobj", "attr", "compound")
    is_food = tag in ("RB", "VBN") and word in FOODS
    is_noun = word == "retail" or (
        word == "outdoors" and token.doc[token.i - 1 : token.i + 1].text == "the outdoors"
    )
    return "NN" if is_object or is_food or is_noun else tag


class ParsedSentence:
    """The parse of a candidate. `names` are keyed as they are written, without spaces."""

    def __init__(self, candidate: Candidate, doc: "Doc", names: Mapping[str, Mention]) -> None:
        self.candidate = candidate
        self.tokens = list(doc)
        self.words = [token.lower_ for token in self.tokens]
        self._tags = [_tag(token) for token in self.tokens]
        self.names: dict[int, Name] = {}
        """The name that covers each position."""
        for start in range(len(self.tokens)):
            if names and start not in self.names:
                self._find_name(start, names)

    def _find_name(self, start: int, names: Mapping[str, Mention]) -> None:
        written, longest = "", None
        for token in self.tokens[start : start + _MAX_NAME_TOKENS]:
            written += token.text
            is_abbreviated = token.text.endswith(".") and len(token) > 1
            if mention := names.get(written) or names.get(written[:-1] if is_abbreviated else ""):
                longest = Name(start, token.i + 1, mention)
        if longest:
            self.names.update(dict.fromkeys(range(start, longest.end), longest))

    def word(self, position: int) -> str:
        """In lower case, or "" if the position is out of range."""
        return self.words[position] if 0 <= position < len(self.words) else ""

    def tag(self, position: int) -> str:
        """The Penn Treebank tag, or "" if the position is out of range."""
        return self._tags[position] if 0 <= position < len(self._tags) else ""

    def line(self, start: int = 0, end: int | None = None) -> str:
        """Lower-case words, each with a space on either side."""
        return f" {' '.join(self.words[max(start, 0) : end])} "

    def is_hyphen(self, position: int) -> bool:
        """Whether it joins two words, unlike a dash."""
        return (
            self.word(position) == "-"
            and 0 < position < len(self.tokens) - 1
            and not (self.tokens[position].whitespace_ or self.tokens[position - 1].whitespace_)
        )

    def quote(self, start: int, end: int) -> str:
        """The tokens as the author wrote them, cut at a word if they are too long."""
        last = self.tokens[end - 1]
        written = self.candidate.written(self.tokens[start].idx, last.idx + len(last))
        if len(written) > MAX_QUOTE_LENGTH:
            written = written[: MAX_QUOTE_LENGTH + 1].rpartition(" ")[0]
        return written.strip().rstrip(",;:")
