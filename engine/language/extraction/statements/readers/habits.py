"""What someone does regularly."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.activities import activity_at
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.complements import with_setting
from engine.language.extraction.statements.facts import Ends, Fact, Holds, stated
from engine.language.extraction.statements.inflection import base_form, gerund
from engine.language.extraction.statements.phrase_bounds import POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.statements.readers.routines import routines, way_of_life
from engine.language.extraction.vocabulary import word_set

_REGULARLY = regex.compile(
    r" (?:always|usually|often|regularly|normally|typically|mostly|sometimes"
    r"|(?<! (?:my|our|the) )(?:daily|weekly)"
    r"|(?:every|each|most) (?:other |single )?(?:\w*day|morning|evening|night|week|weekend|month"
    r"|year|summer|winter)s?|on (?:the )?(?:\w+days|weekends)|(?:once|twice|times) (?:a|per) \w+"
    r"|(?:miles?|km|hours?|minutes) (?:a|per) (?:day|week)"
    r"|for fun|as a hobby|(?:free|spare) time|all the time|everyday|constantly|frequently"
    r"|occasionally) "
)
# With one of these, any verb tells of a habit.
_FOR_LEISURE = regex.compile(r" (?:for fun|as a hobby|in my (?:free|spare) time) ")
# In the simple present, these tell of a habit if their object is general: "I drink tea".
_HABITUAL = word_set(
    "drink eat watch listen wear collect grow make read write ride train breed raise brew"
    " fix repair restore design sell coach foster buy race lift"
)
# These do so only together with how often.
_ROUTINE = word_set("take walk go work drive commute visit attend fly shop stay hit donate sleep")
_PRACTISING = word_set("play do go practice practise")
# "I run a script" and "I've been reading about it" are no pastimes.
_ALSO_WORK = word_set("read write code run draw lift box cook row")
_OPERATING = word_set(
    "click parse convert attach paste append insert select delete fetch compile render"
    " initialize initialise serialize encode decode upload download"
)
_GOES_WRONG = regex.compile(
    r" (?:and|but)(?: then)? (?:nothing happens|it (?:fails|crashes|hangs|throws|returns)"
    r"|i get (?:an? |this )?(?:\w+ )?\w*errors?) "
)
_BEFORE_AN_OBJECT = word_set("about that into up to out a the ' \"")
_VERBS = lexicon.PASTIMES | _HABITUAL | _ROUTINE | _PRACTISING
_OF_WORK = lexicon.COMPUTING | word_set(
    "invoice report refund complaint order email spreadsheet slide document contract payment"
    " account lead meeting task client customer"
)
_OF_PROGRAMS = lexicon.COMPUTING | lexicon.SOFTWARE
_HOBBIES = lexicon.ACTIVITIES | lexicon.INSTRUMENTS


def read(clause: Clause) -> Iterator[Fact]:
    if clause.verb in ("take", "get") and clause.happened:
        taken = clause.following("up" if clause.verb == "take" else "into", "back into")
        hobbies = [each for each in taken if _is_hobby(clause, each)]
        yield from stated(clause, "has_habit", hobbies, "activity")
    elif clause.holds and clause.tense is Tense.PRESENT and (way := way_of_life(clause)):
        yield from stated(clause, "has_habit", way, "activity")
    elif clause.verb == "be" and clause.holds:
        yield from _is_keen(clause)
    elif clause.holds and not _is_step(clause):
        is_listed = (clause.verb in _VERBS and not clause.lacks_object) or _is_leisure(clause)
        found = list(_does(clause)) if is_listed else []
        if not found and clause.verb not in ("work", "take", "go", "run", "move"):
            habits = routines(clause, is_regular=bool(_REGULARLY.search(clause.line)))
            found += stated(clause, "has_habit", habits, "activity")
        yield from found


def _is_hobby(clause: Clause, phrase: Phrase) -> bool:
    """One takes up any "-ing", but also gets into nursing."""
    is_doing = phrase.head.endswith("ing") and not phrase.determiner
    is_doing &= clause.verb == "take" or base_form(phrase.head) in lexicon.PASTIMES
    is_listed = phrase.head in _HOBBIES - {"sport"}
    return is_doing or (is_listed and (clause.verb == "take" or not phrase.determiner))


def _is_step(clause: Clause) -> bool:
    """People tell of a task at work in the simple present: "I send requests to the API"."""
    if clause.negated or clause.verb in ("collect", "attend") or _FOR_LEISURE.search(clause.line):
        return False
    is_handled = any(each.head in _OF_WORK for each in clause.objects[:1]) or any(
        each.head in _OF_PROGRAMS for each in clause.after("in", "on", "to")
    )
    return (
        is_handled
        or clause.verb in _OPERATING
        or _GOES_WRONG.search(clause.sentence.line(clause.position)) is not None
    )


def _is_leisure(clause: Clause) -> bool:
    is_own = clause.subject.lower_ == "i" and not (clause.negated or clause.lacks_object)
    return is_own and clause.tense is Tense.PRESENT and bool(_FOR_LEISURE.search(clause.line))


def _does(clause: Clause) -> Iterator[Fact]:
    is_regular = _REGULARLY.search(clause.line) is not None
    # "I have been reading a lot lately" tells of a phase.
    is_regular |= " a lot " in clause.rest and clause.tense is Tense.PRESENT
    if clause.tense is Tense.PROGRESSIVE and not (is_regular or clause.ceased):
        return
    is_own = clause.verb != "walk" and any(o.determiner in POSSESSIVES for o in clause.objects)
    is_routine = is_regular and clause.verb != "do" and not is_own
    is_routine |= _FOR_LEISURE.search(clause.line) is not None
    for activity in _activities(clause):
        if not clause.negated and (is_routine or _is_pastime(clause, activity)):
            yield Holds(
                "has_habit", with_setting(clause.sentence, activity, clause.end), "activity"
            )
        elif clause.denies(activity):
            # "I don't play tennis" also ends a habit that is stored as "tennis".
            is_hobby = activity.terms[-1] in _HOBBIES
            yield Ends("has_habit", terms=activity.terms[-1:] if is_hobby else activity.terms)


def _activities(clause: Clause) -> list[Phrase]:
    verb, is_simple = clause.verb, not clause.sentence.word(clause.position).endswith("ing")
    is_simple |= verb == "sing" == clause.sentence.word(clause.position)
    end = clause.end - 2 * clause.rest.endswith(" any more ")
    first = activity_at(clause.sentence, clause.position, end, as_infinitive=is_simple)
    is_bare = verb == "sleep" and first and first.end == clause.position + 1
    if not first or is_bare or any(map(lexicon.is_medication, first.terms)):
        return []
    if verb == "work" and clause.next_word != "out":
        return []
    # "I play chess and tennis."
    objects = clause.following("to") if verb == "listen" else clause.objects
    others = [
        each
        for each in objects[1:]
        if not each.is_vague
        and (not each.determiner or each.head in lexicon.INSTRUMENTS)
        and clause.sentence.tag(each.start) not in ("VB", "VBP")
    ]
    if verb in ("do", "go", "take"):
        return [first, *others] if verb != "take" else [first]
    link = " to " if verb == "listen" else " "
    doing, to_do = gerund(verb) + link, f"to {verb}{link}"
    return [first, *(replace(o.reworded(doing + o.text), variant=to_do + o.text) for o in others)]


def _is_pastime(clause: Clause, activity: Phrase) -> bool:
    verb, objects, is_simple = clause.verb, clause.objects, clause.tense is Tense.PRESENT
    is_general = not any(each.determiner for each in objects)
    if verb == "play":
        return activity.terms[-1] in _HOBBIES or bool(objects and is_general and is_simple)
    if verb in ("go", "donate") and is_simple and (goals := clause.following("to")):
        is_plural = clause.sentence.tag(goals[0].end - 1) == "NNS" or verb == "donate"
        if is_plural and not goals[0].determiner and clause.subject.lower_ == "i":
            return True
    if verb in _PRACTISING:
        return activity.terms[-1] in _HOBBIES or any(
            base_form(term) in lexicon.PASTIMES for term in activity.terms if term.endswith("ing")
        )
    if verb in _HABITUAL and (objects or verb == "listen"):
        # "We train models" is how papers and firms speak.
        is_simple &= clause.subject.lower_ != "we"
        is_resumed = clause.begun and not any(each.name for each in objects)
        is_worn = verb == "wear" and is_simple and objects[0].determiner in ("a", "an")
        is_made = verb in ("make", "grow", "brew") and is_simple and " my own " in clause.rest
        return is_worn or is_made or (is_general and (is_simple or is_resumed or verb == "collect"))
    if verb == "run" and objects:
        return is_general and (objects[0].head in lexicon.ACTIVITIES or objects[0].text == "track")
    if verb == "draw" and objects:
        return is_general and is_simple
    if verb in _ALSO_WORK:
        is_bare = not objects and clause.next_word not in _BEFORE_AN_OBJECT
        return is_bare and (
            clause.begun
            or " since " in clause.rest
            or verb == "run"
            or (is_simple and verb != "read")
        )
    return is_general and (verb in lexicon.PASTIMES or verb == "work")


def _is_keen(clause: Clause) -> Iterator[Fact]:
    """An avid runner has the habit of running."""
    for noun in clause.objects[:1]:
        verb = base_form(f"{noun.head.removesuffix('er')}ing")
        is_amateur = not lexicon.is_occupation(noun.head) or "avid" in noun.terms
        is_keen = {"slow", "fast", "bad", "terrible"}.isdisjoint(noun.terms)
        if noun.head.endswith("er") and verb in lexicon.PASTIMES and is_amateur and is_keen:
            activity = word_phrase(gerund(verb), noun.start)
            yield from stated(clause, "has_habit", [activity], "activity")
