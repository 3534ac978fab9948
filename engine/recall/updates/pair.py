"""An earlier and a later clause, and what rules out that one replaces the other."""

from dataclasses import dataclass
from functools import cached_property

from engine.language import change_words as cues
from engine.language import english
from engine.language.change_words import word_set
from engine.recall.updates.clauses import Clause
from engine.recall.updates.lexicon import TOPICS
from engine.recall.updates.question import Question
from engine.recall.updates.values import Value, ValueKind

MAX_VALUES = 6

_ALL_KINDS = frozenset(ValueKind)
_SCHEDULES = {ValueKind.DAY, ValueKind.FREQUENCY, ValueKind.CLOCK}
_OPPOSITES = [
    (word_set(first), word_set(second))
    for first, second in [
        ("start starts begin begins opens", "end ends finishes closes"),
        ("leave leaves departs departure", "arrive arrives arrival lands"),
        ("out outbound", "back return inbound"),
        ("min minimum lowest", "max maximum highest"),
        ("morning", "evening night"),
        ("weekday weekdays", "weekend weekends"),
    ]
]
_USUALLY = word_set("usually usual normally typically")
_SUBJECTS = word_set("i we my our")
_ASPECTS = word_set("date time total count balanc locat")
_BEFORE_VALUE = word_set("to at is s be now that it for about around actually")


