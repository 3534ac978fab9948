"""Supplies the subject of a sentence that leaves it out: "Sold the Golf", "Works at Norvik"."""

from typing import NamedTuple

import regex

from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.cue_words import CHANGES, LEADING_TO, VERBS
from engine.language.extraction.statements.inflection import base_form, is_action
from engine.language.extraction.statements.short_answers import short_answer
from engine.language.extraction.vocabulary import (
    FUNCTION_WORDS,
    ROLES,
    WordType,
    word_set,
    word_type,
)

_LEAD_IN = regex.compile(r"(?:[-*•] +)?(?:[\w ]{1,24}[,:] +)?")
_ADVERBS = r"(?:(?:\w+ly|just|now|still|also|always|never|often|no longer|not) )*"
_THE_USER = regex.compile(r"(?:[-*•] +)?(?:the )?user(?P<owns>'s)? ", regex.I)
_FILLERS = regex.compile(
    r"(?:(?:ok(?:ay)?|so+|well|oh|btw|fyi|anyway|yeah|yep|lol|omg|ugh|welp|hey|and|but|then|also"
    r"|update|guess what|(?:big|good|bad|sad) news)\b[ ,:!–—-]+)*",
    regex.I,
)
_DROPPED_I = regex.compile(
    rf"{_ADVERBS}(?:(?P<I>love|hate|prefer|enjoy(?= \w+ing)|like(?= to \w)|am|used to|cut(?= out )"
    r"|can(?:'?t|not) (?:stand|eat|have)|have(?= (?:two|three|four|\d) )|haven'?t"
    r"|don'?t(?= .* any ?more\b)"
    r"|(?<=(?:no longer|now|still) )(?:live|work)|(?:live in|work (?:at|as|for))(?!.*\byou)"
    r"|start (?:at|as)(?=.* (?:\w+day|tomorrow|next \w+)[.!]*$))"
    r"|(?P<I_have_been>married(?= (?:for )?\w+ years))|(?P<I_have>been)"
    r"|(?P<I_was>diagnosed|prescribed|promoted|laid off|made redundant|(?:hired|fired) (?:by|as))"
    r"|(?P<I_am>allergic|(?:a |not a )?(?:big |huge )?fan of|(?:married|engaged) to|employed"
    r"|(?<=not )(?:an? |at |with |on )?[\w-]+(?= any ?more)|done with|off|back on|on(?= \d+ ?mc?g)"
    r"|(?<=(?:no longer|now|still) )(?:an? )?veg\w+|(?:living|based) in|working (?:at|as|for)"
    r"|starting (?:at|as|a new|my new)|(?:training|saving(?: up)?) for|learning|studying"
    r"|\w+ing(?= [^,.]{2,30} (?:now|again|these days)[.!]*$)|(?<=newly )single|(?<=not )moving"
    r"|(?:moving|relocating|flying) to|\w+(?= (?:weeks|months) pregnant)))(?![\w'-])",
    regex.I,
)
_PAST_OPENING = regex.compile(rf"{_ADVERBS}(?P<verb>\p{{L}}+)\b(?![-':])(?! by )", regex.I)
# "Sold the Golf?" asks, unlike "Sold the Golf, how do I cancel the tax?". A colon marks a title.
_NO_STATEMENT = regex.compile(r"[^,]*\?$|[^,]* or .*\?$|\w+ing [^,]*: ")
# These open a sentence about anyone or anything: "Died in 1955", "Worked fine".
_OF_ANYONE = word_set("be do die work stand serve play win publish record use like love")
_PLACE = r"(?:the )?\p{Lu}[\w'-]*(?:,? \p{Lu}[\w'-]+){0,2}"
# What follows shows that no other subject is coming, as in "Born in Ulm, Einstein left".
_ORIGIN = regex.compile(
    rf"(?:(?P<I_am>(?i:originally from|from(?= {_PLACE},? originally)))"
    r"|(?P<I_was>(?i:born(?: and raised)? in|raised in))|(?P<I>(?i:grew up in)))"
    rf" {_PLACE}(?:,? originally)?"
    r"(?:[.!]*$|(?:,|,? and|,? but) (?:now |currently )?(?:living|based|raised) in )"
)
# "Based in Berlin, Zalando is a retailer."
_OTHER_SUBJECT = regex.compile(
    r"(?i:living|based|working) [^,]+, (?:he|she|they|(?:the|my|our) \w+|(?!I\b)\p{Lu}\w+"
    r"(?: \p{Lu}\w+)*) (?:is|are|was|were|has|have|had|\p{Ll}{2,}(?:s|ed))\b"
    r"|(?i:diagnosed|prescribed|employed|promoted|married|moved|studying|learning) [^,]+, "
    r"(?:he|she|people|patients|many|most) "
)
_INTRODUCES = regex.compile(r"(?!(?:I|It|This|That)\b|My name)\p{Lu}[\w ]{1,40} (?:is|was) an? ")
_RELATIVE = regex.compile(
    r"(?i:m[ou]m|dad|grand[mp]a|granny|wife|husband|hubby|(?:boy|girl)friend|daughter|son|sister"
    r"|brother)(?:-in-law)?(?:'s(?= been| got| just))? "
    r"(?:and [Ii]\b|(?<='s )|(?:(?<=(?i:wife|husband|hubby|daughter) )\p{Lu}\p{Ll}+ )?"
    r"(?P<verb>\p{Ll}+(?:s|ed))\b(?! are| were))"
)
_OWN_NOUN = regex.compile(
    r"[Hh]ome is (?:now )?(?:in )?\p{Lu}|[Ff]av(?:e|ou?rite)? \w+ is "
    r"|(?i:new (?:job (?:at|as)|(?:boss|manager) is)|(?:first|last) (?:day|week|shift) (?:at|as)) "
)
_NEWS = regex.compile(
    r"[Mm]y (?P<who>\w+)(?: \p{Lu}\w+)?(?: just| has| \w+ly)* (?P<verb>\w+)"
    r"(?!.*\b(?i:i|me|we|us)\b)"
)
_HERE = regex.compile(r"((?:[\w-]+ ){0,2}\w+) here(?:[,.!]|$)")
_LABEL = regex.compile(r"(?:[-*•] +)?(?P<label>[\w ]{3,20}): +(?!(?i:none|no|n/a|unknown)\b)")
_LABELS = {
    label.replace("_", " "): opening
    for opening, labels in {
        "I live in": "home residence home_city current_city lives_in",
        "I am from": "hometown",
        "I work as a": "occupation profession job_title",
        "I work at": "employer",
        "I am allergic to": "allergy allergies",
        "I take": "medication medications",
        "I am": "age diet marital_status",
        "I speak": "languages",
        "I like": "likes hobby hobbies interests",
        "I dislike": "dislikes",
    }.items()
    for label in labels.split()
}
_FACT_OPENING = regex.compile(
    rf"{_ADVERBS}(?P<first>[\p{{L}}']+)(?:-\w+)? ?(?P<next>[\p{{L}}']*)", regex.I
)
_AUXILIARIES = word_set("is has does doesn't isn't hasn't was can can't cannot did didn't will had")
_AFTER_A_SUBJECT = (_AUXILIARIES - {"had"}) | word_set("are lives works likes fail fine well")
_STATES = word_set("allergic married engaged based employed fluent lactose from on into single")
_PRONOUNS = word_set("i my we he she they")
_PEOPLE = word_set("person fan lover enthusiast owl mom mum mother dad father parent runner")
_OWNED = word_set("favorite favourite name hobby hobbies job employer hometown major")


