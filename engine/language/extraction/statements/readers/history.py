"""What stays true of someone's past: "former teacher", "had knee surgery", "been to Japan"."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Fact, Holds
from engine.language.extraction.statements.job_titles import is_job_title, is_student
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.places import is_known_place, places
from engine.language.extraction.statements.readers.study import SCHOOLS
from engine.language.extraction.statements.readers.work import FORCES
from engine.language.extraction.vocabulary import word_set

_OPERATION = regex.compile(r"(?:surgery|transplant|ectomy|plasty|bypass|stroke|heart attack)$")
_INJURING = word_set("break tear sprain fracture dislocate injure")
_BODY = word_set(
    "arm leg wrist ankle nose foot hand finger toe hip back neck knee shoulder elbow rib collarbone"
    " jaw acl meniscus hamstring"
)
_PRIZES = word_set("lottery medal award prize trophy championship scholarship title")
_WRITINGS = word_set("book novel memoir cookbook")
_AT_SCHOOL = regex.compile(r" (?:in|during|through) (high school|college|school|university) ")
_FOR_YEARS = regex.compile(r" for (?:\S+ ){1,3}years ")


def read(clause: Clause) -> Iterator[Fact]:
    if clause.subject.lower_ != "i":
        return
    if " used to " in clause.sentence.line(clause.start, clause.position):
        found = list(_former(clause)) if clause.verb in ("be", "work") else []
    else:
        found = list(_deeds(clause)) if clause.is_past and not clause.negated else []
    for opening, phrase in found:
        if not phrase.is_vague:
            yield Holds("has_trait", phrase.reworded(f"{opening} {phrase.text}"), "trait")


def _former(clause: Clause) -> Iterator[tuple[str, Phrase]]:
    for title in clause.objects if clause.verb == "be" else clause.after("as"):
        if title.determiner in ("a", "an") and is_job_title(title) and not is_student(title):
            yield "former", title


def _deeds(clause: Clause) -> Iterator[tuple[str, Phrase]]:
    """Each object, with the words that go before it."""
    verb, objects = clause.verb, clause.objects
    if verb in ("have", "undergo"):
        yield from (("had", o) for o in objects if _OPERATION.search(o.text))
    elif verb in _INJURING:
        yield from (("injured", o) for o in objects if o.head in _BODY and o.determiner == "my")
    elif verb == "win":
        yield from ((_with_article("won", o), o) for o in objects if o.head in _PRIZES)
    elif verb in ("write", "publish"):
        done = "wrote" if verb == "write" else "published"
        yield from ((_with_article(done, o), o) for o in objects if o.head in _WRITINGS)
    elif verb == "play" and _AT_SCHOOL.search(clause.rest):
        games = lexicon.ACTIVITIES | lexicon.INSTRUMENTS
        yield from (("used to play", o) for o in objects if o.head in games)
    elif verb in ("be", "travel", "visit") and clause.tense is Tense.PERFECT:
        goals = places(objects if verb == "visit" else clause.following("to"))
        known = [each for each in goals if is_known_place(each.text.casefold())]
        yield from ((_with_article("has been to", each), each) for each in known)
    elif verb in ("be", "serve", "work") and clause.tense is Tense.PAST:
        forces = [each for each in clause.following("in") if each.head in FORCES]
        yield from (("served in the", each) for each in forces)
        yield from _former(clause) if _FOR_YEARS.search(clause.rest) else ()
    elif verb in ("go", "attend") and clause.tense is Tense.PAST:
        for school in (objects if verb == "attend" else clause.following("to"))[:1]:
            # "I went to school" may have been this morning.
            is_higher = school.head in SCHOOLS and school.text != "school"
            if is_higher and not school.determiner:
                yield "attended", school


def _with_article(words: str, phrase: Phrase) -> str:
    return f"{words} {phrase.with_article.removesuffix(phrase.text)}".rstrip()
