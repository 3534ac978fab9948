"""What someone owns and uses."""

from collections.abc import Iterator

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Ends, Fact, Holds, ended, stated
from engine.language.extraction.statements.phrases import Phrase, phrases_at
from engine.language.extraction.statements.readers.employers import names
from engine.language.extraction.statements.things import (
    is_aid,
    is_borrowed,
    is_equipment,
    is_product,
    is_thing,
    is_tool,
)
from engine.language.extraction.vocabulary import word_set

_BUYING = word_set("buy purchase get order inherit lease")
_PARTING = word_set("sell donate scrap return total trade ditch")
_SWITCHING = word_set("switch migrate upgrade replace swap")
_CANCELLING = word_set("cancel uninstall delete drop stop abandon")
_CONTRACTS = word_set("membership subscription account")
# An upgrade to one of these replaces the last.
ONE_AT_A_TIME = ("phone", "laptop", "car")
_FOR_ANOTHER = regex.compile(
    r"^ (?:her|him|them) an? | (?:gift|present|for (?:my|her|him|them|a friend)(?! birthday)) "
)


def read(clause: Clause) -> Iterator[Fact]:
    verb = clause.verb
    if clause.holds and verb in ("own", "have", "drive", "ride", "lease"):
        yield from _owns(clause, [each for each in clause.objects if _is_owned(clause, each)])
        yield from _collection(clause)
    elif clause.holds and verb == "use":
        tools = clause.objects if clause.negated else filter(is_tool, clause.objects)
        yield from stated(clause, "uses", tools)
        if " instead of " in clause.rest and clause.is_change and not clause.negated:
            yield from ended("uses", clause.after("of"))
    elif clause.holds and verb == "bank":
        yield from banks_with(clause, clause.following("with", "at"))
    elif clause.holds and verb in ("code", "program", "develop", "write"):
        tools = [o for o in clause.after("in") if o.head in lexicon.SOFTWARE]
        yield from stated(clause, "uses", tools)
    elif clause.holds and verb == "be":
        yield from stated(clause, "uses", [o for o in clause.following("in") if is_aid(o)])
    elif not clause.happened:
        return
    elif gone := _parted_with(clause):
        yield from _gone(clause, gone)
        received = clause.after("for") if verb == "trade" else []
        yield from _owns(clause, [each for each in received if is_thing(each) or each.name])
    elif verb in _BUYING and not _FOR_ANOTHER.search(clause.rest):
        yield from _bought(clause)
        if " to replace " in clause.rest:
            yield from (fact for new in clause.objects[:1] for fact in _superseded(new))
    elif verb in ("pick", "collect") and not _FOR_ANOTHER.search(clause.rest):
        fetched = clause.following("up") if verb == "pick" else clause.objects
        new = [o for o in fetched if o.determiner in ("a", "an") or {"new", "own"} & {*o.dropped}]
        models = [each for each in new if is_product(each) and len(each.terms) > 1]
        yield from _owns(clause, [each for each in new if is_thing(each) or each in models])
    elif verb in _SWITCHING and " job" not in clause.rest:
        yield from _switched(clause)
    elif verb == "move" and (left := clause.after("from")):
        if any(o.text.lower() in lexicon.SOFTWARE for o in (*left, *clause.after("to"))):
            yield from _switched(clause)
    elif verb in _CANCELLING:
        yield from _cancelled(clause)


def banks_with(clause: Clause, banks: list[Phrase]) -> Iterator[Fact]:
    named = names(banks)
    yield from stated(clause, "uses", named, "organization", ("bank",))
    if named and clause.is_change and not (clause.negated or clause.is_addition):
        yield Ends("uses", terms=("bank",), is_implied=True)


def _is_owned(clause: Clause, phrase: Phrase) -> bool:
    if clause.verb == "own":
        return not lexicon.relationship(phrase.head)
    if clause.verb != "have":
        is_own = phrase.determiner in ("a", "an", "my", "our") or clause.negated
        return is_own and (is_thing(phrase) or phrase.has_capital)
    is_whole = clause.sentence.word(phrase.end) in ("", ".", ",", "and")
    is_specific = phrase.head == "collection" or (is_product(phrase) and is_whole)
    is_denied_name = clause.negated and phrase.name is not None
    return is_thing(phrase) or is_denied_name or (is_specific and len(phrase.terms) > 1)


