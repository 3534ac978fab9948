"""Picks the sentences that are worth parsing."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from engine.language.extraction.statements.cues import may_state
from engine.language.extraction.statements.dropped_subjects import (
    Supplied,
    goes_on_about_another,
    supplied_subject,
)
from engine.language.extraction.statements.splitting import plain

MAX_PARSED = 2_000
"""How many characters of a text are parsed."""
MAX_CHAT_SENTENCES = 10
"""A longer text is a document, whose fragments and imperatives are seldom its sender's."""


@dataclass(frozen=True)
class Candidate:
    """A sentence that may state a fact."""

    source: str
    number: int
    """Its place among the text's sentences."""
    is_fact: bool
    supplied: Supplied | None

    @cached_property
    def text(self) -> str:
        """What is parsed."""
        if not self.supplied:
            return plain(self.source)
        rest = plain(self.source[self.supplied.end :])
        is_first = self.supplied.start == self.supplied.end
        is_plain = is_first and rest[:2].istitle() and len(rest[0].lower()) == 1
        rest = rest[0].lower() + rest[1:] if is_plain else rest
        return f"{self.supplied.subject} {rest}".rstrip()

    def written(self, start: int, end: int) -> str:
        """The part of `source` that a range of `text` stands for."""
        if not self.supplied:
            return self.source[start:end]
        if self.supplied.end == len(self.source):
            return self.source
        added = len(self.supplied.subject) + 1
        shift = self.supplied.end - added
        return self.source[start + shift if start >= added else self.supplied.start : end + shift]


def candidates(sentences: list[str], *, has_self: bool, is_fact: bool) -> Iterator[Candidate]:
    """`has_self` is whether "I" stands for anyone."""
    may_drop_subject = has_self and (is_fact or len(sentences) <= MAX_CHAT_SENTENCES)
    budget = MAX_PARSED
    for number, sentence in enumerate(sentences):
        is_of_another = number > 0 and goes_on_about_another(sentences[number - 1], sentence)
        is_own = may_drop_subject and not is_of_another
        supplied = supplied_subject(plain(sentence), is_fact=is_fact) if is_own else None
        candidate = Candidate(sentence, number, is_fact, supplied)
        if may_state(candidate.text, has_self=has_self):
            budget -= len(sentence)
            if budget < 0:
                return
            yield candidate
