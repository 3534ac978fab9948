"""Draws training examples from the written chats, with the near misses that recall would find."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.recall.offline import default_model
from benchmarks.recall.update_model.examples import FOLDER, Example, pair, single
from benchmarks.support.files import read_rows
from engine.models.embedder import Floats
from engine.models.query_adapter import adapted

NEAR_MISSES = 2
# How far chance moves a cosine, so that each pass draws other near misses.
NOISE = 0.06
# Two outdated messages mostly give two values, and sometimes the same.
OUTDATED_REPLACES = 0.85


@dataclass(frozen=True)
class Chat:
    """A user's messages and questions, with a vector for each."""

    says: list[str]
    questions: list[dict[str, Any]]
    vectors: dict[str, Floats]

    def examples(self, chance: random.Random) -> Iterator[Example]:
        for question in self.questions:
            answering = question["holds"] + question["outdated"]
            others = [at for at in range(len(self.says)) if at not in answering]
            ask = chance.choice(question["ask"])
            near = self._nearest(others, [ask], chance)[:NEAR_MISSES]
            for at in (*chance.sample(answering, min(len(answering), 2)), *near):
                yield single(ask, self.says[at], at in answering)
            yield from self._pairs(question, answering, others, chance)

    def _pairs(
        self,
        question: dict[str, Any],
        answering: list[int],
        others: list[int],
        chance: random.Random,
    ) -> Iterator[Example]:
        """One message that answers, with the others that do and with a near miss."""
        ask, anchor = chance.choice(question["ask"]), chance.choice(answering)
        near = self._nearest(others, [ask, self.says[anchor]], chance)
        # A near miss does most harm after the answer.
        later = [at for at in near if at > anchor][:1]
        earlier = [at for at in near[:2] if at < anchor and chance.random() < 0.35][:1]
        for other in [at for at in answering if at != anchor][-2:] + later + earlier:
            first, second = sorted((anchor, other))
            replaces = OUTDATED_REPLACES if second in question["outdated"] else second in answering
            answers = first in answering, second in answering
            is_outdated = first in question["outdated"]
            yield pair(ask, self.says[first], self.says[second], replaces * is_outdated, *answers)

    def _nearest(self, among: list[int], texts: list[str], chance: random.Random) -> list[int]:
        target = np.mean([self.vectors[text] for text in texts], axis=0)
        return sorted(
            among, key=lambda at: chance.gauss(-self.vectors[self.says[at]] @ target, NOISE)
        )


async def read_chats(cache: Path | None) -> list[Chat]:
    chats = []
    async with default_model(cache) as model:
        for path in sorted(FOLDER.glob("chats/*.jsonl")):
            for row in read_rows(path):
                vectors = {text: (await model.query(text)).vector for text in row["says"]}
                for ask in (ask for each in row["questions"] for ask in each["ask"]):
                    vectors[ask] = adapted(model.embedder.identity, (await model.query(ask)).vector)
                chats.append(Chat(row["says"], row["questions"], vectors))
    return chats
