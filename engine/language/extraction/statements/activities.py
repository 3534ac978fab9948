"""Reads what people like or do: things, and verbs with their objects."""

from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import is_adverb
from engine.language.extraction.statements.inflection import base_form, gerund, singular
from engine.language.extraction.statements.phrases import POSSESSIVES, Phrase, phrase_at
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

# With no more to go on, "I like to keep it simple" names no activity.
_EMPTY_VERBS = word_set(
    "be have get think know say ask hear keep add start give admit put let feel seem call"
    " enjoy like love believe imagine consider include"
)
_LINKS = word_set("to for on with at in about around")
_PARTICLES = regex.compile(r"(?:work|eat|hang) out|stay (?:up|home|in)|\w+ (?:outside|outdoors)")
_NEED_AN_OBJECT = word_set(
    "do go make use try see look watch play listen spend wear visit stay"
    " eat drink grow hang take find build raise practice practise"
    " fix repair restore design sell foster buy breed ride"
)
KINDS = word_set(
    "color colour band show movie film book game song singer series group author"
    " artist food drink sport season team animal"
)


def things_or_activities(sentence: ParsedSentence, position: int, limit: int) -> list[Phrase]:
    """A list such as "jazz, hiking and playing chess" or "to read and cook"."""
    found: list[Phrase] = []
    is_infinitive, sure = False, 1
    while position < limit:
        has_to = sentence.word(position) == "to"
        is_infinitive |= has_to
        position += has_to
        position += has_to and is_adverb(sentence, position)
        is_verb = has_to or (is_infinitive and _may_be_verb(sentence, position))
        if position not in sentence.names and (is_verb or _is_gerund(sentence, position)):
            phrase = activity_at(sentence, position, limit, as_infinitive=is_verb)
        else:
            phrase = _thing_at(sentence, position, limit)
        if not phrase or (found and phrase.end < limit and sentence.tag(phrase.end) == "VBP"):
            break
        phrase = with_setting(sentence, phrase, limit)
        found.append(phrase)
        if sentence.word(position - 1 - has_to) != ",":
            sure = len(found)
        position = _next_item(sentence, phrase.end)
        if position == phrase.end or (len(found) == sure > 1 and sentence.word(phrase.end) == ","):
            break
    # Without an "and", what follows a comma is seldom part of a list.
    return found[:sure]


def with_setting(sentence: ParsedSentence, phrase: Phrase, limit: int) -> Phrase:
    """Liking "tea with milk" or "walks on the beach" says nothing of all tea or all walks."""
    link = sentence.word(phrase.end)
    if phrase.name or phrase.is_vague or link not in ("with", "without", "in", "on"):
        return phrase
    setting = phrase_at(sentence, phrase.end + 1, limit)
    if (
        not setting
        or setting.is_vague
        or _is_time(setting)
        or setting.head in ("general", "particular")
    ):
        return phrase
    if setting.determiner in POSSESSIVES and phrase.variant:
        return phrase
    if setting.end < limit and sentence.word(setting.end) not in (",", "and", "too"):
        return phrase
    text = f"{phrase.text} {link} {setting.with_article}"
    return replace(
        phrase,
        end=setting.end,
        text=text,
        variant=phrase.variant and f"{phrase.variant} {link} {setting.with_article}",
    )


def _next_item(sentence: ParsedSentence, end: int) -> int:
    joiner = _JOINER.match(sentence.line(end, end + 5))
    return end + (joiner[0].count(" ") if joiner else 0)


_JOINER = regex.compile(
    r"(?: too)?(?: ,)? (?:and also|and|or|&|as well as|especially|particularly|mostly|mainly)(?= )"
    r"| ,(?= )"
)


def _may_be_verb(sentence: ParsedSentence, position: int) -> bool:
    word = sentence.word(position)
    is_base = base_form(gerund(word)) == word and word not in lexicon.FOODS - {"fish"}
    return is_base and (
        sentence.tag(position) in ("VB", "VBP")
        or sentence.tag(position - 2) == "VB"
        or word in lexicon.PASTIMES
    )


def _is_gerund(sentence: ParsedSentence, position: int) -> bool:
    word = sentence.word(position)
    is_verb = sentence.tag(position) == "VBG" or base_form(word) in lexicon.PASTIMES
    return is_verb and word.endswith("ing") and base_form(word) != word


