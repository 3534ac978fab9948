"""Draws training examples from the written groups of facts."""

import json
import random
import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from benchmarks.recall.update_model.examples import (
    FOLDER,
    UNKNOWN,
    Example,
    as_sentence,
    has_speaker,
    pair,
    single,
)

# The share of a fact's many pairs, and of their later texts alone, that one pass takes.
PAIRS, SINGLES = 0.4, 0.1
SPEAKERS = ("Ana", "Tom", "Priya", "jo_92", "Kwame", "Lee", "Marta")

Fact = dict[str, Any]


class Later(NamedTuple):
    text: str
    replaces: float
    answers: float


class Series(NamedTuple):
    question: str
    earlier: str
    answers: float
    laters: list[Later]


class Groups:
    """Each pass pairs the texts anew."""

    def __init__(self, chance: random.Random) -> None:
        self._chance, self._any = chance, chance.choice
        self._groups: list[list[Fact]] = [
            json.loads(line)
            for path in sorted(FOLDER.glob("*.jsonl"))
            for line in path.read_text(encoding="utf-8").splitlines()
        ]
        self._facts = [fact for group in self._groups for fact in group]
        self._ordinary = (FOLDER / "ordinary.txt").read_text(encoding="utf-8").splitlines()

    def __iter__(self) -> Iterator[Example]:
        for group in self._groups:
            for fact in group:
                sibling = self._any([each for each in group if each is not fact])
                for series in (*self._answering(fact, sibling), *self._others(fact, sibling)):
                    yield from self._examples(self._varied(series))

    def _examples(self, series: Series) -> Iterator[Example]:
        question, earlier, answers, laters = series
        for later in laters:
            if self._chance.random() < PAIRS:
                yield pair(question, earlier, later.text, later.replaces, answers, later.answers)
            if self._chance.random() < SINGLES and later.answers != UNKNOWN:
                yield single(question, later.text, later.answers)

    def _answering(self, fact: Fact, sibling: Fact) -> Iterator[Series]:
        laters = [Later(text, 1, 1) for text in _updates(fact)]
        laters += [Later(text, 0, UNKNOWN) for text in fact["keep"]]
        laters = [self._with_other_news(each, sibling) for each in laters]
        laters.append(Later(self._any(_updates(sibling) + sibling["first"][:1]), 0, 0))
        stray = self._any([self._near(fact), self._any(self._any(self._facts)["change"])])
        laters.append(Later(stray, 0, 0))
        self._chance.shuffle(laters)
        firsts = self._chance.sample(fact["first"], len(fact["first"]))
        half = len(laters) // 2
        restated = [Later(self._any([firsts[0], *5 * firsts[-1:]]), 0, 1)]
        restated = restated[: self._chance.random() < 0.6]
        yield Series(self._ask(fact), firsts[0], 1, laters[:half] + restated)

        earlier, laters = firsts[-1], laters[half:]
        if self._chance.random() < 0.3:
            # A message with two facts is outdated only for the one that changed.
            other = self._any([sibling, self._any(self._facts)])
            earlier = self._joined(earlier, other["first"][0])
            laters += [Later(text, 0, 0) for text in self._chance.sample(other["change"], 1)]
        yield Series(self._ask(fact), earlier, 1, laters)

    def _others(self, fact: Fact, sibling: Fact) -> Iterator[Series]:
        """The earlier text is another value, or does not answer the question."""
        first, update = self._any(fact["first"]), self._any(_updates(fact))
        unrelated = Later(self._any(_updates(sibling)), 0, 0)
        draw = self._chance.random()
        if fact["second"] and draw < 0.4:
            yield Series(
                self._ask(fact), self._any(fact["second"]), 1, [Later(first, 1, 1), unrelated]
            )
        elif draw > 0.85:
            returned = [Later(fact["first"][0], 0.9, 1)][: len(fact["second"])]
            yield Series(self._ask(fact), self._any(fact["change"]), 1, [unrelated, *returned])

        draw = self._chance.random()
        if draw < 0.45:
            other = sibling if draw < 0.35 else self._any(self._facts)
            laters = [Later(update, 0, 0), Later(self._any(_updates(other)), 0, 1)]
            yield Series(self._ask(other), first, 0, laters)
        elif draw < 0.6:
            # Some of these restate the value, and so are replaced.
            yield Series(
                self._ask(fact), self._any(fact["keep"]), UNKNOWN, [Later(update, 0.15, 1)]
            )
        elif draw < 0.8:
            yield Series(self._ask(fact), self._near(fact), 0, [Later(update, 0, 1)])

    def _with_other_news(self, later: Later, sibling: Fact) -> Later:
        """So that a second subject does not hide the first."""
        if self._chance.random() > 0.15 or has_speaker(later.text):
            return later
        news = self._any(sibling["change"] + sibling["first"][:1])
        return later._replace(text=self._joined(later.text, news))

    def _varied(self, series: Series) -> Series:
        texts = [series.earlier, *(later.text for later in series.laters)]
        if not any(map(has_speaker, texts)):
            texts = [self._padded(text) for text in texts]
            if self._chance.random() < 0.04:
                name = self._any(SPEAKERS)
                texts = [f"{name}: {text}" for text in texts]
        laters = [
            each._replace(text=text) for each, text in zip(series.laters, texts[1:], strict=True)
        ]
        return series._replace(earlier=texts[0], laters=laters)

    def _padded(self, text: str) -> str:
        """So that neither length nor a full stop tells the label."""
        draw = self._chance.random()
        if draw < 0.08:
            return " ".join(self._chance.sample([as_sentence(text), self._any(self._ordinary)], 2))
        return text.rstrip(".") if draw < 0.25 else as_sentence(text) if draw < 0.6 else text

    def _joined(self, *texts: str) -> str:
        first, second = self._chance.sample(texts, 2)
        if first.endswith("?") or self._chance.random() < 0.3:
            return f"{as_sentence(first)} {second}"
        return f"{first.rstrip('.!')} and {second}"

    def _ask(self, fact: Fact) -> str:
        return self._any([*4 * fact["ask"], fact["past"]])

    def _near(self, fact: Fact) -> str:
        """An ordinary turn that shares words with the fact, as a hit would."""
        known = _long_words(" ".join(fact["ask"] + fact["first"][:1]))
        drawn = self._chance.sample(self._ordinary, 150)
        return max(drawn, key=lambda text: len(known & _long_words(text)) / (len(text) + 50))


def _updates(fact: Fact) -> list[str]:
    return fact["change"] + fact["second"]


@cache
def _long_words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w{4,}", text.lower())) - {"what", "when", "does", "have", "with"}
