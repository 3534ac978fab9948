"""Tells whom a subject stands for."""

from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from engine.language.extraction.interface import Mention
from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.kin import Kin, possessed
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.vocabulary import WordType, word_set, word_type

if TYPE_CHECKING:
    from spacy.tokens import Token

_SELF = word_set("i we me my our")
_FEMALE = word_set(
    "sister mother mom mum daughter wife girlfriend aunt niece grandmother grandma granddaughter"
)
_MALE = word_set(
    "brother father dad son husband boyfriend uncle nephew grandfather grandpa grandson"
)
_OPPOSITE = {"she": _MALE, "her": _MALE, "he": _FEMALE, "his": _FEMALE}
_ONE = r"(?:someone|somebody|an?(?: (?!(?:of|to|for|with|at|in|about|from|and) )[\w-]+){1,4}) $"
_I_AM_ONE = regex.compile(rf" i (?:am|'m)(?: just| also)? {_ONE}")
_AS_ONE = regex.compile(rf"(?:^|,) as {_ONE}")
_THEN_I = regex.compile(r"[^,]+ , (?:i|my) ")
_PLACE_PREPOSITIONS = word_set("in at to from on")


class Subjects:
    """The people of one sentence. `previous` is the sentence just before, for "he" and "she"."""

    def __init__(
        self, sentence: ParsedSentence, myself: Mention | None, previous: "Subjects | None"
    ) -> None:
        self._sentence, self.myself = sentence, myself
        self._earlier = previous.antecedents(len(previous._sentence.words)) if previous else {}
        self.kin: list[Kin] = []
        for kin in possessed(sentence, self._at):
            self.kin.append(kin)

    def of(self, subject: "Token") -> list[Mention]:
        """More than one for "Ana and I"."""
        if subject.lower_ == "who":
            position = subject.i - 1 - (self._sentence.word(subject.i - 1) == ",")
            if self._describes_self(position):
                return [self.myself] if self.myself else []
            return self.at(position) if position >= 0 else []
        joined = [each for each in subject.conjuncts if subject.i < each.i < subject.head.i]
        # The parser often fails to join "my boyfriend and I".
        if (
            self._sentence.word(subject.i - 1) == "and"
            and (kin := self.kin_at(subject.i - 2))
            and kin.start == 0
        ):
            joined.append(self._sentence.tokens[subject.i - 2])
        found = [person for token in (subject, *joined) for person in self.at(token.i)]
        return list(dict.fromkeys(found))

    def _describes_self(self, noun: int) -> bool:
        """True at the noun of "I am a nurse who ..." and of "as someone who ..., I"."""
        before, after = self._sentence.line(0, noun + 1), self._sentence.line(noun)
        return bool(_I_AM_ONE.search(before) or (_AS_ONE.search(before) and _THEN_I.match(after)))

    def kin_at(self, position: int) -> Kin | None:
        return next((kin for kin in reversed(self.kin) if kin.start <= position < kin.end), None)

    def at(self, position: int) -> list[Mention]:
        if self._sentence.word(position) not in _SELF and (kin := self.kin_at(position)):
            return [] if kin.is_former and not kin.is_named else kin.people
        return [person] if (person := self._at(position)) else []

    def _at(self, position: int) -> Mention | None:
        sentence = self._sentence
        word = sentence.word(position)
        if word in _SELF or (position == 0 and sentence.candidate.supplied):
            return self.myself
        if name := sentence.names.get(position):
            return name.mention if name.mention.type not in ("tag", "url") else None
        if position == 0 and sentence.tokens[0].is_title and sentence.tag(0) == "NNP":
            return (
                Mention(sentence.tokens[0].text) if word_type(word) is not WordType.COMMON else None
            )
        if word == "user" and sentence.candidate.is_fact:
            return self.myself
        if word in _OPPOSITE:
            if sentence.candidate.supplied and sentence.word(0) == "she" and not self.kin:
                return self.myself
            people = self.antecedents(position) or self._earlier
            fitting = [each for each, noun in people.items() if noun not in _OPPOSITE[word]]
            return fitting[0] if len(fitting) == 1 else None
        return None

    def antecedents(self, end: int) -> dict[Mention | None, str]:
        """Whom a later "he" or "she" may mean, each with its noun. None is someone unknown."""
        sentence = self._sentence
        people: dict[Mention | None, str] = {
            person: kin.noun for kin in self.kin if kin.end <= end for person in kin.people
        }
        for position in range(end):
            name, token = sentence.names.get(position), sentence.tokens[position]
            if self.kin_at(position):
                continue
            if name and sentence.word(name.start - 1) not in _PLACE_PREPOSITIONS:
                if token.dep_ == "nsubj" or name.mention.type == "person":
                    people.setdefault(replace(name.mention, guessed_type="person"), "")
                elif position == name.end - 1 and name.mention not in people:
                    people[None] = ""
            elif token.dep_ not in ("attr", "compound") and (
                lexicon.is_occupation(token.lower_) or lexicon.relationship(token.lower_)
            ):
                people[None] = ""
        return people
