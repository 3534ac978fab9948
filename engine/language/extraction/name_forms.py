"""What a name's own form tells: the type of its entity, and its other spellings."""

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.vocabulary import PLACES, WordType, word_type

_TYPES = {
    "organization": regex.compile(
        r""".\ (?:inc|ltd|llc|plc|gmbh|corp|corporation|university|college|institute|school|academy
          |foundation|association|society|airlines|airways|hospital|clinic|agency|council)\.?$
        | \b(?:university|institute|bank|ministry|department|association|society|school)\ of\ """,
        regex.X,
    ),
    "person": regex.compile(r"^(?:dr|mr|mrs|ms|mx|prof|professor)\.? [^ ]+(?: [^ ]+)?(?<!'s .*)$"),
    "place": regex.compile(
        r""".\ (?:river|islands?|street|avenue|boulevard|(?:national|state)\ park|mountains|beach
          |valley|canyon|county|ocean|desert|peninsula|airport)$
        | ^(?:lake|mount|mt\.?|isle\ of|gulf\ of)\ [^ ]+$""",
        regex.X,
    ),
    "event": regex.compile(r". (?:festival|conference|marathon|expo|olympics)(?: \d{4})?$"),
}
_ALSO_PEOPLE = frozenset(["chad"])


def named(name: str) -> Mention:
    return Mention(name, guessed_type=_guessed_type(name.casefold()), variants=_variants(name))


def _guessed_type(key: str) -> str | None:
    if key in PLACES and key not in _ALSO_PEOPLE:
        return "place"
    return next((kind for kind, form in _TYPES.items() if form.search(key)), None)


def _variants(name: str) -> tuple[str, ...]:
    """Only ordinary words inflect: "New Years" is "New Year", but Williams is not William."""
    *first, last = words = name.replace("'s ", "s ").split()
    if not first or not all(_is_ordinary(word) for word in words[-2:]):
        return ()
    other_number = last[:-1] if last.endswith("s") else f"{last}s"
    spellings = [
        " ".join(words),
        regex.sub(r"(?<=\w)s (?=\S+$)", "'s ", name),
        f"{name.rpartition(' ')[0]} {other_number}",
    ]
    return tuple(dict.fromkeys(each for each in spellings if each != name))


def _is_ordinary(word: str) -> bool:
    key = word.casefold()
    return word.istitle() and (key == "eve" or word_type(key) is WordType.COMMON)
