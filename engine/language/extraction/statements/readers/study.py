"""Schools, subjects and languages."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.complements import is_time, with_of
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, replacing, stated
from engine.language.extraction.statements.inflection import gerund
from engine.language.extraction.statements.job_titles import is_student
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.statements.places import is_known_place, is_likely_place, places
from engine.language.extraction.statements.readers.work import occupation
from engine.language.extraction.vocabulary import CALENDAR, WordType, word_set, word_type

SCHOOLS = word_set("school college university uni academy institute")
_STAGE = regex.compile(
    r"(?: \w+ly| still)? (?:an? (?:senior|junior) (?:in|at)"
    r"|in my \w+ (?:year|semester) (?:of|at|in))(?= )"
)
_STUDYING = regex.compile(r" (?:studying|majoring in)(?= )")
_FORMATS = word_set("online camp level night evening summer private group weekly")
_LATELY = regex.compile(r" (?:just|recently|finally|today|yesterday|(?:last|this) (?!year)\w+) ")
_UNDATED = regex.compile(r" (?:in [a-z]+ (?:, .*)?| )")
_DEGREES = word_set("degree phd master bachelor mba doctorate diploma")
_NO_STUDENT = (Ends("studies_at"), Ends("works_as", terms=("student",)))
# These end the name of a school: "Craigie Primary".
_LEVELS = word_set("primary elementary middle high prep secondary grammar state")


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if verb == "graduate" and clause.is_past and not clause.negated:
        schools = clause.after("from") or [o for o in clause.objects if o.head in SCHOOLS]
        yield from stated(clause, "graduated_from", schools[:1], "organization")
        if clause.happened:
            yield from ended("studies_at", [each for each in schools if each.name])
        if clause.happened and (_LATELY.search(clause.line) or _UNDATED.fullmatch(clause.rest)):
            yield from _NO_STUDENT
    elif verb == "drop" and clause.happened:
        left = clause.following("out of")
        is_any = (clause.rest == " out " and clause.head.i == clause.position) or any(
            o.text in SCHOOLS for o in left
        )
        yield from _NO_STUDENT if is_any else ended("studies_at studies has_habit", left)
    elif verb in ("finish", "complete") and clause.happened:
        is_done = any(o.head in _DEGREES and o.determiner == "my" for o in clause.objects[:1])
        is_recent = _LATELY.search(clause.line) or len(clause.rest.split()) == 2
        yield from _NO_STUDENT if is_done and is_recent else ()
    elif (verb in ("enroll", "enrol") and clause.happened) or (
        verb == "be" and clause.holds and clause.next_word == "enrolled"
    ):
        yield from _school(clause, clause.after("at"))
    elif verb == "start" and clause.happened:
        yield from _school(
            clause, [o for o in clause.objects if o.head in SCHOOLS and not o.determiner]
        )
        if regex.search(r" (?:grade|year \d+|school|kindergarten|reception) at ", clause.rest):
            yield from _school(clause, [o for o in clause.after("at") if o.name])
    elif verb == "transfer" and clause.happened and not clause.objects:
        schools = [each for each in clause.after("to") if _is_named_school(clause, each)]
        yield from _school(clause, schools)
    elif verb in ("change", "switch") and clause.happened and " major to " in clause.rest:
        yield from replacing(clause, "studies", clause.after("to")[:1], "subject")
    elif clause.holds:
        yield from _present(clause)
    elif verb in ("study", "major") and clause.tense is Tense.PAST and not clause.negated:
        yield from _studied(clause)


def _present(clause: Clause) -> Iterator[Fact]:
    verb, objects = clause.verb, clause.objects
    if verb in ("study", "attend"):
        yield from occupation(clause, [*filter(is_student, clause.after("as"))])
    if verb == "study":
        subjects = [with_of(clause.sentence, o) for o in objects if not o.determiner]
        yield from stated(clause, "studies", subjects)
        yield from _school(clause, [each for each in clause.after("at") if _is_school(each)])
    elif verb == "major":
        yield from replacing(clause, "studies", clause.following("in")[:1], "subject")
    elif verb == "learn" and (clause.tense is not Tense.PRESENT or clause.ceased):
        skills = objects or clause.following("to play", "how to play", "to speak")
        yield from stated(clause, "studies", [*filter(_is_skill, skills)] or _learning_to(clause))
    elif verb == "teach" and clause.sentence.word(clause.position + 1) == "myself":
        yield from stated(clause, "studies", [*filter(_is_skill, objects)] or _learning_to(clause))
    elif verb == "know":
        known = [each for each in objects if each.head in lexicon.LANGUAGES]
        yield from stated(clause, "speaks", known, "language")
    elif verb == "speak":
        yield from stated(clause, "speaks", _languages(clause), "language")
    elif verb in ("attend", "go"):
        yield from _school(clause, _attended(clause))
        yield from _for_subject(clause, _attended(clause))
    elif verb == "work":
        degrees = [o for o in clause.following("on", "towards", "toward") if o.head in _DEGREES]
        for degree in degrees:
            is_in = clause.sentence.word(degree.end) == "in"
            yield from stated(
                clause, "studies", clause.phrases(degree.end + 1) if is_in else [degree]
            )
    elif (
        verb in ("do", "pursue", "get", "finish", "earn")
        and objects
        and objects[0].head in _DEGREES
    ):
        fields = [o for o in clause.after("in")[:1] if not is_known_place(o.text.casefold())]
        yield from stated(clause, "studies", fields)
        yield from _school(clause, clause.after("at"))
    elif verb == "take" and objects and objects[0].head in ("class", "course", "lesson"):
        if len(objects[0].terms) > 1 and _FORMATS.isdisjoint(objects[0].terms):
            yield from stated(clause, "studies", [_without_head(objects[0])])
        if clause.sentence.word(objects[0].end) in ("in", "on"):
            fields = clause.phrases(objects[0].end + 1)
            yield from stated(clause, "studies", [*filter(_is_field, fields)])
    elif verb == "be":
        if not clause.negated and (doing := _STUDYING.search(clause.rest)):
            subjects = clause.phrases(clause.position + 1 + clause.rest[: doing.end()].count(" "))
            yield from stated(clause, "studies", [o for o in subjects if not o.determiner])
        if clause.next_word == "fluent" or (objects and objects[0].head == "speaker"):
            yield from stated(clause, "speaks", _languages(clause), "language")
        elif objects and objects[0].head == "major" and len(objects[0].terms) > 1:
            yield from stated(clause, "studies", [_without_head(objects[0])], "subject")
        elif objects and objects[0].head in ("graduate", "grad", "alum", "alumna", "alumnus"):
            schools = [each for each in clause.after("from", "of") if _is_school(each)]
            yield from stated(clause, "graduated_from", schools[:1], "organization")
        elif objects and is_student(objects[0]):
            schools = clause.after("at") or [o for o in clause.after("in") if o.head in SCHOOLS]
            yield from _school(clause, schools)
            yield from stated(clause, "studies", [*filter(_is_field, clause.after("in", "of"))])
        else:
            stage = _STAGE.match(clause.rest)
            named = clause.phrases(clause.position + 1 + stage[0].count(" ")) if stage else []
            inside = clause.following("in", "back in") or [
                o for o in clause.following("at") if o.text in ("college", "university", "uni")
            ]
            schools = [o for o in named or inside if o.head in SCHOOLS]
            yield from _school(clause, schools)
            yield from _for_subject(clause, schools)


def _studied(clause: Clause) -> Iterator[Fact]:
    """What someone studied at a school stays true of them, unlike what they studied last night."""
    if clause.subject.lower_ not in ("i", "he", "she"):
        return
    if clause.verb == "major" or any(map(_is_school, clause.after("at") or clause.after("in"))):
        for subject in clause.following("in") if clause.verb == "major" else clause.objects:
            if not (subject.determiner or subject.is_vague):
                yield Holds("has_trait", subject.reworded(f"studied {subject.text}"), "trait")


def _attended(clause: Clause) -> list[Phrase]:
    for phrase in clause.objects if clause.verb == "attend" else clause.following("to"):
        if phrase.head in SCHOOLS and clause.sentence.word(phrase.end) == "at":
            return clause.after("at")
        # In the simple present, what one attends by name is a school.
        is_attended = (
            clause.verb == "attend" and clause.tense is Tense.PRESENT and not phrase.determiner
        )
        is_rare = (
            word_type(phrase.text.lower()) in (WordType.PROPER, WordType.UNLISTED)
            and " " not in phrase.text
        )
        is_named = (phrase.name and phrase.head in _LEVELS) or (is_attended and is_rare)
        if is_named or not SCHOOLS.isdisjoint((phrase.terms[0], phrase.terms[-1])):
            return [phrase]
    return []


def _for_subject(clause: Clause, schools: list[Phrase]) -> Iterator[Fact]:
    """Reads "I go to college for nursing"."""
    for school in schools[:1]:
        if clause.sentence.word(school.end) == "for":
            subjects = clause.phrases(school.end + 1)
            bare = [o for o in subjects if not (o.determiner or o.dropped or o.text == "free")]
            yield from stated(clause, "studies", bare)


def _without_head(phrase: Phrase) -> Phrase:
    return word_phrase(phrase.text.rpartition(" ")[0] or phrase.text, phrase.start)


def _school(clause: Clause, schools: list[Phrase]) -> Iterator[Fact]:
    return replacing(clause, "studies_at", schools[:1], "organization")


def _is_school(phrase: Phrase) -> bool:
    return phrase.name is not None or phrase.head in SCHOOLS


def _is_named_school(clause: Clause, phrase: Phrase) -> bool:
    """People are also transferred to offices and wards."""
    is_academic = regex.search(" (?:semester|credits|major|campus|degree) ", clause.sentence.line())
    is_initials = phrase.text.isupper() and not is_likely_place(phrase.text.casefold())
    is_named = phrase.head in _LEVELS or not SCHOOLS.isdisjoint(phrase.terms)
    is_school = is_academic or is_initials or is_named
    return bool(phrase.name and is_school)


def _learning_to(clause: Clause) -> list[Phrase]:
    """The skill in "I am learning how to knit"."""
    position = clause.complement + (clause.next_word == "how") + 1
    verb = clause.sentence.word(position)
    is_skill = verb in lexicon.PASTIMES or verb in ("drive", "fly")
    if clause.sentence.word(position - 1) != "to" or not is_skill:
        return []
    return [word_phrase(gerund(verb), position)]


def _is_field(phrase: Phrase) -> bool:
    is_other = phrase.head in SCHOOLS | {"person", "need", "town"} or is_time(phrase)
    is_other |= phrase.terms[0] in CALENDAR
    return not (phrase.determiner or phrase.has_capital or is_other or places([phrase]))


def _is_skill(phrase: Phrase) -> bool:
    is_listed = lexicon.kind_of(phrase.head) in ("language", "activity")
    return bool(phrase.name or is_listed or phrase.head in lexicon.INSTRUMENTS)


def _languages(clause: Clause) -> list[Phrase]:
    words = enumerate(clause.sentence.words[: clause.end])
    listed = [
        word_phrase(word, position)
        for position, word in words
        if position > clause.position and word in lexicon.LANGUAGES
    ]
    # A name that is listed with a language is one too.
    others = [each for each in clause.objects if each.name and each.head not in lexicon.LANGUAGES]
    return listed + others if listed else []
