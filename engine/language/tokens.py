"""Splits text into tokens and sentences for extraction."""

import unicodedata
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

import regex


class TokenKind(Enum):
    """What a token is. Each value names a group in the tokenizer's pattern."""

    WORD = "word"
    CHARACTER = "character"  # of a script whose words have no spaces, or have particles attached
    CLITIC = "clitic"  # the end of "Ana's" or "don't"
    MARK = "mark"  # punctuation, a symbol or a line's end
    EMAIL = "email"
    HANDLE = "handle"
    TAG = "tag"
    URL = "url"


class Token(NamedTuple):
    """A piece of text as written, with a case-folded `key` to compare it by."""

    text: str
    key: str
    kind: TokenKind
    attached: bool  # no space comes before it


Sentence = list[Token]
PREFIXED_KINDS = (TokenKind.HANDLE, TokenKind.TAG, TokenKind.URL)

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = rf"{_LETTER}[[\p{{L}}\p{{N}}\p{{M}}_]--[{_UNSPACED}\p{{Variation_Selector}}]]*+"
_URL_PART = r"""[^\s<>"`()\[\]{}|、。「」]"""
_TOKEN = regex.compile(
    rf"""(?P<space>[^\S\n]*+)(?:
      (?P<url>(?i:https?://|www\.)[\w\[](?:{_URL_PART}|\({_URL_PART}{{0,100}}+\))*+)
    | (?P<email>[A-Za-z0-9][A-Za-z0-9._+\-]{{0,63}}+@[A-Za-z0-9\-]++(?:\.[A-Za-z0-9\-]++)++)
    | (?P<word>{_WORD})
    | (?P<clitic>(?<={_LETTER})'(?i:s|t|m|d|re|ve|ll)(?!{_LETTER}))
    | (?P<handle>(?<!{_LETTER}|[@/])@_*+{_WORD}(?:[.\-@]{_WORD})*+)
    | (?P<tag>(?<!{_LETTER}|[\#&/])\#\w++(?:-\w++)*+)
    | (?P<character>[\p{{L}}\p{{N}}]\p{{M}}*+)
    | (?P<mark>[\S\n])
    | \Z)""",
    regex.VERBOSE | regex.V1,
)
_KINDS = {kind.value: kind for kind in TokenKind}

# Normalizing sorts a run of accents in quadratic time. No writing has more than 30 in a row.
_EXCESS_ACCENTS = regex.compile(r"([\p{M}\uff9e\uff9f]{30})[\p{M}\uff9e\uff9f]+")
# NFKC would spell ™ out as part of the name before it. The last three are invisible.
_PLAIN_MARKS = str.maketrans("’‘ʼ´“”„«»‐‑™℠", '\'\'\'\'"""""--  ', "\u00ad\u200b\ufeff")

SENTENCE_ENDS = frozenset(".!?\n。؟।")
ABBREVIATIONS = frozenset(["dr", "mr", "mrs", "ms", "mx", "prof", "sgt", "st", "mt", "ft", "vs"])


def normalize(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", _EXCESS_ACCENTS.sub(r"\1", text))


def tokenize(text: str) -> list[Token]:
    plain = text if text.isascii() else normalize(text.translate(_PLAIN_MARKS))
    tokens = []
    for match in _TOKEN.finditer(plain):
        if (kind := _KINDS.get(match.lastgroup or "")) is None:
            continue
        space, written = match.group(1, match.lastindex or 0)
        attached = not space
        if kind is TokenKind.URL:
            address = written.rstrip(".,;:!?'*")
            tokens.append(Token(address, normalize(address.casefold()), kind, attached))
            tokens.extend(
                Token(mark, mark, TokenKind.MARK, True) for mark in written[len(address) :]
            )
        else:
            tokens.append(Token(written, normalize(written.casefold()), kind, attached))
    return tokens


def detokenize(tokens: list[Token]) -> str:
    return "".join(token.text if token.attached else f" {token.text}" for token in tokens).strip()


def key_at(sentence: Sentence, position: int) -> str:
    """The token's key, or "" if the position is out of range."""
    return sentence[position].key if 0 <= position < len(sentence) else ""


def sentences(text: str) -> Iterator[Sentence]:
    tokens = tokenize(text)
    start = 0
    for position, token in enumerate(tokens):
        if token.key in SENTENCE_ENDS and _ends_sentence(tokens, position):
            if position > start:
                yield tokens[start : position + 1]
            start = position + 1
    if start < len(tokens):
        yield tokens[start:]


def _ends_sentence(tokens: list[Token], position: int) -> bool:
    if key_at(tokens, position + 1) in SENTENCE_ENDS:
        return tokens[position].key == "\n"
    if tokens[position].key != "." or position in (0, len(tokens) - 1):
        return True
    before, after = tokens[position - 1], tokens[position + 1]
    if before.key in ABBREVIATIONS or (is_initial(before) and before.text != "I"):
        return False
    # "Node.js" and "ASP.NET" continue the sentence; "home.Then" only lacks a space.
    return not (after.attached and after.kind is TokenKind.WORD and not after.text.istitle())


def is_initial(token: Token) -> bool:
    return len(token.text) == 1 and token.text.isupper()