class Supplied(NamedTuple):
    """The words to parse in place of the characters from `start` up to `end`."""

    subject: str
    start: int
    end: int


def supplied_subject(text: str, *, is_fact: bool) -> Supplied | None:
    if _OTHER_SUBJECT.match(text):
        return None
    if is_fact and (user := _THE_USER.match(text)):
        return Supplied("My" if user["owns"] else "She", 0, user.end())
    if is_fact and (label := _LABEL.match(text)) and label["label"].lower() in _LABELS:
        return Supplied(_LABELS[label["label"].lower()], 0, label.end())
    if answered := short_answer(text):
        return Supplied(answered, 0, len(text))
    if (here := _HERE.match(text)) and _is_person(here[1].lower().split()):
        return Supplied("I am a", 0, 0)
    lead_in = _LEAD_IN.match(text)
    words = regex.findall(r"\p{L}+", lead_in[0].lower()) if lead_in and lead_in[0] else []
    starts = {0, lead_in.end() if lead_in and all(map(_is_plain, words)) else 0}
    starts |= {fillers.end() for each in starts if (fillers := _FILLERS.match(text, each))}
    for start in sorted(starts):
        if _is_relative(text, start) or _OWN_NOUN.match(text, start):
            return Supplied("My", start, start)
        subject = _subject_of_fact(text, start) if is_fact else None
        if subject := subject or _subject_in_chat(text, start):
            return Supplied(subject, start, start)
    return None


