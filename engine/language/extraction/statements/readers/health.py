"""Allergies, conditions and medicines."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, stated
from engine.language.extraction.statements.phrases import Phrase, phrases_at, word_phrase
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import CALENDAR, WordType, word_set, word_type

_ALLERGY_WORDS = word_set("severe mild serious bad extreme slight terrible life threatening")
_PAINS = regex.compile(
    r"(?:^| )(?:chronic \w+|(?:back|knee|joint) pain|blood pressure|bad (?:back|knee)s?|hay fever)"
)
_PRESCRIBING = regex.compile(
    r" (?:prescribed(?: me)?|(?:doctor|gp|\w+(?:olog|iatr)ist) \w+ me .*(?:on|to)) $"
)
_STARTED_ON = ("on", "prescribed", "put on", "placed on", "switched to")
_NO_MEDICINES = lexicon.SOFTWARE | lexicon.COMPANIES | lexicon.DIETS
_SO_ALLERGIC = regex.compile(r" (?:,|-|because|as) i (?:'m|m|am) allergic (?:[.!]|$)")
_DOSE = regex.compile(r" (\d[\d.,]*) ?(mg|mcg|ml|iu|units)(?= )")


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if clause.holds and verb == "be":
        yield from _is(clause)
    elif (clause.holds and verb == "have") or (clause.happened and verb == "develop"):
        yield from _has(clause, clause.objects)
    elif clause.holds and verb in ("suffer", "live", "struggle", "deal", "battle", "cope"):
        yield from _has(clause, clause.following("from", "with") or clause.objects)
    elif clause.holds and verb == "get" and clause.tense is Tense.PRESENT:
        yield from _has(clause, clause.objects)
    elif clause.holds and verb == "take" and clause.negated and _is_allergic(clause):
        yield from (Holds("allergic_to", o) for o in clause.objects if not o.is_vague)
    elif clause.holds and verb in ("take", "inject"):
        yield from _takes(clause, clause.objects)
    if verb in ("be", "get") and clause.tense is not Tense.UNREAL and not clause.negated:
        for found in clause.following("diagnosed with"):
            unlisted = stated(clause, "has_condition", [found], "condition")
            yield from list(_has(clause, [found])) or unlisted
    if clause.happened:
        yield from _changed(clause)


def _is(clause: Clause) -> Iterator[Fact]:
    words = clause.sentence.words[: clause.end]
    if "allergic" in words[clause.position : clause.complement + 3]:
        allergens = [each for each in clause.after("to") if each.head not in CALENDAR]
        allergens[1:] = [each for each in allergens[1:] if not _is_adjective(clause, each)]
        yield from stated(clause, "allergic_to", allergens)
    elif regex.match(r" \w+ (?:weeks|months) pregnant ", clause.rest):
        yield from stated(
            clause, "has_condition", [word_phrase("pregnant", clause.complement)], "condition"
        )
    elif blind := regex.match(r" (colou?r)(?: -)? blind ", clause.rest):
        condition = word_phrase(f"{blind[1]} blind", clause.complement)
        yield from stated(clause, "has_condition", [condition], "condition")
    elif clause.next_word == "intolerant":
        for food in clause.after("to"):
            yield from stated(
                clause, "has_condition", [food.reworded(f"{food.text} intolerance")], "condition"
            )
    elif clause.next_word in ("on", "back"):
        yield from _takes(clause, clause.following("on", "back on"))
    elif clause.next_word == "off" and not clause.negated:
        yield from ended("takes_medication", clause.following("off"))
    else:
        yield from _has(clause, [each for each in clause.objects if not each.name])
        # "I'm a runner with asthma."
        for noun in clause.objects[:1] if not clause.negated else ():
            if noun.determiner in ("a", "an") and clause.sentence.word(noun.end) == "with":
                yield from _has(clause, clause.phrases(noun.end + 1))


def _is_allergic(clause: Clause) -> bool:
    """True of "I can't take ibuprofen, I'm allergic"."""
    return _SO_ALLERGIC.match(clause.sentence.line(clause.end)) is not None


def _is_adjective(clause: Clause, phrase: Phrase) -> bool:
    """True of the last word of "allergic to nuts and careful"."""
    is_thing = phrase.head in lexicon.FOODS or _is_medicine(phrase)
    is_tagged = clause.sentence.tag(phrase.end - 1) == "JJ" and not is_thing
    return phrase.text in lexicon.DIETS or (is_tagged and word_type(phrase.head) is WordType.COMMON)


def _has(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    # "I think I have ADHD" is no diagnosis.
    if clause.sentence.line(0, clause.start).endswith((" think ", " think that ")):
        phrases = [each for each in phrases if each.head == "allergy"]
    for phrase in phrases:
        if phrase.head == "allergy":
            yield from _allergy(clause, phrase)
        elif lexicon.is_condition(phrase.head) or _PAINS.search(phrase.text):
            if phrase.text in ("disease", "disorder", "injury", "sensitivity", "syndrome"):
                continue
            yield from stated(clause, "has_condition", [as_noun(phrase)], "condition")


_NOUNS = {
    "diabetic": "diabetes",
    "asthmatic": "asthma",
    "intolerant": "intolerance",
    "epileptic": "epilepsy",
    "dyslexic": "dyslexia",
    "autistic": "autism",
    "anemic": "anemia",
    "anaemic": "anaemia",
}
_CONDITION_NOUNS = regex.compile(rf"\b(?:{'|'.join(_NOUNS)})$")


def as_noun(condition: Phrase) -> Phrase:
    return condition.reworded(_CONDITION_NOUNS.sub(lambda m: _NOUNS[m[0]], condition.text))


def _allergy(clause: Clause, phrase: Phrase) -> Iterator[Fact]:
    words = [w for w in regex.split("[ -]", phrase.text)[:-1] if w not in _ALLERGY_WORDS]
    if clause.sentence.word(phrase.end) == "to":
        yield from stated(clause, "allergic_to", clause.phrases(phrase.end + 1))
    elif words in (["seasonal"], ["food"], ["skin"]) or (not words and phrase.text.endswith("ies")):
        yield from stated(clause, "has_condition", [phrase], "condition")
    elif words:
        yield from stated(
            clause,
            "allergic_to",
            [replace(word_phrase(" ".join(words), phrase.start), end=phrase.end)],
        )


def _takes(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    dose = dose_in(clause.rest) if len(phrases) == 1 else ""
    for phrase in phrases:
        medicine = without_dose(phrase)
        is_dosed = dose.endswith("g") and phrase.determiner not in ("a", "an")
        if clause.negated:
            yield from stated(clause, "takes_medication", [medicine])
        elif not medicine.is_vague and (
            _is_medicine(medicine) or is_dosed or is_treatment(clause.sentence, medicine)
        ):
            yield from takes(medicine, dose)
            if clause.sentence.line(phrase.end).startswith(" instead of "):
                yield from ended("takes_medication", clause.phrases(phrase.end + 2))


def is_treatment(sentence: ParsedSentence, phrase: Phrase) -> bool:
    """A word that no dictionary has is a medicine where the words around it say so."""
    if word_type(phrase.head) is not WordType.UNLISTED or phrase.head in _NO_MEDICINES:
        return False
    is_for = sentence.word(phrase.end) == "for" and any(
        lexicon.is_condition(each.head)
        for each in phrases_at(sentence, phrase.end + 1, len(sentence.words))
    )
    before = sentence.line(0, phrase.start)
    is_instead = before.endswith(" to ") and lexicon.is_medication(sentence.word(phrase.start - 2))
    # With a capital, "diagnosed with ADHD and I'm on Tiktok" would be one too.
    is_diagnosed = " diagnosed " in before and not phrase.has_capital
    return is_for or is_instead or is_diagnosed or _PRESCRIBING.search(before) is not None


def switched(clause: Clause) -> Iterator[Fact]:
    """Reads "switched me from Zoloft to Lexapro" and "replaced my Zoloft with Lexapro"."""
    own = [o for o in clause.objects if o.determiner == "my" and _is_medicine(o)]
    earlier = [*filter(may_be_medicine, clause.following("me from", "me off"))] or own
    if earlier and clause.sentence.word(earlier[-1].end) in ("to", "onto", "for", "with"):
        new = list(_takes(clause, clause.phrases(earlier[-1].end + 1)))
        # "Changed my sertraline to mornings."
        yield from ended("takes_medication", earlier if new or not own else [])
        yield from new
    elif clause.next_word == "me" and " instead of " in clause.rest:
        yield from ended("takes_medication", filter(may_be_medicine, clause.after("of")))
    elif not own:
        yield from ended("takes_medication", earlier)


def takes(medicine: Phrase, dose: str) -> Iterator[Fact]:
    """A dose is part of the object, so that a new one can end the last."""
    if not dose:
        yield Holds("takes_medication", medicine, "medication")
        return
    yield Holds("takes_medication", medicine.reworded(f"{medicine.text} {dose}"), "medication")
    yield Ends("takes_medication", terms=medicine.terms, is_implied=True)


def dose_in(line: str) -> str:
    """The last, as in "from 50 mg to 100 mg"."""
    return "".join(f"{amount} {unit}" for amount, unit in _DOSE.findall(line)[-1:])


def without_dose(phrase: Phrase) -> Phrase:
    text = regex.sub(r" \d[\d.,]* ?(?:mg|mcg|ml|iu|units)?$| dos(?:e|age)$", "", phrase.text)
    return (
        phrase if text == phrase.text else replace(word_phrase(text, phrase.start), end=phrase.end)
    )


def _is_medicine(phrase: Phrase) -> bool:
    return lexicon.is_medication(phrase.head) or phrase.terms[0] in ("vitamin", "insulin")


def may_be_medicine(phrase: Phrase) -> bool:
    return _is_medicine(phrase) or word_type(phrase.head) is not WordType.COMMON


def _changed(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if verb in ("start", "begin") or clause.next_word in (
        "prescribed",
        "put",
        "placed",
        "switched",
    ):
        yield from _takes(clause, clause.following(*_STARTED_ON) or clause.objects)
    elif verb in ("stop", "quit", "finish", "come", "go", "get", "wean", "taper"):
        stopped = clause.objects if verb in ("stop", "quit", "finish") else clause.following("off")
        is_plain = verb in ("stop", "come")
        yield from ended(
            "takes_medication", stopped if is_plain else filter(may_be_medicine, stopped)
        )
        yield from ended("likes", stopped if verb == "go" else [])
    elif verb == "switch" and clause.next_word != "me":
        yield from ended("takes_medication", clause.after("from"))
        yield from _takes(clause, clause.after("to"))
    elif verb in ("recover", "outgrow"):
        for phrase in clause.following("from") or clause.objects:
            yield Ends("has_condition", phrase)
            if terms := tuple(term for term in phrase.terms if term != "allergy"):
                yield Ends("allergic_to", terms=terms)
