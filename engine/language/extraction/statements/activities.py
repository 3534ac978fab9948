"""Reads what people like or do: a verb with what completes it."""

from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.complements import is_time, thing_at
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.language.extraction.statements.phrase_bounds import POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, phrase_at
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import FUNCTION_WORDS, word_set

# With no more to go on, "I like to keep it simple" names no activity.
_EMPTY_VERBS = word_set(
    "be have get think know say ask hear keep add start give admit put let feel seem call"
    " try enjoy like love believe imagine consider include"
)
LINKS = word_set("to for on with at in about around through along across by")
_PARTICLES = regex.compile(
    r"(?:work|eat|hang|go|help|dine) out|"
    r"stay (?:up|home|in)|sleep late|(?:dress|fix) up|eat (?:healthy|well)|\w+ (?:outside|outdoors)"
)
_MAKING = word_set("build make fix create collect grow")
_IDIOMS = regex.compile(r"(?:make (?:sure|certain|sense|do)|take (?:part|place|advantage)) ")
_NEED_AN_OBJECT = word_set(
    "do go make use see look watch play listen spend wear visit stay"
    " eat drink grow hang take find build raise practice practise"
    " fix repair restore design sell foster buy breed ride attend"
)
_STATES = regex.compile(
    r"(?:be (?:outdoors|outside|alone|active|creative|(?:in|on|by|near) the (?:water|sea|ocean|sun)"
    r"|in nature)|(?:keep|stay) (?:fit|active|busy|healthy|in shape)"
    r"|spend time (?:outdoors|outside|alone)"
    r"|(?:make|help) (?:people|others)(?: laugh| smile| happy)|help others|go out to (?:eat|dinner)"
    r"|stay up late|sleep in(?= $)|shop online|give back(?= to| $)"
    r"|get (?:(?:my )?(?:nails|hair) done|dressed up))(?= )"
)
_WHOLE = lexicon.PASTIMES | word_set("drive walk shop sleep clean teach")


def is_gerund(sentence: ParsedSentence, position: int) -> bool:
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
    if compound := _compound_at(sentence, position, limit):
        return compound
    if state := _STATES.match(f"{verb}{sentence.line(position + 1, limit)}"):
        rest = state[0].removeprefix(verb)
        doing = "being" if verb == "be" else gerund(verb)
        end, text = position + 1 + rest.count(" "), doing + rest.replace(" my ", " ")
        return Phrase(position, end, text, doing, variant=f"to {state[0]}")
    if verb == "be":
        return _being_at(sentence, position, limit) or _passive_at(sentence, position, limit)
    is_trying = verb in ("try", "learn") and following in ("new", "different")
    is_idiom = _IDIOMS.match(f"{verb}{sentence.line(position + 1, position + 3)}")
    if (
        not word.isalpha()
        or is_idiom
        or (verb in _EMPTY_VERBS and not (is_trying or _takes_a_thing(sentence, position, limit)))
    ):
        return None
    if verb in ("go", "do") and is_gerund(sentence, position + 1):
        return activity_at(sentence, position + 1, limit)
    # "To go out dancing", "to go and swim".
    if (
        verb == "go"
        and following in ("out", "and")
        and base_form(sentence.word(position + 2)) in lexicon.PASTIMES
    ):
        return activity_at(sentence, position + 2, limit)
    words = [following] if _PARTICLES.fullmatch(f"{verb} {following}") else []
    words = ["time"] if (verb, following) == ("spend", "time") else words
    end = position + 1 + len(words)
    link = (
        sentence.word(end) if sentence.word(end) in LINKS and not _is_purpose(sentence, end) else ""
    )
    target = None if is_gerund(sentence, end) else phrase_at(sentence, end + bool(link), limit)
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
    elif words == ["time"] or not (words or _stands_alone(sentence, verb, end, limit)):
        return None
    doing = " ".join([gerund(verb) if word == verb or not word.endswith("ing") else word, *words])
    to_do = " ".join(["to", verb, *words])
    text, variant = (to_do, doing) if as_infinitive and not words else (doing, to_do)
    return Phrase(position, end, text, gerund(verb), variant=variant)


def _compound_at(sentence: ParsedSentence, position: int, limit: int) -> Phrase | None:
    """Reads "to rock climb" and "to people watch", whose verb is the second word."""
    first, second = sentence.word(position), sentence.word(position + 1)
    is_verb = second in lexicon.PASTIMES or second in ("watch", "ride", "shop")
    is_known = first in _NEED_AN_OBJECT | _EMPTY_VERBS | _WHOLE or first in FUNCTION_WORDS
    if position + 1 >= limit or sentence.word(position - 1) != "to" or not is_verb or is_known:
        return None
    rest = activity_at(sentence, position + 1, limit) if second == "watch" else None
    text = f"{first} {rest.text if rest else gerund(second)}"
    end = rest.end if rest else position + 2
    return Phrase(position, end, text, gerund(second), variant=f"to {first} {second}")


def _takes_a_thing(sentence: ParsedSentence, position: int, limit: int) -> bool:
    """True of "to have a beer" and "getting tattoos"."""
    is_taking = base_form(sentence.word(position)) in ("have", "get", "keep", "try")
    thing = phrase_at(sentence, position + 1, limit) if is_taking else None
    if not thing or thing.determiner not in ("", "a", "an"):
        return False
    is_kind = sentence.tag(thing.end - 1) == "NNS" and thing.end >= limit
    return thing.head in lexicon.FOODS or (is_kind and not thing.is_vague)


def _being_at(sentence: ParsedSentence, position: int, limit: int) -> Phrase | None:
    """Reads "being a mum" and "to be around people"."""
    link = sentence.word(position + 1)
    is_placed = link in ("around", "with", "at", "in", "on", "near", "by")
    rest = phrase_at(sentence, position + 1 + is_placed, limit)
    if not rest or rest.is_vague or not (is_placed or link in ("a", "an")):
        return None
    words = f"{link} {rest.with_article}" if is_placed else rest.with_article
    is_whole = sentence.word(rest.end) not in ("of", "to")
    return (
        Phrase(position, rest.end, f"being {words}", "being", variant=f"to be {words}")
        if is_whole
        else None
    )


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
