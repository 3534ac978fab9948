"""Employers, occupations and colleagues."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.complements import with_of
from engine.language.extraction.statements.facts import Ends, Fact, replacing, stated
from engine.language.extraction.statements.job_titles import (
    is_job_title,
    is_student,
    may_be_job_title,
)
from engine.language.extraction.statements.phrases import Phrase, word_phrase
from engine.language.extraction.statements.places import places
from engine.language.extraction.statements.readers.employers import (
    NOT_EMPLOYERS,
    employer,
    has_been_at,
    is_employer,
    is_firm,
    is_with,
    may_employ,
    names,
    paid_by,
)
from engine.language.extraction.vocabulary import word_set

FORCES = word_set("army navy military marine force guard")
_BUSINESSES = word_set(
    "business company startup bakery cafe shop store restaurant agency studio salon farm"
    " daycare bar gym hotel charity nonprofit clinic boutique brewery bookstore"
)
WORKPLACES = _BUSINESSES | word_set("hospital school bank office factory firm")
_HEADS = word_set("ceo cto cfo coo founder cofounder owner president")
_BY_TRADE = regex.compile(r" (?:by (?:trade|profession|training)|for a living) ")
_UNPAID = regex.compile(
    r"^ (?:of hono|at heart |for fun |as a hobby |in my (?:spare|free) time "
    r"|(?:for|in|of) (?:my|our) (?:\S+ ){0,3}(?:family|team|trip|house|club) (?!at )"
    r"|(?:at|in) (?:the|a) (?:\w+ )?(?:fair|party|wedding|contest|event) |at home )"
)
_AS_A_JOB = regex.compile(r"(?:(?:make|earn) (?:a|my) living|practi[cs]e) as an? ")
_CARRIERS = word_set("uber lyft doordash ups fedex dhl amazon deliveroo")
FIELDS = {"real estate", "customer service"} | word_set(
    """
    retail construction security sales marketing finance accounting insurance IT HR tech healthcare
    advertising publishing banking education law hospitality logistics manufacturing
    teaching nursing
    """
)
_WAY_OF_WORKING = regex.compile(r" (for myself|(?:two|three|[23]) jobs|long hours) ")
_SERVED = word_set("people animal adult senior teen teenager youth patient family veteran refugee")
_PARTS_OF_PROGRAMS = lexicon.COMPUTING - {"service", "data"}
_SITES = word_set("farm ranch boat ship rig site plantation")


def read(clause: Clause) -> Iterator[Fact]:
    if not clause.holds:
        return
    verb = clause.verb
    if verb in ("work", "intern", "freelance") or (verb == "be" and clause.next_word == "employed"):
        yield from _works(clause)
    elif _AS_A_JOB.match(f"{verb}{clause.rest}"):
        yield from job(clause)
    elif verb == "serve":
        yield from employer(clause, [o for o in clause.following("in") if o.head in FORCES])
    elif verb == "drive":
        firms = [o for o in clause.following("for") if o.head in _CARRIERS]
        yield from employer(clause, firms, replaces=False)
    elif verb == "report":
        yield from replacing(clause, "reports_to", names(clause.following("to")), "person")
    elif verb == "teach" and clause.tense is Tense.PRESENT and " myself " not in clause.rest:
        yield from _teaches(clause)
    elif verb == "have" and any(each.head == "job" for each in clause.objects):
        if not clause.negated:
            yield from job(clause)
        elif clause.objects[0].text == "job" and clause.denies(clause.objects[0]):
            yield from (Ends("works_at"), Ends("works_as"))
    elif verb in ("run", "manage", "lead", "head") or (verb == "have" and " own " in clause.rest):
        if any(each.head in ("team", "department") for each in clause.objects):
            yield from employer(clause, names(clause.after("at")))
        own = [each for each in clause.objects if each.determiner in ("a", "an", "my")]
        yield from employer(clause, [o for o in own if o.head in _BUSINESSES], replaces=False)
    elif (
        verb in ("love", "like", "enjoy", "hate")
        and clause.next_word == "being"
        and not clause.negated
    ):
        yield from occupation(
            clause,
            [
                o
                for o in clause.following("being")
                if o.determiner in ("a", "an") and lexicon.is_occupation(o.head) and is_job_title(o)
            ],
        )
    elif verb == "be":
        yield from roles(clause)
        yield from employer(clause, has_been_at(clause) or is_with(clause))
    if " for a living " in clause.rest and verb == "do":
        yield from stated(clause, "works_on", clause.objects[:1])


def _teaches(clause: Clause) -> Iterator[Fact]:
    schools = clause.after("at")
    yield from employer(clause, schools)
    for taught in clause.objects:
        if not (taught.determiner or taught.is_vague or lexicon.relationship(taught.head)):
            yield from stated(clause, "works_on", [taught.reworded(f"teaching {taught.text}")])
    if schools or any(not each.determiner for each in clause.objects):
        yield from stated(
            clause, "works_as", [word_phrase("teacher", clause.position)], "occupation"
        )


def _works(clause: Clause) -> Iterator[Fact]:
    if clause.ceased and clause.rest.strip() in ("", "anymore", "any more", "there anymore"):
        yield from (Ends("works_at"), Ends("works_as"))
    if way := _WAY_OF_WORKING.match(clause.rest):
        text = "self-employed" if way[1] == "for myself" else f"works {way[1]}"
        yield from stated(clause, "has_trait", [word_phrase(text, clause.position)], "trait")
    is_simple = clause.tense is Tense.PRESENT
    sites = [each for each in clause.following("on") if each.head in _SITES]
    if is_simple and sites:
        yield from employer(clause, sites)
    elif clause.next_word in ("out", "on", "through", "towards", "with"):
        for link in ("on", "with"):
            lasting = [
                o for o in clause.following(link) if o.name or (is_simple and not o.determiner)
            ]
            if link == "on":
                yield from stated(clause, "works_on", lasting)
            else:
                yield from _works_with(clause, lasting)
        if not is_simple or clause.next_word == "out":
            return
    yield from job(clause)
    yield from stated(clause, "works_on", [o for o in clause.objects if o.text in FIELDS])
    if clause.rest in (" at ", " for ", " in "):
        yield from employer(clause, clause.antecedent, replaces=False)
    meant = [o for o in clause.place_meant if o.head in WORKPLACES or is_firm(o)]
    yield from employer(clause, meant, replaces=False)
    is_lasting = clause.tense is not Tense.PROGRESSIVE or clause.following("in a", "in an")
    if is_lasting and not any(map(is_employer, clause.after("at"))):
        yield from _works_in(clause)


def _works_with(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    """One works with people and animals, but uses a tool."""
    for phrase in phrases:
        is_living = phrase.head in _SERVED or lexicon.relationship(phrase.head)
        if phrase.text.lower() in lexicon.SOFTWARE:
            yield from stated(clause, "uses", [phrase])
        elif phrase.name or is_living or lexicon.is_occupation(phrase.head):
            yield from stated(clause, "works_with", [phrase])


def _works_in(clause: Clause) -> Iterator[Fact]:
    """One works in a bank or in marketing. To work in Berlin is neither."""
    for phrase in clause.after("in"):
        is_field = phrase.head in ("field", "industry", "sector") and len(phrase.terms) > 1
        if is_field and phrase.determiner == "the" and phrase.terms[0] != "same":
            yield from stated(clause, "works_on", [phrase])
        if phrase.has_capital or places([phrase]) or phrase.head in NOT_EMPLOYERS:
            continue
        if phrase.head in _PARTS_OF_PROGRAMS:
            continue
        if phrase.determiner:
            yield from employer(clause, [phrase], replaces=False)
        else:
            yield from stated(clause, "works_on", [phrase])


def job(clause: Clause) -> Iterator[Fact]:
    yield from employer(clause, clause.after("at") or paid_by(clause))
    titles = [each for each in clause.after("as") if not each.name or is_job_title(each)]
    # "It works as expected."
    nouns = [o for o in titles if o.determiner or clause.sentence.tag(o.end - 1)[:2] == "NN"]
    yield from occupation(clause, nouns[:1])


def occupation(clause: Clause, phrases: list[Phrase], *, replaces: bool = True) -> Iterator[Fact]:
    for phrase in phrases:
        title = with_of(clause.sentence, phrase)
        # A student may have a job too.
        read_as = replacing if replaces and not is_student(phrase) else stated
        yield from read_as(clause, "works_as", [title.reworded(_title(title))], "occupation")


def _title(phrase: Phrase) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in phrase.text.split())


def roles(clause: Clause) -> Iterator[Fact]:
    """What follows "I am" or "I became"."""
    sentence, phrases = clause.sentence, list(clause.objects)
    # "I'm Tom, a teacher."
    if phrases and sentence.line(phrases[-1].end, phrases[-1].end + 2) in (" , a ", " , an "):
        phrases += clause.phrases(phrases[-1].end + 1)
    for phrase in phrases:
        link, linked = sentence.word(phrase.end), clause.phrases(phrase.end + 1)[:1]
        if _BY_TRADE.match(sentence.line(phrase.end)):
            yield from occupation(clause, [phrase])
        elif phrase.text == "head" and link == "of" and not any(o.determiner for o in linked):
            yield from occupation(clause, [phrase])
            yield from employer(clause, clause.after("at"))
        elif "bit" in phrase.dropped or _UNPAID.search(sentence.line(phrase.end, clause.end)):
            continue
        elif is_job_title(phrase) or (link in ("at", "for") and _is_post(phrase, linked)):
            if phrase.determiner == "the" and not (link == "at" or _is_staff(clause, linked)):
                continue
            # A title that only its ending gives away, such as "cellist", may be a pastime.
            is_sure = lexicon.is_occupation(phrase.head) or clause.is_change or link == "at"
            yield from occupation(clause, [phrase], replaces=is_sure)
            if link in ("at", "for", "with", "of", "in") and not is_student(phrase):
                firms = [o for o in linked if o.name or is_firm(o) or o.head in _CARRIERS]
                by_name = firms if link in ("for", "with") or phrase.head in _HEADS else []
                by_name = by_name or [
                    o
                    for o in linked
                    if link in ("in", "for", "of") and (o.head in WORKPLACES or is_firm(o))
                ]
                yield from employer(clause, clause.after("at") or by_name)
    inside = clause.following("in", "on")
    yield from employer(clause, [each for each in inside if each.head in FORCES])
    yield from stated(
        clause, "works_on", [o for o in inside if o.text in FIELDS and clause.next_word == "in"]
    )


def _is_post(title: Phrase, linked: list[Phrase]) -> bool:
    """Before an employer, any noun for one who does something is a job: "a slinger at Skanska"."""
    return may_be_job_title(title) and any(
        each.head in WORKPLACES or (each.name and may_employ(each)) for each in linked
    )


def _is_staff(clause: Clause, linked: list[Phrase]) -> bool:
    """True of "the head chef of a hotel", unlike "the author of that email"."""
    return clause.is_change or any(each.name or each.determiner in ("a", "an") for each in linked)