def _is_plain(word: str) -> bool:
    """False of a word that gives a lead-in a subject: "Tom:", "Sister quit, moved to Oslo"."""
    is_person = word in ROLES or word in RELATIONSHIPS or word in _PRONOUNS
    return word_type(word) is WordType.COMMON and not (is_person or base_form(word) in CHANGES)


def _subject_in_chat(text: str, start: int) -> str | None:
    if _NO_STATEMENT.match(text, start):
        return None
    if match := _ORIGIN.match(text, start) or _DROPPED_I.match(text, start):
        return (match.lastgroup or "").replace("_", " ")
    opening = _PAST_OPENING.match(text, start)
    return "I" if opening and _is_own_past(opening["verb"].lower()) else None


def _is_relative(text: str, start: int) -> bool:
    """True of "Wife drives a Kia", unlike "Brother printers jam"."""
    if not (match := _RELATIVE.match(text, start)):
        return False
    verb = base_form(match["verb"] or "be")
    is_verb = verb in VERBS or verb in lexicon.STATIVE_VERBS or is_action(verb)
    return is_verb or match[0].lower().startswith(("mum", "mom", "dad", "gran"))


def _is_own_past(word: str) -> bool:
    verb = base_form(word)
    is_past = word in ("quit", "split") or (word != verb and not word.endswith(("s", "ing", "en")))
    return is_past and (verb in VERBS or word in LEADING_TO) and verb not in _OF_ANYONE


def goes_on_about_another(previous: str, text: str) -> bool:
    """After "He worked at IBM.", "Retired last year." is about him."""
    is_biography = _INTRODUCES.match(previous) and _ORIGIN.match(text)
    news = _NEWS.match(previous)
    is_theirs = news and news["who"] in RELATIONSHIPS and base_form(news["verb"]) in CHANGES
    return bool(is_biography or is_theirs) or previous.lower().startswith(("he ", "she "))


def _subject_of_fact(text: str, start: int) -> str | None:
    match = _FACT_OPENING.match(text, start)
    if not match:
        return None
    first, following = match["first"].lower(), match["next"]
    if first in _OWNED or first.removesuffix("'s") in RELATIONSHIPS:
        return "My"
    # "Jobs is ..." and "Baker lives ..." begin with their subject.
    if following in _AFTER_A_SUBJECT:
        return None
    if first == "born":
        return "I was"
    verb = base_form(first)
    is_state = first in _STATES or first in lexicon.TRAITS or first in lexicon.DIETS
    if is_state or (first.endswith("ing") and verb in VERBS):
        # "Christian moved to Oslo."
        is_name = following.endswith(("s", "ed")) and base_form(following) in VERBS
        return None if is_name else "I am"
    if first in _AUXILIARIES or (first != verb and verb in VERBS):
        return "She"
    title = regex.split(r" (?:at|for|in) |[.,]", text[start:], maxsplit=1)[0].lower().split()
    if first in ("a", "an"):
        return "I am" if _is_person(title[1:]) else None
    if _is_person(title) and lexicon.is_occupation(title[-1]):
        return "I am a"
    if lexicon.is_condition(first):
        return "I am" if first.endswith(("ic", "ant", "blind")) else "I have"
    return None


def _is_person(words: list[str]) -> bool:
    """True of "night nurse" and "strict vegan"."""
    if not 0 < len(words) < 4 or not FUNCTION_WORDS.isdisjoint(words) or ":" in "".join(words):
        return False
    noun = words[-1]
    is_listed = noun in lexicon.TRAITS or noun in lexicon.DIETS or noun in _PEOPLE
    return is_listed or lexicon.is_occupation(noun) or lexicon.may_be_occupation(noun)
