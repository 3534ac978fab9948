"""The clubs, teams and bands that someone belongs to."""

from collections.abc import Iterator

from engine.language.extraction.statements.clause import Clause
from engine.language.extraction.statements.facts import Fact, stated
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.vocabulary import word_set

GROUPS = word_set(
    "club team troupe band choir gym society league union association group church orchestra"
    " party guild"
)
_PLAYERS = word_set("singer drummer guitarist bassist vocalist player captain goalie president")


def read(clause: Clause) -> Iterator[Fact]:
    if clause.holds and clause.verb in ("play", "sing", "belong"):
        yield from stated(clause, "member_of", _teams(clause), "organization")
    elif (clause.holds and clause.verb == "be") or (clause.happened and clause.verb == "become"):
        yield from stated(clause, "member_of", _is_in(clause), "organization")


def _is_in(clause: Clause) -> Iterator[Phrase]:
    for role in clause.objects:
        if role.head in ("member", "part") and clause.sentence.word(role.end) in ("of", "at"):
            linked = clause.phrases(role.end + 1)[:1]
            yield from linked if role.head == "member" else _groups(linked)
        elif role.determiner in ("a", "an", "the") and clause.sentence.word(role.end) in (
            "in",
            "of",
            "for",
            "on",
        ):
            yield from _groups(clause.phrases(role.end + 1)[:1]) if role.head in _PLAYERS else ()
    yield from _groups(clause.following("in", "on", "part of"))


def _teams(clause: Clause) -> list[Phrase]:
    if clause.verb == "belong":
        return clause.following("to")
    teams = [each for each in clause.following("for") if each.name or each.determiner == "the"]
    return teams + _groups(clause.after("in") or clause.following("on"))


def _groups(phrases: list[Phrase]) -> list[Phrase]:
    return [each for each in phrases if each.head in GROUPS - {"gym", "church", "party", "group"}]
