"""Folds case, width and accents, and splits text into the words that recall indexes."""

import re
import unicodedata

import regex

# In other scripts a mark makes another letter, as in Russian й, Japanese が or any Hindi vowel.
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}е])\p{Mn}+")
_INVISIBLE = regex.compile(r"[\u00ad\u0640\u200c-\u200f\u2060\ufeff\p{Variation_Selector}]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'", "ʼ": "'"}
)

_UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
)
_LETTERS = r"[\p{L}\p{N}\p{M}]"
_WORD = regex.compile(
    rf"(?P<run>[{_LETTERS}&&[{_UNSPACED}]]+)|[{_LETTERS}--[{_UNSPACED}]]+|\p{{Emoji_Presentation}}",
    regex.VERSION1,
)
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_CHARACTER = regex.compile(r"\X")
_IDEOGRAPH = regex.compile(r"\p{Han}")
_SYLLABLE = regex.compile(r"\p{Hangul}")


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    plain = _OPTIONAL_MARKS.sub("", _INVISIBLE.sub("", decomposed).translate(_PLAIN_LETTERS))
    return unicodedata.normalize("NFC", plain)


def words(text: str) -> list[str]:
    """The folded words of a text. Punctuation only separates them."""
    folded = fold(text)
    if folded.isascii():
        return _ASCII_WORD.findall(folded)
    found: list[str] = []
    for match in _WORD.finditer(folded):
        found.extend(_character_ngrams(match[0]) if match["run"] else [match[0]])
    return found


def _character_ngrams(run: str) -> list[str]:
    """Character bigrams, which stand in for words in scripts without spaces.

    Unigrams are added for ideographs and for a Korean first syllable, which are often whole words.
    """
    characters: list[str] = _CHARACTER.findall(run)
    singles = [
        character
        for position, character in enumerate(characters)
        if len(characters) == 1
        or _IDEOGRAPH.match(character)
        or (position == 0 and _SYLLABLE.match(character))
    ]
    return singles + [characters[i] + characters[i + 1] for i in range(len(characters) - 1)]