@dataclass(frozen=True)
class Pair:
    """Two clauses, compared for one question."""

    question: Question
    earlier: Clause
    later: Clause

    @cached_property
    def asked(self) -> frozenset[str]:
        """The question's terms that the earlier clause has."""
        return self.question.terms & self.earlier.terms

    @cached_property
    def shared(self) -> set[str]:
        return set(self.earlier.content) & set(self.later.content)

    @cached_property
    def added(self) -> set[str]:
        return set(self.later.content) - self.earlier.terms - self.question.terms

    @cached_property
    def dropped(self) -> set[str]:
        return set(self.earlier.content) - self.later.terms - self.question.terms

    @cached_property
    def new_words(self) -> set[str]:
        return set(self.later.words) - set(self.earlier.words)

    def says(self, words: frozenset[str]) -> bool:
        """Whether the later clause has one of these words."""
        return not words.isdisjoint(self.later.cues)

    @cached_property
    def says_change(self) -> bool:
        return self.says(cues.REPLACING) or self.says(cues.ENDING) or self.says(cues.CURRENT)

    @cached_property
    def values(self) -> tuple[Value, Value] | None:
        """An old value and a new one that could take its place, of a kind that is asked for."""
        if not (old := self._typed(self.earlier)):
            return None
        # The day that "We use Django 4 and deploy on Fridays" gives is not 4.
        old = [value for value in old if value.kind in self.question.wanted] or old
        new = self._typed(self.later)
        before, after = ({value.text for value in values} for values in (old, new))
        pairs = [
            (first, second)
            for first in old
            for second in new
            if second.text not in before
            and (first.text not in after or self.says(cues.REPLACING))
            and self._comparable(first, second)
        ]
        return max(pairs, key=self._likeness, default=None)

    @cached_property
    def has_other_subject(self) -> bool:
        """As in "my rent is" and "the average rent is"."""
        return bool(
            self.earlier.subject and (self.added - _ASPECTS).intersection(self.later.subject)
        )

    @property
    def changes_shared_thing(self) -> bool:
        """Anyone can say that the launch has moved, but only of their own rent that it rose."""
        is_personal = self.earlier.is_of_author or self.later.is_of_author
        is_restated = (
            bool(self.values and self.earlier.subject)
            and self.earlier.subject == self.later.subject
        )
        is_change = self.says_change or is_restated
        return bool(self.asked & self.shared) and is_change and not is_personal

    def is_ruled_out(self) -> bool:
        repeated_event = self.earlier.is_event and self.later.is_event and not self.says_change
        return (
            repeated_event
            or self._is_alike_note()
            or self._denies_change()
            or self._is_aside()
            or self._is_of_other_person()
            or self._has_other_actor()
            or self._is_of_other_thing()
        )

    def _typed(self, clause: Clause) -> list[Value]:
        wanted = self.question.wanted or _ALL_KINDS
        return [
            value
            for value in clause.values
            if value.kind is not ValueKind.NAME
            and (value.kind in wanted or value.is_bare)
            and clause.text[value.start : value.end].lower() not in self.question.words
        ][:MAX_VALUES]

    def _comparable(self, first: Value, second: Value) -> bool:
        kinds = {first.kind, second.kind}
        before = self.earlier.word_before(first)
        # "Pixel 6" and "iPhone 15" are two names, and no amounts.
        is_model = first.is_bare and self.earlier.is_name(before) and not self.question.asks_typed
        if is_model and before not in self.later.words:
            return False
        if len(kinds) == 1 or kinds == {ValueKind.DAY, ValueKind.FREQUENCY}:
            return True
        if kinds <= _SCHEDULES:
            return False
        return ValueKind.DAY not in kinds and any(
            value.is_bare and clause.word_before(value) in _BEFORE_VALUE
            for clause, value in ((self.earlier, first), (self.later, second))
        )

    def _likeness(self, values: tuple[Value, Value]) -> tuple[bool, ...]:
        first, second = values
        return (
            second.unit in self.question.terms,
            first.kind is second.kind,
            first.unit == second.unit,
        )

    def _is_alike_note(self) -> bool:
        """A look-up does not say which value is meant, so the two must state the same thing."""
        if not self.question.is_look_up or self.says_change:
            return False
        same_subject = self.earlier.subject and self.earlier.subject == self.later.subject
        is_labelled = ":" in self.earlier.text and not (self.added or self.dropped)
        return not (
            same_subject or is_labelled or (self.earlier.is_of_author and self.later.is_of_author)
        )

    def _denies_change(self) -> bool:
        said = self.later.words
        if "refused" in said:
            return True
        return any(
            (word in cues.REPLACING or word in cues.ENDING)
            and word not in ("anymore", "instead")
            and not cues.NEGATIONS.isdisjoint(said[max(position - 2, 0) : position])
            for position, word in enumerate(said)
        )

    def _is_aside(self) -> bool:
        """An addition, a memory of old times, or an exception."""
        # An opening "also" only changes the subject.
        fresh = self.new_words.difference(
            self.question.words, self.later.words[:1] if self.later.words[0] == "also" else ()
        )
        is_usual = self.earlier.has(_USUALLY) or not _USUALLY.isdisjoint(self.question.words)
        if is_usual and not self.says_change and (self.later.is_event or fresh & cues.TEMPORARY):
            return True
        if "too" in self.later.words[:-1] and " too," not in self.later.text:
            fresh.discard("too")
        if self.says(cues.REPLACING) or self.says(cues.ENDING):
            return self.later.words[-1] in ("also", "too") and self.values is None
        return bool(fresh & cues.ADDING or (fresh & cues.FORMER and not self.says(cues.CURRENT)))

    def _is_of_other_person(self) -> bool:
        first, second = self.earlier.third_party, self.later.third_party
        if first == second or self.question.words[:1] == ["who"]:
            return False
        if second:
            is_known = second in self.earlier.terms or second in self.question.terms
            # As in "my boss moved my review".
            acts_on_author = not word_set("me us my our").isdisjoint(self.later.words[2:])
            return not (is_known or acts_on_author or (self.says(cues.REPLACING) and self.values))
        is_of_author = second is None and self.later.words[0] in ("i", "we")
        return bool(first) and is_of_author and first not in self.later.terms

    def _has_other_actor(self) -> bool:
        """As "Ben moved to Oslo" has after my own move, unlike "Ben is my new boss"."""
        earlier, later = self.earlier, self.later
        if later.actor and later.actor not in earlier.terms:
            named = later
        elif earlier.actor and earlier.actor not in later.terms and later.words[0] in _SUBJECTS:
            named = earlier
        else:
            return False
        return not (named.has(english.FIRST_PERSON) or self.shared - TOPICS.keys())

    def _is_of_other_thing(self) -> bool:
        """As in "the dentist appointment" and "the vet appointment", or "order 7" and "order 8"."""
        earlier, later = self.earlier, self.later
        is_named = not later.names.isdisjoint(later.subject) and not self.values
        if (
            self.has_other_subject
            and not is_named
            and self.asked.intersection(earlier.subject) - later.terms
        ):
            return True
        if later.lead in self.added and not self.says(cues.REPLACING):
            # As in "my suitcase weighs" after "I weigh", and "the hotel costs" after "the flight".
            takes_place = later.stems[2] in self.shared and earlier.words[0] in ("i", "we")
            if takes_place or (
                earlier.lead in self.asked - later.terms and self.shared and not later.subject
            ):
                return True
        labels = [{term for term in c.subject if term[0].isdigit()} for c in (earlier, later)]
        if all(labels) and labels[0] != labels[1]:
            return True
        if self.values and not self.says(cues.REPLACING) and self._has_opposites():
            return True
        if later.purposes & self.added and (earlier.purposes & self.asked) - later.terms:
            return True
        numbered = {word for word in self.question.words if word.isdigit()}
        for term in self.shared:
            old, new = self.earlier.qualifiers(term), self.later.qualifiers(term)
            if new & self.added and (old & self.question.terms) - self.later.terms:
                return True
            first, second = earlier.word_after(term), later.word_after(term)
            if first in numbered and second.isdigit() and first != second:
                return True
        return False

    def _has_opposites(self) -> bool:
        return any(
            self.earlier.has(first) and self.says(second) and not self.says(first)
            for sides in _OPPOSITES
            for first, second in (sides, sides[::-1])
        )
