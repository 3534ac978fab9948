"""Reads what people like or do: things, and verbs with their objects."""

from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import is_adverb
from engine.language.extraction.statements.complements import is_time, thing_at, with_setting
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.language.extraction.statements.phrase_bounds import POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, phrase_at
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

# With no more to go on, "I like to keep it simple" names no activity.
_EMPTY_VERBS = word_set(
    "be have get think know say ask hear keep add start give admit put let feel seem call"
    " try enjoy like love believe imagine consider include"
)
_LINKS = word_set("to for on with at in about around")
_GOVERNING = _LINKS | {"new", "different"}
_PARTICLES = regex.compile(r"(?:work|eat|hang) out|stay (?:up|home|in)|\w+ (?:outside|outdoors)")
_MAKING = word_set("build make fix create collect grow")
_IDIOMS = regex.compile(r"(?:make (?:sure|certain|sense|do)|take (?:part|place|advantage)) ")
_NEED_AN_OBJECT = word_set(
    "do go make use see look watch play listen spend wear visit stay"
    " eat drink grow hang take find build raise practice practise"
    " fix repair restore design sell foster buy breed ride attend"
)
_JOINER = regex.compile(
    r"(?: too)?(?: ,)? (?:and also|and|or|&|as well as|especially|particularly|mostly|mainly"
    r"|specifically|such as|including)(?= )| , like(?= )"
    r"| ,(?= )"
)
# Words before the thing itself: "all things Disney", "to spend my weekends fishing".
_OPENING = regex.compile(
    r" (?:all things|me some|(?:things|stuff|activities) (?:like|such as)"
    r"|(?:anything|everything) (?:with|to do with|involving|related to)"
    r"|(?:to spend|spending) (?:\w+ ){0,3}(?:time|weekends|evenings|days)(?= \w+ing ))(?= )"
)
_STATES = regex.compile(
    r"(?:be (?:outdoors|outside|alone|active|creative|(?:in|on|by|near) the (?:water|sea|ocean|sun)"
    r"|in nature)|(?:keep|stay) (?:fit|active|busy|healthy|in shape)"
    r"|spend time (?:outdoors|outside|alone|in nature|with (?:my )?(?:family|friends|kids))"
    r"|get (?:my )?(?:nails|hair) done)(?= )"
)
_WHOLE = lexicon.PASTIMES | word_set("drive walk shop sleep clean teach")


def things_or_activities(sentence: ParsedSentence, position: int, limit: int) -> list[Phrase]:
    """A list such as "jazz, hiking and playing chess" or "to read and cook"."""
    found: list[Phrase] = []
    is_infinitive, sure = False, 1
    while position < limit:
        if opening := _OPENING.match(sentence.line(position, position + 8)):
            position += opening[0].count(" ")
        has_to = sentence.word(position) == "to"
        is_infinitive |= has_to
        position += has_to
        position += has_to and is_adverb(sentence, position)
        is_verb = has_to or (is_infinitive and _may_be_verb(sentence, position))
        if position not in sentence.names and (is_verb or _is_gerund(sentence, position)):
            phrase = activity_at(sentence, position, limit, as_infinitive=is_verb)
        else:
            # In "to work at cafes and parks", the parks are not liked in themselves.
            is_governed = found and found[-1].variant and _GOVERNING & {*found[-1].text.split()[1:]}
            phrase = None if is_governed else thing_at(sentence, position, limit)
        if not phrase or (found and phrase.end < limit and sentence.tag(phrase.end) == "VBP"):
            break
        phrase = with_setting(sentence, phrase, limit)
        found.append(phrase)
        is_listed = lexicon.kind_of(phrase.head) or base_form(phrase.head) in lexicon.PASTIMES
        if sentence.word(position - 1 - has_to) != "," or (is_listed and not phrase.determiner):
            sure = len(found)
        position = _next_item(sentence, phrase.end)
        is_closed = (
            sentence.word(phrase.start - 1) in ("and", "or") and sentence.word(phrase.end) == ","
        )
        if position == phrase.end or is_closed:
            break
    # Without an "and", what follows a comma is seldom part of a list.
    return found[:sure]


def _next_item(sentence: ParsedSentence, end: int) -> int:
    joiner = _JOINER.match(sentence.line(end, end + 5))
    return end + (joiner[0].count(" ") if joiner else 0)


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
    if word == "being":
        return True
    is_verb = sentence.tag(position) == "VBG" or base_form(word) in lexicon.PASTIMES
    return is_verb and word.endswith("ing") and base_form(word) != word