def _thing_at(sentence: ParsedSentence, position: int, limit: int) -> Phrase | None:
    # "The colour blue", "the band Nirvana".
    has_kind = sentence.word(position) == "the" and singular(sentence.word(position + 1)) in KINDS
    if has_kind and (named := phrase_at(sentence, position + 2, limit)):
        return named
    phrase = phrase_at(sentence, position, limit)
    if not phrase or phrase.end >= limit:
        return phrase
    if sentence.tag(phrase.end) in ("VBZ", "VBD", "MD"):
        return None
    if sentence.word(phrase.end) != "of":
        return phrase
    # "Game of thrones" is one thing, and "the sound of that" is none.
    rest = phrase_at(sentence, phrase.end + 1, limit)
    if phrase.determiner or not rest or rest.determiner:
        return None
    return replace(phrase, end=rest.end, text=f"{phrase.text} of {rest.text}", name=None)


def activity_at(
    sentence: ParsedSentence, position: int, limit: int, *, as_infinitive: bool = False
) -> Phrase | None:
    """A verb with what completes it: "playing chess", "to walk on the beach"."""
    word, following = sentence.word(position), sentence.word(position + 1)
    verb = base_form(word)
    if (
        verb == "be"
        and sentence.tag(position + 1) == "VBN"
        and sentence.word(position + 2) in ("by", "in", "via")
    ):
        # "To be contacted by email."
        means = phrase_at(sentence, position + 3, limit)
        text = f"to{sentence.line(position, position + 3)}{means.text}" if means else ""
        return means and Phrase(position, means.end, text, following)
    if not word.isalpha() or verb in _EMPTY_VERBS:
        return None
    if verb in ("go", "do") and _is_gerund(sentence, position + 1):
        return activity_at(sentence, position + 1, limit)
    end = position + 1 + bool(_PARTICLES.fullmatch(f"{verb} {following}"))
    is_linked = sentence.word(end) in _LINKS and not _is_purpose(sentence, end)
    target = None if _is_gerund(sentence, end) else phrase_at(sentence, end + is_linked, limit)
    if target and sentence.word(target.end) == "of" and not target.determiner:
        target = _thing_at(sentence, target.start, limit)
    if (
        target
        and not sentence.tag(target.end - 1).startswith(("NN", "VBG", "CD"))
        and target.determiner
    ):
        return None
    # "I hate seeing films get ruined."
    if (
        target
        and verb in ("see", "watch")
        and target.end < limit
        and sentence.tag(target.end) in ("VB", "VBP", "VBG")
    ):
        return None
    if target and is_linked and verb in lexicon.PASTIMES and target.determiner in POSSESSIVES:
        target = None
    is_schedule = target and is_linked and target.head in ("morning", "evening", "night")
    if (
        target
        and not is_schedule
        and (target.is_vague or sentence.word(target.end) == "of" or _is_time(target))
    ):
        if not (is_linked or _is_time(target)):
            return None
        target = None
    words = [following] if end > position + 1 else []
    if target:
        is_plain = verb in ("do", "go", "practice", "practise") and not is_linked
        if is_plain and (target.head in lexicon.ACTIVITIES or target.head.endswith("ing")):
            return replace(target, determiner="")
        words += [sentence.word(end) if is_linked else "", target.with_article]
        end = target.end
    elif not words and (
        verb in _NEED_AN_OBJECT
        or _is_cut_short(sentence, verb, end, limit)
        or _has_other_object(sentence, end, limit)
    ):
        return None
    doing = " ".join(
        filter(None, [word if word.endswith("ing") and word != verb else gerund(verb), *words])
    )
    to_do = " ".join(filter(None, ["to", verb, *words]))
    text, variant = (to_do, doing) if as_infinitive else (doing, to_do)
    return Phrase(position, end, text, gerund(verb), variant=variant)


def _is_cut_short(sentence: ParsedSentence, verb: str, position: int, limit: int) -> bool:
    """True of "learn" in "to learn from my mistakes"."""
    is_whole = verb in lexicon.PASTIMES or verb in (
        "drive",
        "walk",
        "shop",
        "sleep",
        "clean",
        "teach",
    )
    return not is_whole and position < limit and sentence.tag(position) in ("IN", "RP")


def _is_purpose(sentence: ParsedSentence, position: int) -> bool:
    """True of the "to" in "I run to clear my head"."""
    is_listened_to = base_form(sentence.word(position - 1)) == "listen"
    return sentence.tag(position) == "TO" and not is_listened_to


def _is_time(phrase: Phrase) -> bool:
    return phrase.head in _TIMES or phrase.determiner in ("every", "each")


_TIMES = word_set(
    "morning evening night afternoon weekend hour minute time fun while lot day mile km ton bed"
)


def _has_other_object(sentence: ParsedSentence, position: int, limit: int) -> bool:
    word = sentence.word(position)
    is_adverbial = word in ("every", "each", "all", "a")
    is_object = sentence.tag(position) in ("PRP", "DT", "WP", "WRB") or word in ("that", "if")
    return position < limit and is_object and not is_adverbial
