"""Employers, occupations, colleagues and memberships."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Ends, Fact, replacing, stated
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.statements.places import is_likely_place, places
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_NOT_EMPLOYERS = word_set(
    "home night living money pace desk computer laptop speed capacity free weekend scale while"
    " morning evening afternoon shift silence bed industry field sector job work task"
)
_NOT_PROFESSIONAL = word_set(
    """
    amateur aspiring avid bad terrible good great big huge hobby home casual beginner novice slow
    fast keen decent poor former retired future wannabe pet dog cat plant proud confident
    """
)
# "A cautious driver" and "an excellent baker" need not be paid for it.
_ALSO_SKILLS = word_set(
    "baker builder cleaner cook dancer driver gardener painter planner singer writer"
)
_PRAISE = regex.compile(
    r"(?:ous|ful|ble|ing|ed|[el]ent|ic|ive|y)$(?<!delivery|wedding|pastry)|^safe$"
)
FORCES = word_set("army navy military marine force guard")
_BUSINESSES = word_set(
    "business company startup bakery cafe shop store restaurant agency studio salon farm"
)
_HEADS = word_set("ceo cto cfo coo founder cofounder owner president")
_SITES = word_set("farm ranch boat ship rig site plantation")
GROUPS = word_set(
    "club team troupe band choir gym society league union association group church orchestra"
    " party guild"
)


def read(clause: Clause) -> Iterator[Fact]:
    if not clause.holds:
        return
    verb = clause.verb
    if verb == "work" or (verb == "be" and clause.next_word == "employed"):
        yield from _works(clause)
    elif verb == "report":
        yield from replacing(clause, "reports_to", names(clause.following("to")), "person")
    elif verb in ("play", "sing", "belong"):
        yield from stated(clause, "member_of", _teams(clause), "organization")
    elif verb == "teach" and clause.tense is Tense.PRESENT:
        yield from _teaches(clause)
    elif verb == "have" and any(each.head == "job" for each in clause.objects):
        if not clause.negated:
            yield from job(clause)
        elif clause.objects[0].text == "job" and clause.denies(clause.objects[0]):
            yield from (Ends("works_at"), Ends("works_as"))
    elif verb == "run":
        own = [each for each in clause.objects if each.determiner in ("a", "an", "my")]
        yield from employer(clause, [o for o in own if o.head in _BUSINESSES], replaces=False)
    elif verb == "be":
        yield from roles(clause)
        yield from employer(clause, _has_been_at(clause))


def _teams(clause: Clause) -> list[Phrase]:
    if clause.verb == "belong":
        return clause.following("to")
    teams = [each for each in clause.following("for") if each.name or each.determiner == "the"]
    return teams + _groups(clause.after("in"))


def _teaches(clause: Clause) -> Iterator[Fact]:
    schools = clause.after("at")
    yield from employer(clause, schools)
    if schools or any(not each.determiner for each in clause.objects):
        yield from stated(
            clause, "works_as", [word_phrase("teacher", clause.position)], "occupation"
        )


def _has_been_at(clause: Clause) -> list[Phrase]:
    """The employer in "I have been at Siemens for five years"."""
    if clause.tense is not Tense.PERFECT or not regex.search(
        " (?:years?|months|since) ", clause.rest
    ):
        return []
    firms = [
        each for each in names(clause.following("at")) if not is_likely_place(each.text.casefold())
    ]
    return [each for each in firms if each.head not in ("university", "college")]


def _works(clause: Clause) -> Iterator[Fact]:
    if clause.ceased and clause.rest.strip() in ("", "anymore"):
        yield from (Ends("works_at"), Ends("works_as"))
    is_simple = clause.tense is Tense.PRESENT
    sites = [each for each in clause.following("on") if each.head in _SITES]
    if is_simple and sites:
        yield from employer(clause, sites)
    elif clause.next_word in ("out", "on", "through", "towards", "with"):
        for link in ("on", "with"):
            lasting = [
                o for o in clause.following(link) if o.name or (is_simple and not o.determiner)
            ]
            yield from stated(clause, f"works_{link}", lasting)
        if not is_simple or clause.next_word == "out":
            return
    yield from job(clause)
    if clause.rest in (" at ", " for "):
        yield from employer(clause, clause.antecedent, replaces=False)
    is_lasting = clause.tense is not Tense.PROGRESSIVE or clause.following("in a", "in an")
    if is_lasting and not clause.after("at"):
        yield from _works_in(clause)


def _works_in(clause: Clause) -> Iterator[Fact]:
    """One works in a bank or in marketing. To work in Berlin is neither."""
    for phrase in clause.after("in"):
        if phrase.has_capital or places([phrase]) or phrase.head in _NOT_EMPLOYERS:
            continue
        if phrase.determiner:
            yield from employer(clause, [phrase], replaces=False)
        else:
            yield from stated(clause, "works_on", [phrase])


def job(clause: Clause) -> Iterator[Fact]:
    yield from employer(clause, clause.after("at") or _paid_by(clause))
    yield from occupation(
        clause, [each for each in clause.after("as") if not each.name or is_job_title(each)][:1]
    )


def _paid_by(clause: Clause) -> list[Phrase]:
    """Not "for 12 years" or "for money"."""
    phrases = clause.after("for", "by")
    return [
        each
        for each in phrases
        if each.name or each.determiner or word_type(each.text) is not WordType.COMMON
    ]


def employer(clause: Clause, phrases: list[Phrase], *, replaces: bool = True) -> Iterator[Fact]:
    employers = [each for each in phrases if each.name or each.head not in _NOT_EMPLOYERS]
    read_as = replacing if replaces else stated
    yield from read_as(clause, "works_at", employers, "organization")


def occupation(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    for phrase in phrases:
        # A student may have a job too.
        read_as = stated if phrase.head == "student" else replacing
        yield from read_as(clause, "works_as", [phrase.reworded(_title(phrase))], "occupation")


def _title(phrase: Phrase) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in phrase.text.split())


def is_job_title(phrase: Phrase) -> bool:
    modifiers = {*phrase.dropped, *phrase.terms[:-1]}
    if phrase.head in ("trainer", "groomer", "walker"):
        modifiers -= {"dog", "pet"}
    if phrase.head in _ALSO_SKILLS and any(map(_PRAISE.search, modifiers)):
        return False
    return (
        lexicon.is_occupation(phrase.head)
        and _NOT_PROFESSIONAL.isdisjoint(modifiers)
        and (phrase.head != "owner" or not modifiers.isdisjoint(("business", "shop", "store")))
        and phrase.text not in ("assistant", "model", "language model", "lead", "guide", "agent")
        and phrase.determiner in ("", "a", "an", "the")
        and "'s" not in phrase.text
        and phrase.text.lower().endswith(phrase.head)
    )


def roles(clause: Clause) -> Iterator[Fact]:
    """What follows "I am" or "I became"."""
    sentence, phrases = clause.sentence, list(clause.objects)
    # "I'm Tom, a teacher."
    if phrases and sentence.line(phrases[-1].end, phrases[-1].end + 2) in (" , a ", " , an "):
        phrases += clause.phrases(phrases[-1].end + 1)
    for phrase in phrases:
        link, linked = sentence.word(phrase.end), clause.phrases(phrase.end + 1)[:1]
        if phrase.head in ("member", "part") and link in ("of", "at"):
            groups = linked if phrase.head == "member" else _groups(linked)
            yield from stated(clause, "member_of", groups, "organization")
        elif is_job_title(phrase) and " of hono" not in clause.rest:
            yield from occupation(clause, [phrase])
            if link in ("at", "for", "with", "of", "in") and not is_student(phrase):
                by_name = names(linked) if link in ("for", "with") or phrase.head in _HEADS else []
                yield from employer(clause, clause.after("at") or by_name)
    inside = clause.following("in", "on")
    yield from employer(clause, [each for each in inside if each.head in FORCES])
    yield from stated(clause, "member_of", _groups(inside), "organization")


def is_student(phrase: Phrase) -> bool:
    return phrase.head in ("student", "undergrad", "undergraduate", "freshman", "sophomore")


def names(phrases: list[Phrase]) -> list[Phrase]:
    return [phrase for phrase in phrases if phrase.name]


def _groups(phrases: list[Phrase]) -> list[Phrase]:
    return [each for each in phrases if each.head in GROUPS - {"gym", "church", "party", "group"}]
