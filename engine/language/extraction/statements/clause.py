"""A clause, and what its words say about when it holds."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

import regex

from engine.language.extraction.statements.phrases import Phrase, phrases_at
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_NUMBER = r"(?:an?|one|two|three|four|five|six|a few|a couple of|\d+)"
_TEMPORARY = regex.compile(
    r"(?<! as of| since| from) (?:today|tonight|tomorrow|temporarily"
    r"|this (?:morning|afternoon|evening|week|weekend|time|month|summer|winter)"
    r"|for the (?:day|night|week|weekend|summer|winter|holidays|month)"
    r"|next \w+|on (?:vacation|holiday)) "
)
_BRIEF = regex.compile(rf" for {_NUMBER} (?:day|night|week|month)s? (?!now)")
_LASTING = regex.compile(
    r" for (?:\S+ ){0,4}(?:years?|months?|decades?|ages|while) (?!ago|before|in )"
    r"| (?:all|most of) my life | my (?:whole|entire) life "
)
_LONG_AGO = regex.compile(
    r" (?:(?:in|around) (?:19|20)\d\d|as a (?:child|kid|teen\w*|student|baby|boy|girl)|back (?:then"
    r"|in|when)|(?:(?<!(?:one|two|three|few|of|[1-5]) )years"
    r"|decades?|long|ages) ago|in (?:college|high school|my (?:teens|twenties|20s|youth))|once"
    r"|growing up|originally|at (?:the )?age) "
)
_WHEN_YOUNG = regex.compile(r" when (?:i|we|he|she) (?:was|were) (?!\w+ing )")
_UNQUALIFIED = regex.compile(
    r"(?: (?:at all|after all|now|yet|these days|nowadays|either|actually|myself|though|really"
    r"|here|btw))*"
    r"(?: (?:or|and|nor|,) .*)? +"
)
_TRAILING = regex.compile(
    r"(?: (?:,|too|also|as well|myself|actually|really|honestly|these days|(?:right )?now|tho|you"
    r"|lol|lmao|(?:ha)+h?|btw))* +"
)
_PARTLY = regex.compile(r" (?:all|strict|strictly|always|ca|can) ")
_TIME_NOUN = regex.compile(r"(?:\w*day|weekend|morning|evening|night|week|summer|winter|time)s?")
_CLEFT = regex.compile(r"(?: the)?(?: most| best)? (?:is|are)(?= )")
_CHANGE = regex.compile(r" (?:now|new|these days|nowadays|instead|recently|just|anymore|as of) ")
_NOW = regex.compile(r" (?:(?<! right )now|these days|nowadays) ")
_ADDITION = regex.compile(
    r" (?:also|too|as well|second job|another job|on the side|side (?:job|gig)|part(?: -)? time"
    r"|in addition|(?:on|at) (?:the )?weekends|freelance|volunteer|evenings|by night|sometimes"
    r"|usually|often|occasionally|in the (?:morning|afternoon)s) "
)
_LASTING_VERBS = word_set("be live work have own play love like enjoy hate collect teach study")
_ADVERBS = word_set(
    "not n't nt never no longer also still now just really both all kinda only myself"
)


class Tense(Enum):
    """When a clause holds."""

    PRESENT = auto()  # "I work"
    PROGRESSIVE = auto()  # "I am working"
    ONGOING = auto()  # "I have been working", "I started working"
    PERFECT = auto()  # "I have worked"
    PAST = auto()
    PLANNED = auto()  # "I am going to work"
    UNREAL = auto()  # "I would work"


@dataclass(frozen=True)
class Clause:
    """A verb with its subject. It covers the tokens from `start` up to `end`."""

    sentence: ParsedSentence
    subject: "Token"
    head: "Token"
    """The verb that the subject belongs to: "stopped" in "I stopped eating meat"."""
    position: int
    """Of the verb that carries the meaning: "eating"."""
    verb: str
    tense: Tense
    start: int
    end: int
    negated: bool = False
    ceased: bool = False
    """Negated in a way that says that it once held: "no longer", "used to", "stopped"."""
    begun: bool = False

    @cached_property
    def line(self) -> str:
        """Its words, with those that lead up to it."""
        opening = self.start if self.start > 5 else 0
        return self.sentence.line(opening, self.end)

    @cached_property
    def rest(self) -> str:
        """The words after the verb."""
        return self.sentence.line(self.position + 1, self.end)

    @cached_property
    def holds(self) -> bool:
        """Whether it tells of a lasting state in the present."""
        if self.tense is Tense.PERFECT:
            is_present = regex.search(
                r" (?:since|always) | been (?:into|married \w+ years) | for [\w ]{1,20} now ",
                self.line,
            )
            is_lasting = self.verb in _LASTING_VERBS and _LASTING.search(self.rest)
            # After "I have had two jobs", "since I left school" does not make them last.
            is_since = self.sentence.word(self.end) == "since" and (
                self.verb in _LASTING_VERBS - {"be", "have"}
                or self.sentence.line(self.end).startswith(" since i was ")
            )
            return bool(is_present or is_lasting or is_since)
        if self.tense is Tense.ONGOING:
            return self.begun or not _TEMPORARY.search(self.line)
        return self.tense in (Tense.PRESENT, Tense.PROGRESSIVE) and not (
            _TEMPORARY.search(self.line) or _BRIEF.search(self.line)
        )

    @cached_property
    def happened(self) -> bool:
        """Whether it tells of an event that is recent enough to bear on the present."""
        if not self.is_past or self.negated:
            return False
        around = self.sentence.line(self.start - 9, self.end + 4)
        return not (_LONG_AGO.search(self.line) or _WHEN_YOUNG.search(around))

    @property
    def lacks_object(self) -> bool:
        """True of "I write" in "every entry I write", but not in "on weekends I write"."""
        is_relative = self.head.dep_ == "relcl" and self.subject.lower_ != "who"
        is_after_time = _TIME_NOUN.fullmatch(self.head.head.lower_)
        return is_relative and not is_after_time and not _CLEFT.match(self.rest)

    @property
    def is_past(self) -> bool:
        return self.tense in (Tense.PAST, Tense.PERFECT)

    @property
    def is_brief(self) -> bool:
        return _BRIEF.search(self.line) is not None or " for the " in self.rest

    @property
    def is_change(self) -> bool:
        return self.begun or self.is_past or _CHANGE.search(self.line) is not None

    @property
    def is_now(self) -> bool:
        """Whether it sets the present against the past."""
        return _NOW.search(self.sentence.line(self.start - 2, self.end)) is not None

    @property
    def is_addition(self) -> bool:
        is_occasional = self.sentence.word(self.end) in ("when", "whenever")
        return is_occasional or _ADDITION.search(self.line) is not None

    @cached_property
    def complement(self) -> int:
        """The position after the verb and its adverbs."""
        position = self.position + 1
        # "The sport I like most is tennis."
        if self.start > 0 and self.verb != "be" and (cleft := _CLEFT.match(self.rest)):
            position += cleft[0].count(" ")
        while position < self.end and is_adverb(self.sentence, position):
            position += 1
        return position

    @cached_property
    def next_word(self) -> str:
        return self.sentence.word(self.complement) if self.complement < self.end else ""

    @cached_property
    def objects(self) -> list[Phrase]:
        return self.phrases(self.complement)

    @property
    def antecedent(self) -> list[Phrase]:
        """The "hotel" of "the hotel I work at"."""
        noun = self.head.head
        if not self.lacks_object or not noun.tag_.startswith("NN") or noun.i >= self.start:
            return []
        phrases = phrases_at(self.sentence, noun.left_edge.i, noun.i + 1)
        return [each for each in phrases[:1] if each.end == noun.i + 1]

    @property
    def place_meant(self) -> list[Phrase]:
        """What "there" or "that is where" stands for, if one place comes before it."""
        sentence = self.sentence
        is_after_where = sentence.line(0, self.start).endswith((" is where ", " 's where "))
        if not (self.ends_at(self.position + 1) if is_after_where else self.rest == " there "):
            return []
        starts = [
            each + 1 for each in range(self.start) if sentence.word(each) in ("in", "at", "to")
        ]
        found = [o for each in starts for o in phrases_at(sentence, each, self.start)]
        return found if len(found) == 1 and not found[0].is_vague else []

    def ends_at(self, position: int) -> bool:
        """Whether only words such as "too" and "lol" follow."""
        return _TRAILING.fullmatch(self.sentence.line(position, self.end)) is not None

    def denies(self, phrase: Phrase) -> bool:
        """False of "I don't work at Acme on Fridays", which denies only a part."""
        after = self.sentence.line(phrase.end, self.end)
        is_whole = _UNQUALIFIED.fullmatch(after) and not _PARTLY.search(
            self.sentence.line(self.start, phrase.end)
        )
        return self.ceased or (self.negated and bool(is_whole))

    def phrases(self, position: int) -> list[Phrase]:
        return phrases_at(self.sentence, position, self.end)

    def after(self, *prepositions: str) -> list[Phrase]:
        """The phrases after the first of these words, unless another verb comes before it."""
        for position in range(self.position + 1, self.end):
            word = self.sentence.word(position)
            if word in prepositions and position not in self.sentence.names:
                return self.phrases(position + 1)
            if self.sentence.tokens[position].dep_ in ("xcomp", "advcl", "relcl", "pcomp"):
                break
        return []

    def following(self, *words: str) -> list[Phrase]:
        """The phrases after one of these runs of words, if it comes straight after the verb."""
        rest = self.sentence.line(self.complement, self.end)
        for run in words:
            if rest.startswith(f" {run} "):
                return self.phrases(self.complement + run.count(" ") + 1)
        return []


def is_adverb(sentence: ParsedSentence, position: int) -> bool:
    word = sentence.word(position)
    if word == "no":
        return sentence.word(position + 1) == "longer"
    if position in sentence.names or sentence.is_hyphen(position + 1):
        return False
    if word in ("more", "kind", "sort"):
        return sentence.word(position + 1) == "into"
    return word in _ADVERBS or (
        sentence.tag(position) == "RB" and word not in ("back", "away", "out", "off", "up", "as")
    )
