"""Reads what authors say of themselves in passing: "as a nurse", "my peanut allergy"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.assertion import is_supposed
from engine.language.extraction.statements.attributes import FAVORITE
from engine.language.extraction.statements.changes import changes_at
from engine.language.extraction.statements.facts import NAMED, Ends, Fact, Holds, exactly
from engine.language.extraction.statements.favorites import favorite_in_passing
from engine.language.extraction.statements.job_titles import is_job_title
from engine.language.extraction.statements.phrases import Phrase, phrase_at, word_phrase
from engine.language.extraction.statements.readers.employers import is_employer
from engine.language.extraction.statements.readers.endings import no_more
from engine.language.extraction.statements.readers.health import (
    as_noun,
    dose_in,
    is_treatment,
    takes,
    without_dose,
)
from engine.language.extraction.statements.readers.projects import is_outlet
from engine.language.extraction.statements.readers.traits import is_look
from engine.language.extraction.statements.readers.work import FIELDS, WORKPLACES
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.things import is_thing
from engine.language.extraction.vocabulary import word_set

# In such a sentence, "my car" may be a car that is gone or not yet there.
_NOT_NOW = regex.compile(
    r" (?:was|were|had|used to|miss|sold|sell|selling|lost|stolen|broke|died|gone|rid|old|former"
    r"|previous|first|next|dream|future|own|replac\w+|gave|returned|traded|outgr\w+|cured"
    r"|quit|left|leav\w+|stop\w*|off|ditched|upgrad\w+|switch\w+) "
)
# "My phone" tells nothing, since everyone has one.
_NOTABLE = (
    lexicon.CARS
    | lexicon.INSTRUMENTS
    | word_set("bike bicycle motorcycle boat kayak rv drone garden farm")
    | word_set("scooter camper motorbike moped glasses greenhouse tractor")
)
_OWN_BUSINESSES = word_set("startup bakery salon restaurant shop cafe")
_NOT_A_FIRM = word_set("business daily everyday usual personal private unfinished")
_ROUTINES = lexicon.ACTIVITIES | lexicon.PASTIMES | {"coffee", "tea"}
_MAY_BE_RENTED = word_set("apartment flat house condo")
_PRESCRIBED = regex.compile(r" (?:(?:has|put|started|switched) me (?:on|to)|prescribed me) $")
_AT_WORK = regex.compile(
    r"(?:^| i (?:'m |am )?)(?: ?just )?(?:at|got off(?: of)?|got (?:home|back) from) work at $"
)
_OTHERS = regex.compile(
    r" (?:you|your|he|him|his|she|her|they|them|their|people|would|'d|could|want|not|n't|never) "
)
_OF_MYSELF = regex.compile(r"(?: (?!you )[^,]+?)? (?:, )?(?:\w+ ){0,5}?(?<!you \w* ?)(?:i|my) ")


def in_passing(sentence: ParsedSentence) -> Iterator[tuple[Fact, str]]:
    """Each fact with its quote."""
    limit = len(sentence.words)
    for position, word in enumerate(sentence.words):
        start, facts = position, list[Fact]()
        if word == "as" and sentence.line(position + 1, position + 3) == " someone with ":
            phrase = phrase_at(sentence, position + 3, limit)
            if phrase and lexicon.is_condition(phrase.head):
                facts += _role(sentence, position, phrase)
        elif word in ("as", "being") and (phrase := phrase_at(sentence, position + 1, limit)):
            facts += _role(sentence, position, phrase)
        elif word in ("my", "our"):
            facts += changes_at(sentence, position)
            phrase = phrase_at(sentence, position, limit)
            facts += _possession(sentence, phrase) if phrase else ()
        elif word == "no" and sentence.word(position + 1) == "more":
            facts += no_more(sentence, position)
        elif word == "work" and _AT_WORK.search(sentence.line(0, position + 2)):
            facts += _workplace(sentence, position + 2)
        elif prescribed := _PRESCRIBED.search(sentence.line(position - 2, position + 1)):
            start -= prescribed[0].count(" ") - 2
            phrase = phrase_at(sentence, position + 1, limit)
            facts += _medicine(sentence, phrase) if phrase else ()
        if facts and not is_supposed(sentence, position):
            phrases = [fact.phrase for fact in facts if fact.phrase]
            start = min([start, *(each.start for each in phrases)])
            end = max([position + 1, *(each.end for each in phrases)])
            yield from ((fact, sentence.quote(start, end)) for fact in facts)


def _role(sentence: ParsedSentence, position: int, phrase: Phrase) -> Iterator[Fact]:
    opens = sentence.word(position - 1) in ("", ",", "but", "and", "so")
    # "As a lawyer, you should ..." casts the assistant in that role.
    is_own = opens and _OF_MYSELF.match(sentence.line(phrase.end))
    if not (is_own or _is_of_author(sentence, position, phrase)) or _NOT_NOW.search(
        sentence.line()
    ):
        return
    if phrase.text in lexicon.DIETS:
        yield Holds("follows_diet", phrase, "diet")
    elif phrase.text in lexicon.TRAITS:
        yield Holds("has_trait", phrase, "trait")
    elif lexicon.is_condition(phrase.head):
        yield Holds("has_condition", as_noun(phrase), "condition")
    elif is_own and is_job_title(phrase) and phrase.determiner in ("a", "an"):
        yield Holds("works_as", phrase.reworded(phrase.text.lower()), "occupation")


def _is_of_author(sentence: ParsedSentence, position: int, phrase: Phrase) -> bool:
    """True of "I have lots of time, being single", where the sentence names no one else."""
    is_governed = sentence.tag(position - 1)[:2] in ("VB", "IN", "TO", "RB")
    is_whole = sentence.word(phrase.end) in ("", ".", ",", "!", "?", "and", "makes", "is")
    # "I wonder about life as a monk" is not about the author's life.
    has_author = sentence.word(position) == "being" or "my" in sentence.words[:position]
    has_author &= not {"i", "my", "me"}.isdisjoint(sentence.words)
    has_other = _OTHERS.search(sentence.line()) or any(map(lexicon.relationship, sentence.words))
    return is_whole and has_author and not (is_governed or has_other or sentence.names)


def _workplace(sentence: ParsedSentence, position: int) -> Iterator[Fact]:
    place = phrase_at(sentence, position, len(sentence.words))
    if place and is_employer(place) and not place.is_vague:
        yield Holds("works_at", place, "organization", (NAMED,) if place.name else ())


def _possession(sentence: ParsedSentence, phrase: Phrase) -> Iterator[Fact]:
    if "'s" in phrase.text or sentence.word(phrase.end) == "'s":
        return
    # The phrase is misread in "my sitter watches the baby" and "my pickup days".
    is_verb = sentence.tag(phrase.end - 1) == "NNS" and sentence.word(phrase.end) in (
        "the",
        "every",
    )
    if is_verb or sentence.word(phrase.end) in ("days", "time"):
        return
    if phrase.terms[0] in FAVORITE:
        yield from favorite_in_passing(sentence, phrase)
    elif dose_in(sentence.line(phrase.start)) and " to " in sentence.line(phrase.end):
        yield from _medicine(sentence, phrase)
    elif _NOT_NOW.search(sentence.line()):
        return
    elif lexicon.is_medication(phrase.head) and (dose := dose_in(_before(sentence, phrase))):
        yield from takes(phrase, dose)
    else:
        yield from _held_now(sentence, phrase)


def _before(sentence: ParsedSentence, phrase: Phrase) -> str:
    """The "my 40 mg" of "my 40 mg Vyvanse"."""
    return sentence.line(phrase.start - 3, phrase.start)


def _held_now(sentence: ParsedSentence, phrase: Phrase) -> Iterator[Fact]:
    if phrase.head in ("job", "shift", "internship") and sentence.word(phrase.end) == "at":
        found = list(_workplace(sentence, phrase.end + 1))
        is_next = regex.search(r" (?:start\w*|begin\w*|will|'ll|also|second) ", sentence.line())
        yield from found
        if found and phrase.head == "job" and "new" in phrase.dropped and not is_next:
            yield Ends("works_at", is_implied=True)
    elif phrase.head in ("job", "career") and sentence.word(phrase.end) == "as":
        title = phrase_at(sentence, phrase.end + 1, len(sentence.words))
        if title and title.determiner in ("a", "an"):
            yield Holds("works_as", title.reworded(title.text.lower()), "occupation")
    elif phrase.text in _OWN_BUSINESSES or _is_own_business(phrase):
        yield Holds("works_at", phrase, "organization")
    elif phrase.head in ("job", "career") and (kind := phrase.text.rpartition(" ")[0]):
        if kind in FIELDS:
            yield Holds("works_on", word_phrase(kind, phrase.start))
        elif kind in WORKPLACES:
            yield Holds("works_at", word_phrase(kind, phrase.start), "organization")
    elif phrase.head == "channel" and is_outlet(phrase):
        # "My blog" and "my podcast" are often still ideas.
        yield Holds("works_on", phrase)
    elif phrase.head == "major" and len(phrase.terms) > 1:
        yield Holds("studies", word_phrase(phrase.text.rpartition(" ")[0], phrase.start), "subject")
    elif len(phrase.terms) > 1 and phrase.terms[0] in ("morning", "evening", "daily", "weekly"):
        if phrase.head in _ROUTINES:
            yield Holds("has_habit", phrase, "activity")
    elif phrase.text == "fear" and sentence.word(phrase.end) == "of":
        feared = phrase_at(sentence, phrase.end + 1, len(sentence.words))
        if feared and not feared.determiner and sentence.tag(feared.end - 1) == "NNS":
            yield Holds("dislikes", feared, terms=exactly(feared))
    elif phrase.head == "allergy":
        if len(phrase.terms) == 2 and phrase.terms[0] in lexicon.FOODS - {"food"}:
            yield Holds(
                "allergic_to", replace(phrase, text=phrase.text.split()[0], head=phrase.terms[0])
            )
    elif lexicon.is_condition(phrase.head):
        if phrase.head not in ("cholesterol", "injury", "anxiety", "sensitivity"):
            yield Holds("has_condition", phrase, "condition")
    elif is_look(phrase):
        yield Holds("has_trait", phrase, "trait")
    elif phrase.head in _MAY_BE_RENTED:
        if len(phrase.terms) == 1 or phrase.terms[0] in ("studio", "one", "two", "small", "tiny"):
            yield Holds("has_home", phrase, "place")
    elif is_thing(phrase) and not (phrase.has_capital and lexicon.relationship(phrase.terms[0])):
        is_particular = len(phrase.terms) > 1 or "new" in phrase.dropped or phrase.name
        if is_particular or phrase.head in _NOTABLE:
            yield Holds("owns", phrase, "thing")


def _is_own_business(phrase: Phrase) -> bool:
    """True of "my catering business" and "my Etsy shop", unlike "my local shop"."""
    is_online = phrase.head in ("shop", "store") and phrase.terms[0] in (
        "etsy",
        "online",
        "shopify",
    )
    return is_online or (phrase.head == "business" and phrase.terms[0] not in _NOT_A_FIRM)


def _medicine(sentence: ParsedSentence, phrase: Phrase) -> Iterator[Fact]:
    medicine = without_dose(phrase)
    is_undecided = regex.search(
        r" (?:should|can|could|would|may|might|wants?|\?) ", sentence.line()
    )
    is_medicine = lexicon.is_medication(medicine.head) or is_treatment(sentence, medicine)
    if is_medicine and not is_undecided:
        dose = dose_in(sentence.line(phrase.start - 3))
        yield from takes(replace(medicine, end=len(sentence.words)) if dose else medicine, dose)
