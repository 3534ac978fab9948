"""Reads what is said of a noun that someone has: "my favourite city is Porto"."""

from collections.abc import Iterator
from dataclasses import replace

import regex

from engine.language.extraction.relatives import RELATIONSHIPS
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Ends, Fact, Holds, replacing, stated
from engine.language.extraction.statements.favorites import identified
from engine.language.extraction.statements.inflection import singular
from engine.language.extraction.statements.job_titles import is_job_title
from engine.language.extraction.statements.lists import things_or_activities
from engine.language.extraction.statements.phrase_bounds import POSSESSIVES
from engine.language.extraction.statements.phrases import Phrase, phrase_at
from engine.language.extraction.statements.places import may_be_home, places
from engine.language.extraction.statements.readers.belongings import ONE_AT_A_TIME, banks_with
from engine.language.extraction.statements.readers.employers import employer, names
from engine.language.extraction.statements.readers.endings import gone
from engine.language.extraction.statements.readers.plans import becoming
from engine.language.extraction.statements.readers.tastes import referent, taste
from engine.language.extraction.statements.readers.work import occupation
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.things import is_thing
from engine.language.extraction.vocabulary import word_set

FAVORITE = word_set("favorite favourite fav fave favorites favourites")
_PASTIMES = word_set("hobby hobbies passion passions obsession interests pastime pastimes")
# "Chess is my thing", but not "my life is a mess".
_FIGURES = word_set("thing life jam forte hero weakness")
_OF_THE_MOMENT = word_set("part memory moment feature option idea")
_HOMES = word_set("home flat apartment house place")


def attributes(clause: Clause) -> Iterator[tuple[int, Fact]]:
    """Each fact with the position of its owner."""
    sentence = clause.sentence
    is_over = clause.verb == "be" and clause.holds and not clause.negated
    if (clause.happened or is_over) and _owner(sentence, clause.subject.i) == clause.start:
        yield from ((clause.start, fact) for fact in gone(clause))
    if clause.verb not in ("be", "include") or not clause.holds:
        return
    for position in range(clause.start + 1, clause.end):
        if sentence.word(position) == "," and position > clause.position:
            break
        if (owner := _owner(sentence, position)) is None:
            continue
        word = sentence.word(position)
        is_figure = word in _FIGURES and clause.position < owner == position - 1 == clause.end - 2
        if word in FAVORITE or word in _PASTIMES or is_figure:
            yield from ((owner, fact) for fact in _favorites(clause, owner, position))
            break
    if _owner(sentence, clause.subject.i) == clause.start:
        yield from ((clause.start, fact) for fact in _equated(clause))


def _owner(sentence: ParsedSentence, position: int) -> int | None:
    for before in range(position - 1, max(position - 6, -1), -1):
        if sentence.word(before) == "all":
            continue
        if sentence.word(before) in POSSESSIVES:
            return before
        if sentence.tag(before) == "POS":
            return before - 1
        if (
            sentence.tag(before)[:2] in ("IN", "VB", "CC", "DT", "PR")
            or singular(sentence.word(before)) in RELATIONSHIPS
        ):
            break
    return None


def _favorites(clause: Clause, owner: int, position: int) -> Iterator[Fact]:
    sentence = clause.sentence
    if position < clause.position:
        start, limit = clause.complement + (clause.next_word == "called"), clause.end
    else:
        start, limit = clause.start, clause.position
    liked = [
        replace(each, determiner="") if each.determiner == "the" else each
        for each in things_or_activities(sentence, start, limit)
    ]
    if position < clause.position and sentence.word(position) in FAVORITE:
        liked = identified(clause, position, liked)
    if position > clause.position and clause.subject.lower_ in ("it", "that", "they", "which"):
        liked = referent(clause)
    if singular(sentence.word(position + 1)) in _OF_THE_MOMENT:
        return
    is_liking = sentence.word(position - 1) != "least"
    # "One of my favourites" and "my second favourite" leave room for others.
    is_only = sentence.word(owner - 1) != "of" and {*sentence.words[owner + 1 : position]} <= {
        "new",
        "'s",
    }
    terms = _favorite_terms(sentence, position) if is_only else ()
    for fact in taste(clause, liked, is_liking=is_liking):
        if isinstance(fact, Holds) and terms and not clause.negated:
            yield replace(fact, terms=(*terms, *fact.terms))
            if not clause.is_addition:
                yield Ends("likes", terms=terms, is_implied=True)
        else:
            yield fact


