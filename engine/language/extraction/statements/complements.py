"""Adds to a noun the words without which it would mean something else."""

from dataclasses import replace

from engine.language.extraction.statements.inflection import singular
from engine.language.extraction.statements.lexicon import ACTIVITIES
from engine.language.extraction.statements.phrase_bounds import POINTING, POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, phrase_at, text_of
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

KINDS = word_set(
    "color colour band show movie film book game song singer series group author"
    " artist food drink sport season team animal"
)
_TIMES = word_set(
    "morning evening night afternoon weekend hour minute time fun while lot day mile km ton bed"
)
_SETTINGS = word_set("with without in on about from by")
_SENSATIONS = word_set("smell taste texture scent")
_MAX_RELATIVE_WORDS = 7


def with_setting(sentence: ParsedSentence, phrase: Phrase, limit: int) -> Phrase:
    """Liking "tea with milk" or "walks on the beach" says nothing of all tea or all walks."""
    link = sentence.word(phrase.end)
    if phrase.name or phrase.is_vague or link not in _SETTINGS:
        return phrase
    setting = phrase_at(sentence, phrase.end + 1, limit)
    if not setting or setting.is_vague or is_time(setting) or setting.head == "general":
        return phrase
    is_last = setting.end >= limit or sentence.word(setting.end) in (",", "and", "too")
    if not is_last or (phrase.variant and setting.determiner in POSSESSIVES):
        return phrase
    added = f" {link} {setting.with_article}"
    variant = phrase.variant and phrase.variant + added
    return replace(phrase, end=setting.end, text=phrase.text + added, variant=variant)


def thing_at(sentence: ParsedSentence, position: int, limit: int) -> Phrase | None:
    # "The colour blue", "the band Nirvana".
    has_kind = sentence.word(position) == "the" and singular(sentence.word(position + 1)) in KINDS
    is_linked = sentence.word(position + 2) == "of" and sentence.word(position + 3) in ACTIVITIES
    if has_kind and (named := phrase_at(sentence, position + 2 + is_linked, limit)):
        return named
    # "Anything sweet".
    quality = sentence.word(position + 1)
    if sentence.word(position) in ("anything", "everything") and position + 2 == limit:
        is_quality = sentence.tag(position + 1) in ("JJ", "NN") and quality != "else"
        return Phrase(position, limit, f"anything {quality}", quality) if is_quality else None
    phrase = phrase_at(sentence, position, limit)
    if phrase and not (phrase.name or phrase.determiner) and _is_restricted(sentence, phrase):
        return _with_relative(sentence, phrase)
    if not phrase or phrase.end >= limit:
        return phrase
    if sentence.tag(phrase.end) in ("VBZ", "VBD", "MD"):
        return None
    if sentence.tag(phrase.end) == "RP" and not phrase.name:
        return replace(
            phrase, end=phrase.end + 1, text=f"{phrase.text} {sentence.word(phrase.end)}"
        )
    if sentence.word(phrase.end) != "of":
        return phrase
    # "Game of thrones" is one thing, and "the sound of that" is none.
    rest = phrase_at(sentence, phrase.end + 1, limit)
    if not rest or rest.determiner:
        return None
    if phrase.text in _SENSATIONS and not rest.is_vague:
        return replace(rest, start=phrase.start, text=f"{phrase.text} of {rest.text}", name=None)
    if phrase.determiner:
        return None
    return replace(phrase, end=rest.end, text=f"{phrase.text} of {rest.text}", name=None)


def is_time(phrase: Phrase) -> bool:
    return phrase.head in _TIMES or phrase.determiner in ("every", "each")


def with_of(sentence: ParsedSentence, phrase: Phrase) -> Phrase:
    """Reads "director of engineering" and "history of art", but not "director of a school"."""
    is_linked = sentence.word(phrase.end) == "of" and not phrase.name
    rest = phrase_at(sentence, phrase.end + 1, len(sentence.words)) if is_linked else None
    if not rest or rest.determiner or rest.dropped or is_time(rest):
        return phrase
    if rest.name and not phrase.has_capital:
        return phrase
    return replace(phrase, end=rest.end, text=f"{phrase.text} of {rest.text}")


def _is_restricted(sentence: ParsedSentence, phrase: Phrase) -> bool:
    link, is_verb = (
        sentence.word(phrase.end),
        sentence.tag(phrase.end + 1)[:2] in ("VB", "MD", "RB"),
    )
    # In "I love cars that is all I buy", a new sentence starts.
    is_verb &= sentence.tag(phrase.end - 1) != "NNS" or sentence.tag(phrase.end + 1) != "VBZ"
    return link == "who" or (
        link == "that"
        and is_verb
        and sentence.tag(phrase.end - 1)[:2] == "NN"
        and sentence.tokens[phrase.end].head.dep_ == "relcl"
    )


def _with_relative(sentence: ParsedSentence, phrase: Phrase) -> Phrase | None:
    """To hate "people who chew loudly" is not to hate people. A long clause gives nothing."""
    end = phrase.end + 1
    while (
        sentence.word(end)[:1].isalnum()
        or sentence.word(end) in ("'s", "'re")
        or sentence.is_hyphen(end)
    ):
        if sentence.word(end) in ("but", "because", "so", "lol", "though", "and"):
            break
        end += 1
    words = sentence.words[phrase.end + 1 : end]
    if not 1 < len(words) <= _MAX_RELATIVE_WORDS or not POINTING.isdisjoint(words):
        return None
    return replace(phrase, end=end, text=f"{phrase.text} {text_of(sentence, phrase.end, end)}")
