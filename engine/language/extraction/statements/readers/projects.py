"""What someone makes, runs or does for pay, where the verb is not "work"."""

from collections.abc import Iterator

from engine.language.extraction.statements.activities import activity_at
from engine.language.extraction.statements.clause import Clause, Tense
from engine.language.extraction.statements.facts import Fact, stated
from engine.language.extraction.statements.inflection import is_action
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.statements.readers.employers import employer, is_firm
from engine.language.extraction.vocabulary import word_set

_OUTLETS = word_set("blog podcast channel newsletter vlog")
_WORKS = word_set("novel memoir screenplay thesis dissertation album")
_OF_A_CUSTOMER = word_set("use pay buy get collect save prepare practise practice study")
_LABOR = word_set("stock clean deliver sell serve wait fix repair manage")


def read(clause: Clause) -> Iterator[Fact]:
    verb, is_simple = clause.verb, clause.tense is Tense.PRESENT
    if verb == "start" and clause.happened:
        yield from stated(clause, "works_on", filter(is_outlet, _own(clause.objects)))
    if not clause.holds:
        return
    if verb in ("run", "have", "host", "write"):
        yield from stated(clause, "works_on", filter(is_outlet, _own(clause.objects)))
    if verb in ("write", "work", "record") and not is_simple:
        made = _own(clause.following("on") if verb == "work" else clause.objects)
        works = [o for o in made if o.head in _WORKS or (o.head, verb) == ("book", "write")]
        yield from stated(clause, "works_on", works)
    if " for a living " in clause.rest and verb not in ("be", "work", "do", "teach"):
        trade = activity_at(clause.sentence, clause.position, clause.end)
        yield from stated(clause, "works_on", [_without_pay(trade)] if trade else [])
    if is_simple and any(not each.determiner for each in clause.objects):
        # One may do anything at a shop, but only works for it.
        firms = clause.after("at", "for") if verb in _LABOR else clause.after("for")
        is_labor = verb in _LABOR or (is_action(verb) and verb not in _OF_A_CUSTOMER)
        yield from employer(clause, [*filter(is_firm, firms)] if is_labor else [], replaces=False)


def is_outlet(phrase: Phrase) -> bool:
    """A channel with no platform may be on television or in a chat."""
    is_published = phrase.head != "channel" or phrase.terms[0] in ("youtube", "twitch")
    return (
        phrase.head in _OUTLETS
        and is_published
        and phrase.terms[0] not in ("favorite", "favourite")
    )


def _own(phrases: list[Phrase]) -> list[Phrase]:
    return [each for each in phrases if each.determiner in ("a", "an", "my", "our")]


def _without_pay(trade: Phrase) -> Phrase:
    return trade.reworded(trade.text.removesuffix(" for a living"))