def _favorite_terms(sentence: ParsedSentence, position: int) -> tuple[str, ...]:
    """The terms of a kind of which there is one favourite at a time."""
    kind = phrase_at(sentence, position + 1, position + 4)
    if sentence.word(position) not in FAVORITE or not kind or kind.is_vague:
        return ()
    is_one = sentence.tag(kind.end - 1) == "NN" and sentence.tag(kind.end) not in ("IN", "TO")
    return ("favorite", *(term.replace("colour", "color") for term in kind.terms)) if is_one else ()


def _equated(clause: Clause) -> Iterator[Fact]:
    noun, values = clause.subject.lower_, clause.objects[:1]
    if regex.search(
        " (?:old|first|last|next|dream|other|second|ideal|favou?rite) (?!language)",
        clause.sentence.line(clause.start, clause.position),
    ):
        return
    if noun in ("major", "degree"):
        values = clause.following("in")[:1] or values
    if noun in ("major", "degree") and values and not values[0].determiner:
        yield from replacing(clause, "studies", values, "subject")
    elif noun in ("goal", "plan", "aim", "ambition"):
        yield from stated(
            clause, "plans", becoming(clause.following("to be", "to become")), "activity"
        )
    elif noun in ("job", "profession", "occupation") and values and is_job_title(values[0]):
        yield from occupation(clause, values)
    elif noun == "employer":
        yield from replacing(clause, "works_at", [v for v in values if v.name], "organization")
    elif noun in ("language", "tongue") and clause.next_word in lexicon.LANGUAGES:
        yield from stated(clause, "speaks", values, "language")
    elif noun == "bank":
        yield from banks_with(clause, values)
    elif noun == "hometown":
        yield from stated(clause, "comes_from", places(values), "place")
    elif noun in _HOMES and clause.subject.i == clause.start + 1:
        towns = places(clause.following("in") or (values if noun == "home" else []))[:1]
        is_sure = clause.next_word == "in" or all(may_be_home(t.text.casefold()) for t in towns)
        yield from stated(clause, "lives_in", towns if is_sure else [], "place")
    elif noun == "job" and clause.subject.i == clause.start + 1:
        yield from stated(clause, "works_on", [o for o in clause.following("in") if _is_field(o)])
        yield from employer(clause, names(clause.following("at", "with")))
    elif noun == "diet" and values and values[0].text in lexicon.DIETS:
        yield from stated(clause, "follows_diet", values, "diet")
    elif noun in ("hair", "eyes") and values and values[0].terms[-1] in lexicon.LOOKS:
        looks = [each for each in clause.objects if each.terms[-1] in lexicon.LOOKS]
        yield from stated(clause, "has_trait", [o.reworded(f"{o.text} {noun}") for o in looks])
    elif noun in lexicon.THINGS and values and values[0].determiner in ("a", "an"):
        models = [each for each in values if each.has_capital or is_thing(each)]
        yield from stated(clause, "owns", models, "thing", (noun,))
        # "My work laptop" leaves room for another.
        is_only = {*clause.sentence.words[clause.start + 1 : clause.subject.i]} <= {"new"}
        if models and noun in ONE_AT_A_TIME and is_only and not clause.negated:
            yield Ends("owns", terms=(noun,), is_implied=True)


def _is_field(phrase: Phrase) -> bool:
    is_trouble = phrase.head in ("danger", "jeopardy", "limbo", "doubt", "flux")
    return not (is_trouble or phrase.determiner or phrase.has_capital or places([phrase]))
