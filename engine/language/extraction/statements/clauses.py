"""Finds the clauses of a parsed sentence: subject, verb, tense and negation."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING

import regex

from engine.language.extraction.statements.inflection import base_form
from engine.language.extraction.statements.phrases import Phrase, phrases_at
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_NUMBER = r"(?:an?|one|two|three|four|five|six|a few|a couple of|\d+)"
_TEMPORARY = regex.compile(
    r" (?:today|tonight|tomorrow|temporarily|this (?:morning|afternoon|evening|week|weekend|time"
    r"|month|summer|winter)|for the (?:day|night|week|weekend|summer|winter|holidays|month)"
    r"|next \w+|on (?:vacation|holiday)) "
)
_BRIEF = regex.compile(rf" for {_NUMBER} (?:day|night|week|month)s? (?!now)")
_LONG_AGO = regex.compile(
    r" (?:(?:in|around) (?:19|20)\d\d|as a (?:child|kid|teen\w*|student|baby|boy|girl)|back (?:then"
    r"|in|when)|when (?:i|we|he|she) (?:was|were)|(?:(?<!(?:one|two|three|few|of|[1-5]) )years"
    r"|decades?|long|ages) ago|in (?:college|high school|my (?:teens|twenties|20s|youth))|once"
    r"|growing up|originally|at (?:the )?age) "
)
_CHANGE = regex.compile(r" (?:now|new|these days|nowadays|instead|recently|just|anymore) ")
_ADDITION = regex.compile(
    r" (?:also|too|as well|second job|another job|on the side|side (?:job|gig)|part(?: -)? time"
    r"|in addition|(?:on|at) (?:the )?weekends|freelance|volunteer|evenings|by night|sometimes) "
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

    @property
    def holds(self) -> bool:
        """Whether it tells of a lasting state in the present."""
        if self.tense is Tense.PERFECT:
            is_present = regex.search(r" (?:since|always) | for [\w ]{1,20} now ", self.line)
            return bool(is_present or (self.verb == "be" and " for " in self.rest))
        if self.tense is Tense.ONGOING:
            return self.begun or not _TEMPORARY.search(self.line)
        return self.tense in (Tense.PRESENT, Tense.PROGRESSIVE) and not (
            _TEMPORARY.search(self.line) or _BRIEF.search(self.line)
        )

    @property
    def happened(self) -> bool:
        """Whether it tells of an event that is recent enough to bear on the present."""
        return self.is_past and not self.negated and not _LONG_AGO.search(self.line)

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
    def is_addition(self) -> bool:
        return _ADDITION.search(self.line) is not None

    @cached_property
    def complement(self) -> int:
        """The position after the verb and its adverbs."""
        position = self.position + 1
        while position < self.end and is_adverb(self.sentence, position):
            position += 1
        return position

    @property
    def next_word(self) -> str:
        return self.sentence.word(self.complement) if self.complement < self.end else ""

    @cached_property
    def objects(self) -> list[Phrase]:
        return self.phrases(self.complement)

    def phrases(self, position: int) -> list[Phrase]:
        return phrases_at(self.sentence, position, self.end)

    def after(self, *prepositions: str) -> list[Phrase]:
        """The phrases after the first of these words, short of a comma or another verb."""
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


_ADVERBS = word_set("not n't nt never no longer also still now just really both all kinda only")
_NEGATIONS = word_set("not n't nt never")
_MODALS = word_set("will would could should might may must shall")
_BOUNDARIES = word_set(
    "; : ( ) - -- — – . ! ? ... but because since so although though while which who when if unless"
)
_JOINERS = word_set(", and but then or so that as now plus")


def is_adverb(sentence: ParsedSentence, position: int) -> bool:
    word = sentence.word(position)
    if word == "no":
        return sentence.word(position + 1) == "longer"
    if position in sentence.names or sentence.is_hyphen(position + 1):
        return False
    return word in _ADVERBS or (
        sentence.tag(position) == "RB" and word not in ("back", "away", "out", "off", "up", "as")
    )


def clauses(sentence: ParsedSentence) -> Iterator[Clause]:
    found = dict(_verbs(sentence))
    for first in sorted(found):
        subject = found[first]
        shares_subject = any(
            subject.i < other < first for other in found if found[other] == subject
        )
        start = first if shares_subject else _left_edge(subject)
        if clause := _clause(sentence, subject, first, start):
            later = [
                other if each == subject else _left_edge(each)
                for other, each in found.items()
                if other > clause.position
            ]
            yield _with_end(clause, [edge for edge in later if edge > clause.position])


def _left_edge(subject: "Token") -> int:
    return subject.i if subject.tag_ == "PRP" else subject.left_edge.i


def _verbs(sentence: ParsedSentence) -> Iterator[tuple[int, "Token"]]:
    """Where each group of verbs starts, with its subject."""
    subjects: dict[int, Token] = {}
    for token in sentence.tokens:
        first = None
        if token.lower_ in ("i", "we", "he", "she") and token.dep_ != "conj":
            first = token.i + 1
            if sentence.word(first) == "and":
                first = token.right_edge.i + 1
        elif token.lower_ == "who" and token.i > 0:
            first = token.i + 1
        elif token.dep_ in ("nsubj", "nsubjpass") and token.head.i > token.i:
            first = min(token.right_edge.i + 1, token.head.i)
            first += sentence.word(first) == ","
            joined = [each for each in token.conjuncts if token.i < each.i < first]
            # In "I love Oslo and Ana loves Rome", the verb agrees with Ana alone.
            if joined and token.i > 0 and token.head.tag_ == "VBZ":
                subjects[first] = joined[-1]
                continue
        elif (name := sentence.names.get(token.i)) and (name.start, name.end) == (0, token.i + 1):
            # After a name, the parser often takes "lives" or "works" for a noun.
            first = name.end if sentence.word(name.end) in ("lives", "works", "studies") else None
        if first is not None:
            subjects[first] = token
    for token in sentence.tokens:
        if token.i not in subjects and (first := _joined_verb(sentence, token)) is not None:
            earlier = [position for position in subjects if position < first]
            # A verb that is joined to a main clause skips the clauses in between.
            own = [each for each in earlier if subjects[each].head == token.head]
            if earlier and first not in subjects:
                subjects[first] = subjects[max(own or earlier)]
    return iter(subjects.items())


def _joined_verb(sentence: ParsedSentence, token: "Token") -> int | None:
    """The start of "now works" in "lives in Oslo and now works at Acme"."""
    is_finite = token.tag_ in ("VBZ", "VBP", "VBD") or token.lower_ in ("works", "lives")
    if token.dep_ in ("aux", "auxpass") or any(c.dep_.startswith("nsubj") for c in token.lefts):
        return None
    first = token.i
    while is_adverb(sentence, first - 1) or (first and sentence.tokens[first - 1].dep_ == "aux"):
        first -= 1
        is_finite |= sentence.tag(first) in ("VBZ", "VBP", "VBD", "MD")
    if not is_finite and token.dep_ == "conj" and token.tag_ in ("VB", "VBN"):
        has_own_subject = any(child.dep_ == "nsubj" for child in token.head.lefts)
        is_modal = any(
            child.tag_ in ("MD", "TO") or child.dep_ == "neg" for child in token.head.lefts
        )
        is_finite = has_own_subject and not is_modal
    return first if is_finite and sentence.word(first - 1) in ("and", "but", ",") else None


def _clause(sentence: ParsedSentence, subject: "Token", position: int, start: int) -> Clause | None:
    auxiliaries, first = [], position
    while True:
        while is_adverb(sentence, position):
            position += 1
        if not sentence.word(position)[-1:].isalpha():
            return None
        following = position + 1
        while is_adverb(sentence, following):
            following += 1
        if not _is_auxiliary(sentence, position, following):
            break
        auxiliaries.append(sentence.word(position))
        position = following
    verb = base_form(sentence.word(position))
    tense = _tense(auxiliaries, sentence.word(position), sentence.tag(position), verb)
    if verb == "get" and tense is Tense.PERFECT and sentence.word(position) == "got":
        verb, tense = "have", Tense.PRESENT
    adverbs = sentence.words[first : following if verb == "be" else position]
    ceased = "longer" in adverbs
    negated = ceased or not _NEGATIONS.isdisjoint(adverbs)
    negated &= "only" not in adverbs and "just" not in adverbs[1:][-1:]
    if not {"almost", "nearly", "hardly", "rarely", "barely", "seldom"}.isdisjoint(adverbs):
        tense = Tense.UNREAL
    head, end = sentence.tokens[position], len(sentence.tokens)
    return _inner(
        Clause(sentence, subject, head, position, verb, tense, start, end, negated, ceased)
    )


def _is_auxiliary(sentence: ParsedSentence, position: int, following: int) -> bool:
    lemma, word, tag = (
        base_form(sentence.word(position)),
        sentence.word(following),
        sentence.tag(following),
    )
    if lemma in _MODALS or lemma == "can":
        return True
    if lemma == "do":
        return tag in ("VB", "VBP") or word == "like" or sentence.word(position + 1) in _NEGATIONS
    if lemma == "have" or (sentence.word(position) == "'s" and word in ("been", "got")):
        is_adjective = sentence.tokens[min(following, len(sentence.tokens) - 1)].dep_ == "amod"
        return tag in ("VBN", "VBD") and not is_adjective
    return lemma == "be" and tag == "VBG"


def _tense(auxiliaries: list[str], word: str, tag: str, verb: str) -> Tense:
    lemmas = [base_form(each) for each in auxiliaries]
    if lemmas[:2] == ["will", "be"] and word.endswith("ing"):
        return Tense.PLANNED
    if not _MODALS.isdisjoint(lemmas) or "had" in auxiliaries:
        return Tense.UNREAL
    if word.endswith("ing") and word != verb:
        if "been" in auxiliaries:
            return Tense.ONGOING
        return Tense.UNREAL if {"was", "were"} & {*auxiliaries} else Tense.PROGRESSIVE
    if "have" in lemmas or "'s" in auxiliaries:
        return Tense.PERFECT
    is_past_form = word != verb and not word.endswith("s") and verb not in ("be", "have")
    if "did" in auxiliaries or word in ("was", "were", "had") or is_past_form:
        return Tense.PAST
    is_past = not auxiliaries and (word == "quit" or (tag == "VBD" and word in ("cut", "put")))
    return Tense.PAST if is_past else Tense.PRESENT


def _inner(clause: Clause) -> Clause:
    """Moves on to the second verb of "used to work", "stopped eating" and the like."""
    sentence, verb = clause.sentence, clause.verb
    position = clause.position + 1
    if (verb, sentence.word(position)) in (("give", "up"), ("take", "up"), ("plan", "on")):
        position += 1
    is_infinitive = sentence.word(position) == "to" and sentence.tag(position + 1)[:2] != "NN"
    is_infinitive |= sentence.line(clause.position, position + 1) == " used to "
    position += is_infinitive
    word = sentence.word(position)
    if clause.negated or not (is_infinitive or (word.endswith("ing") and base_form(word) != word)):
        return clause
    inner = replace(clause, position=position, verb=base_form(word))
    if verb == "use" and is_infinitive and clause.tense is Tense.PAST:
        return replace(inner, tense=Tense.PRESENT, negated=True, ceased=True)
    if verb in ("stop", "quit", "give") and clause.is_past and not is_infinitive:
        return replace(inner, tense=Tense.PRESENT, negated=True, ceased=True)
    if verb in ("start", "begin", "take") and clause.happened:
        return replace(inner, tense=Tense.ONGOING, begun=True)
    if verb == "tend":
        return inner
    is_intent = verb == "plan" or (
        verb == "go" and is_infinitive and sentence.tag(position) == "VB"
    )
    if is_intent and clause.tense in (Tense.PRESENT, Tense.PROGRESSIVE):
        return replace(inner, tense=Tense.PLANNED)
    return clause


def _with_end(clause: Clause, later_starts: list[int]) -> Clause:
    sentence = clause.sentence
    end = min(later_starts, default=len(sentence.tokens))
    for position in range(clause.position + 1, end):
        word = sentence.word(position)
        if position in sentence.names or sentence.is_hyphen(position):
            continue
        if word == "since" and sentence.tag(position + 1) != "PRP":
            continue
        if word == "so" and sentence.tag(position + 1) in ("JJ", "RB"):
            continue
        opens_clause = sentence.tag(position + 1) in ("WP", "WRB", "MD", "VB", "VBP", "VBZ", "UH")
        if word in _BOUNDARIES or word[0] in "?!." or (word == "," and opens_clause):
            end = position
            break
    while end > clause.position + 1 and sentence.word(end - 1) in _JOINERS - {"now", "that"}:
        end -= 1
    rest = sentence.line(clause.position, end)
    ceased = clause.ceased or (clause.negated and regex.search(r" any ?(?:more|longer) ", rest))
    return replace(clause, end=end, ceased=bool(ceased))