def _owns(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    # "A bag of flour" is flour.
    for phrase in phrases:
        if regex.match(" of (?!(?:my|our) own )", clause.sentence.line(phrase.end)):
            continue
        # One can own a rental property.
        if is_borrowed(phrase) and clause.verb != "own":
            continue
        is_car = clause.verb == "drive" and phrase.head not in ("bus", "tractor")
        yield from stated(clause, "owns", [phrase], "thing", ("car",) if is_car else ())
        if is_car and clause.is_change and not (clause.negated or clause.is_addition):
            yield Ends("owns", terms=("car",), is_implied=True)


def _collection(clause: Clause) -> Iterator[Fact]:
    for each in clause.objects[:1]:
        if each.head == "collection" and clause.sentence.word(each.end) == "of":
            kept = [o for o in clause.phrases(each.end + 1)[:1] if not o.is_vague]
            named = [o.reworded(f"collection of {o.text}") for o in kept]
            yield from stated(clause, "owns", named, "thing")


def _bought(clause: Clause) -> Iterator[Fact]:
    if clause.verb not in ("buy", "purchase"):
        # Not "I got my bike stolen".
        got = [each for each in clause.objects if clause.sentence.tag(each.end) != "VBN"]
        return _owns(clause, [*filter(is_thing, got)])
    goods = clause.objects or clause.antecedent
    return _owns(clause, [o for o in goods if is_thing(o) or is_product(o) or o.head == "home"])


def _parted_with(clause: Clause) -> list[Phrase]:
    verb = clause.verb
    if verb == "get":
        return clause.following("rid of")
    if verb == "lose" and " found " not in clause.sentence.line(clause.position):
        return [*filter(is_thing, clause.objects)]
    if verb in ("give", "throw") and regex.search(" (?:away|out|to) ", clause.rest):
        given = clause.following("away", "out") or clause.objects
        return [each for each in given if _is_own(each)]
    if verb == "write":
        return [*filter(_is_own, clause.following("off"))]
    sold = (clause.following("in") or clause.objects) if verb in _PARTING else []
    if verb in _PARTING - {"return"} and clause.next_word == "it":
        return _earlier_thing(clause)
    # A car that one returns was rented.
    sold = [o for o in sold if verb != "return" or o.head not in ("car", "van", "truck")]
    # "I sold three cars" may be a day's work.
    return [o for o in sold if o.name or o.determiner in ("my", "our", "the") or _is_model(o)]


def _earlier_thing(clause: Clause) -> list[Phrase]:
    """What "it" stands for in "the Golf broke down, so I sold it"."""
    sentence = clause.sentence
    starts = [each for each in range(clause.start) if sentence.word(each) in ("my", "our", "the")]
    own = [o for each in starts for o in phrases_at(sentence, each, clause.start) if _is_own(o)]
    return own if len(own) == 1 else []


def _is_own(phrase: Phrase) -> bool:
    """True of "my bike" and "the Golf"."""
    is_model = phrase.has_capital or phrase.head in lexicon.CARS
    is_mine = phrase.determiner in ("my", "our")
    return (is_mine and is_thing(phrase)) or (is_model and (is_mine or phrase.determiner == "the"))


def _is_model(phrase: Phrase) -> bool:
    """True of the bare noun in "sold civic"."""
    return phrase.text in lexicon.THINGS and not (phrase.determiner or phrase.dropped)


def _gone(clause: Clause, phrases: list[Phrase]) -> Iterator[Fact]:
    rest = clause.sentence.line(clause.position + 1)
    is_replaced = regex.search(r" (?:with|for|bought|got) ", rest) or clause.verb in _SWITCHING
    for phrase in phrases:
        # "My old laptop" may not be the one that an earlier text told of.
        if "old" not in phrase.dropped or phrase.has_capital or is_replaced:
            yield from ended("owns uses", [phrase])


def _switched(clause: Clause) -> Iterator[Fact]:
    replaced = clause.objects if clause.verb in ("replace", "swap") else []
    yield from _gone(clause, replaced or clause.after("from"))
    # "I swapped with Lotte" names a person.
    for new in (clause.after("to", "with", "for") if clause.objects else clause.after("to"))[:1]:
        is_known = is_thing(new) or new.text.lower() in lexicon.SOFTWARE
        if replaced and not (is_known or any(map(is_equipment, replaced))):
            continue
        if is_thing(new) or (is_product(new) and (len(new.terms) > 1 or replaced)):
            yield from _owns(clause, [new])
            yield from _superseded(new)
        # "I upgraded to 500 Mbps" gives an amount.
        elif is_tool(new) and not (
            is_product(new) or lexicon.is_medication(new.head) or any(map(str.isdigit, new.dropped))
        ):
            yield Holds("uses", new)


def _superseded(new: Phrase) -> Iterator[Fact]:
    kinds = (new.head, *lexicon.broader_terms(new.terms[0]))
    return (Ends("owns", terms=(each,), is_implied=True) for each in ONE_AT_A_TIME if each in kinds)


def _cancelled(clause: Clause) -> Iterator[Fact]:
    for phrase in clause.objects:
        terms = tuple(term for term in phrase.terms if term not in _CONTRACTS)
        if terms and (phrase.name or terms != phrase.terms):
            yield from (Ends("uses", terms=terms), Ends("member_of", terms=terms))
            if phrase.head == "membership":
                yield Ends("has_habit", terms=terms)
