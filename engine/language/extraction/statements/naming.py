"""Finds the name that authors give themselves."""

import regex

from engine.language.extraction.statements.lexicon import DIETS, is_condition
from engine.language.extraction.statements.splitting import plain
from engine.language.extraction.vocabulary import NON_NAMES, WordType, word_type

_NAME = r"(?P<name>\p{L}{2,30}(?:-\p{L}{2,30})?(?-i:(?: \p{Lu}[\p{Ll}'-]{1,30}){0,2}))"
_OPENING = r"(?:^|[,;:!-] |\b(?:and|but|hi|hello|hey|so|btw) )(?:please |just |you can |you may )*"
_CLOSE = r"(?=\s*$|[,.!;)]| [-–—(]| (?:and|but|by the way|btw|please|from|now|instead|here)\b)"
_DECLARED = regex.compile(
    rf"(?:{_OPENING}|\bthat )(?:my (?:first |full |real )?name(?: is|'s)(?: actually)?|i go by"
    rf"|i'm called|i am called) {_NAME}{_CLOSE}",
    regex.I,
)
_DECLARED_IN_FACT = regex.compile(
    rf"^(?:(?:the )?user(?:'s)? )?(?:name is|name:|is called|is named|goes by"
    rf"|(?:prefers|likes|wants) to be called) {_NAME}{_CLOSE}",
    regex.I,
)
_CALLED = regex.compile(
    rf"{_OPENING}(?:(?:(?:my )?friends|people|everyone) calls? me|call me"
    rf"|i prefer to be called) {_NAME}{_CLOSE}",
    regex.I,
)
_INTRODUCED = regex.compile(
    rf"{_OPENING}(?:i'm|i am|im|(?<=(?:hi|hello|hey),? )(?:this is|it's)) {_NAME}{_CLOSE}", regex.I
)
_SUPPOSED = regex.compile(r"\b(?:if|suppose|imagine|pretend|say|says|said)\b|\"", regex.I)


def own_name(sentence: str, *, is_fact: bool) -> str | None:
    text = plain(sentence)
    patterns = [_DECLARED, _CALLED, _INTRODUCED, *([_DECLARED_IN_FACT] if is_fact else [])]
    for pattern in patterns:
        match = pattern.search(text)
        if not match or _SUPPOSED.search(text, 0, match.end()):
            continue
        name = match["name"]
        key = name.split()[0].casefold()
        if pattern is _INTRODUCED:
            # Only the capital tells "I'm Maya" from "I'm tired".
            is_name = name.istitle() and word_type(key) is not WordType.COMMON
        elif pattern is _CALLED:
            is_name = name.istitle() or word_type(key) in (WordType.PROPER, WordType.UNLISTED)
        else:
            is_name = name.istitle() or word_type(key) is not WordType.COMMON
        is_description = key in DIETS or is_condition(key)
        if is_name and not is_description and key not in NON_NAMES:
            return name.title() if name.islower() else name
    return None