def activity_at(
    sentence: ParsedSentence, position: int, limit: int, *, as_infinitive: bool = False
) -> Phrase | None:
    """A verb with what completes it: "playing chess", "to walk on the beach"."""
    word, following = sentence.word(position), sentence.word(position + 1)
    verb = base_form(word)
    if state := _STATES.match(f"{verb}{sentence.line(position + 1, limit)}"):
        rest = state[0].removeprefix(verb)
        doing = "being" if verb == "be" else gerund(verb)
        end, text = position + 1 + rest.count(" "), doing + rest.replace(" my ", " ")
        return Phrase(position, end, text, doing, variant=f"to {state[0]}")
    if verb == "be":
        return _passive_at(sentence, position, limit)
    is_trying = verb == "try" and following in ("new", "different")
    is_idiom = _IDIOMS.match(f"{verb}{sentence.line(position + 1, position + 3)}")
    if not word.isalpha() or is_idiom or (verb in _EMPTY_VERBS and not is_trying):
        return None
    if verb in ("go", "do") and _is_gerund(sentence, position + 1):
        return activity_at(sentence, position + 1, limit)
    words = [following] if _PARTICLES.fullmatch(f"{verb} {following}") else []
    end = position + 1 + len(words)
    link = (
        sentence.word(end)
        if sentence.word(end) in _LINKS and not _is_purpose(sentence, end)
        else ""
    )
    target = None if _is_gerund(sentence, end) else phrase_at(sentence, end + bool(link), limit)
    if target and sentence.word(target.end) == "of" and not target.determiner:
        target = thing_at(sentence, target.start, limit)
    if target and target.head == "thing" and (verb in _MAKING or is_trying):
        words, end = ["new things" if is_trying else "things"], target.end
    elif target and not _is_circumstance(sentence, verb, link, target):
        if not _is_whole_object(sentence, verb, target, limit):
            return None
        is_hobby = target.head in lexicon.ACTIVITIES or target.head.endswith("ing")
        if is_hobby and not link and verb in ("do", "go", "practice", "practise"):
            return replace(target, determiner="")
        words, end = (
            [
                *words,
                *link.split(),
                "new " * (following == "new" and is_trying) + target.with_article,
            ],
            target.end,
        )
    elif not words and not _stands_alone(sentence, verb, end, limit):
        return None
    doing = " ".join([gerund(verb) if word == verb or not word.endswith("ing") else word, *words])
    to_do = " ".join(["to", verb, *words])
    text, variant = (to_do, doing) if as_infinitive and not words else (doing, to_do)
    return Phrase(position, end, text, gerund(verb), variant=variant)


def _passive_at(sentence: ParsedSentence, position: int, limit: int) -> Phrase | None:
    """Reads "to be contacted by email"."""
    if sentence.tag(position + 1) != "VBN" or sentence.word(position + 2) not in (
        "by",
        "in",
        "via",
    ):
        return None
    means = phrase_at(sentence, position + 3, limit)
    opening = sentence.line(position, position + 3)
    return means and Phrase(
        position, means.end, f"to{opening}{means.text}", sentence.word(position + 1)
    )


def _is_circumstance(sentence: ParsedSentence, verb: str, link: str, target: Phrase) -> bool:
    """True of what an activity can do without: "for an hour", "in my new shoes"."""
    if not link:
        return is_time(target)
    if target.head in ("morning", "evening", "night"):
        return False
    is_personal = verb in lexicon.PASTIMES and target.determiner in POSSESSIVES
    return is_personal or target.is_vague or is_time(target) or sentence.word(target.end) == "of"


def _is_whole_object(sentence: ParsedSentence, verb: str, target: Phrase, limit: int) -> bool:
    has_noun = sentence.tag(target.end - 1).startswith(("NN", "VBG", "CD")) or not target.determiner
    following = sentence.tag(target.end) if target.end < limit else ""
    # "I hate seeing films get ruined."
    is_subject = verb in ("see", "watch") and following in ("VB", "VBP", "VBG")
    is_cut = sentence.word(target.end) in ("of", "called")
    return has_noun and not (is_subject or target.is_vague or is_cut)


def _stands_alone(sentence: ParsedSentence, verb: str, position: int, limit: int) -> bool:
    """False of "learn" in "to learn from my mistakes", and of "cook" in "to cook it"."""
    if verb in _NEED_AN_OBJECT or position >= limit:
        return verb not in _NEED_AN_OBJECT
    word, tag = sentence.word(position), sentence.tag(position)
    has_object = tag in ("PRP", "DT", "WP", "WRB") or word in ("that", "if")
    if has_object and word not in ("every", "each", "all", "a"):
        return False
    return verb in _WHOLE or tag not in ("IN", "RP")


def _is_purpose(sentence: ParsedSentence, position: int) -> bool:
    """True of the "to" in "I run to clear my head"."""
    is_listened_to = base_form(sentence.word(position - 1)) == "listen"
    return sentence.tag(position) == "TO" and not is_listened_to
