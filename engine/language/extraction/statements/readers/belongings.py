"""What someone owns and uses."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import (
    Ends,
    Fact,
    Holds,
    ended,
    stated,
)
from engine.language.extraction.statements.lexicon import SOFTWARE
from engine.language.extraction.statements.phrases import (
    Phrase,
)
from engine.language.extraction.vocabulary import WordType, word_set, word_type

_BUYING = word_set("buy purchase get order inherit lease")
_PARTING = word_set("sell donate scrap return total lose trade ditch")
_FOR_ANOTHER = regex.compile(r" (?:gift|present|for (?:my|her|him|them|a friend)(?! birthday)) ")
_OF_THINGS = lexicon.COLORS | word_set("vintage antique leather wooden electric")
_TOOLS = word_set("app editor software browser tool planner")


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if clause.holds and verb in ("own", "have", "drive", "ride"):
        yield from _owns(clause, [each for each in clause.objects if _is_owned(clause, each)])
    elif clause.holds and verb == "use":
        tools = clause.objects if clause.negated else filter(_is_tool, clause.objects)
        yield from stated(clause, "uses", tools)
        if " instead of " in clause.rest and clause.is_change and not clause.negated:
            yield from ended("uses", clause.after("of"))
    elif clause.happened:
        yield from _changed(clause)


def _changed(clause: Clause) -> Iterator[Fact]:
    verb, objects = clause.verb, clause.objects
    gone = (
        clause.following("rid of", "away", "out", "in")
        if verb in ("get", "give", "throw", "trade")
        else []
    )
    if verb == "lose" and not any(map(is_thing, objects)):
        return
    if verb in _PARTING or (verb in ("give", "throw") and " away " in clause.rest):
        gone = gone or objects
    if (gone and clause.next_word != "out") or (gone and verb == "throw"):
        yield from _gone(clause, gone)
        if verb == "trade":
            yield from _owns(
                clause, [each for each in clause.after("for") if is_thing(each) or each.name]
            )
    elif verb in _BUYING and not _FOR_ANOTHER.search(clause.rest):
        is_sure = verb in ("buy", "purchase")
        objects = objects or (clause.antecedent if is_sure else [])
        yield from _owns(
            clause, [o for o in objects if is_thing(o) or (is_sure and _is_product(o))]
        )
    elif verb in ("switch", "migrate", "upgrade", "replace", "swap"):
        old = clause.after("from") or (objects if verb in ("replace", "swap") else [])
        yield from _gone(clause, old)
        for new in clause.after("to", "with", "for")[:1]:
            if is_thing(new):
                yield from _owns(clause, [new])
                for kind in {"phone", "laptop", "car"} & {
                    new.head,
                    *lexicon.broader_terms(new.terms[0]),
                }:
                    yield Ends("owns", terms=(kind,), is_implied=True)
            elif _is_tool(new) and not lexicon.is_medication(new.head):
                yield Holds("uses", new)
    elif verb in ("cancel", "uninstall", "delete", "drop", "stop"):
        for phrase in objects:
            terms = tuple(
                t for t in phrase.terms if t not in ("membership", "subscription", "account")
            )
            if terms and (phrase.name or terms != phrase.terms):
                yield from (Ends("uses", terms=terms), Ends("member_of", terms=terms))


def _gone(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    is_replaced = regex.search(
        r" (?:with|for|to|bought|got) ", clause.sentence.line(clause.position + 1)
    )
    for phrase in phrases:
        # "My old laptop" may not be the one that an earlier text told of.
        if "old" not in phrase.dropped or phrase.has_capital or is_replaced:
            yield from ended("owns uses", [phrase])


def _owns(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    # "A bag of flour" is flour.
    for phrase in (each for each in phrases if clause.sentence.word(each.end) != "of"):
        is_car = clause.verb == "drive" and phrase.head not in ("bus", "tractor")
        yield from stated(clause, "owns", [phrase], "thing", ("car",) if is_car else ())
        if is_car and clause.is_change and not (clause.negated or clause.is_addition):
            yield Ends("owns", terms=("car",), is_implied=True)


def _is_owned(clause: Clause, phrase: Phrase) -> bool:
    if clause.verb == "own":
        return not lexicon.relationship(phrase.head)
    if clause.verb == "have":
        is_model = (
            _is_product(phrase)
            and len(phrase.terms) > 1
            and clause.sentence.word(phrase.end) in ("", ".", ",", "and")
        )
        is_collection = phrase.head == "collection" and len(phrase.terms) > 1
        return (
            is_thing(phrase)
            or is_model
            or is_collection
            or (clause.negated and phrase.name is not None)
        )
    is_mine = phrase.determiner in ("a", "an", "my", "our") or clause.negated
    return is_mine and (is_thing(phrase) or phrase.has_capital)


def is_thing(phrase: Phrase) -> bool:
    is_unspecific = phrase.text in ("gear", "equipment", "machine") or phrase.terms[0] in (
        "class",
        "tea",
        "ear",
    )
    if is_unspecific or phrase.determiner in ("no", "his", "her", "their") or "'s" in phrase.text:
        return False
    words = phrase.terms
    if phrase.head in ("model", "project", "account", "app", "membership") and not phrase.name:
        return False
    is_model = phrase.name and not lexicon.THINGS.isdisjoint(words)
    # What has a colour or a material is a thing, whatever its noun.
    is_model = is_model or (words[0] in _OF_THINGS and len(words) > 1 and not _is_alive(phrase))
    return bool(
        phrase.head in lexicon.THINGS
        or is_model
        or words[0] in lexicon.CARS - {"car", "truck", "van", "civic"}
    )


def _is_alive(phrase: Phrase) -> bool:
    is_body = phrase.head in (
        "hair",
        "eye",
        "skin",
        "nail",
        "spot",
        "mark",
        "thumb",
        "flag",
        "belt",
    )
    return (
        is_body
        or phrase.head in lexicon.FOODS | lexicon.ANIMALS | lexicon.VAGUE
        or phrase.has_capital
    )


def _is_product(phrase: Phrase) -> bool:
    return phrase.name is not None and phrase.determiner in ("a", "an")


def _is_tool(phrase: Phrase) -> bool:
    is_particular = phrase.has_capital and (phrase.head in _TOOLS or is_thing(phrase))
    is_software = phrase.text in SOFTWARE or (
        phrase.text.isalpha() and word_type(phrase.text.lower()) is WordType.UNLISTED
    )
    is_aid = phrase.head in ("wheelchair", "cane", "cpap") or phrase.text in (
        "screen reader",
        "hearing aids",
    )
    return bool(phrase.name or is_particular or is_software or is_aid)
