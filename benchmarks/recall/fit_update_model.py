"""Fits which memories and pairs the update model reads, and how its view joins the rules'.

It learns from written cases and chats that neither the rules nor the model were fitted on, and from
any CHATS: files NAME.jsonl[.gz] that have a NAME.questions.jsonl beside them.
"""

import asyncio
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import click

from benchmarks.knowledge.chat import CASES
from benchmarks.recall import fit_updates
from benchmarks.recall.offline import CachedEmbedder, IndexedConversation, default_model
from benchmarks.support.conversations import Conversation, read_folder
from benchmarks.support.files import FILE
from engine.models.updates.model import BASE, UpdateModel
from engine.recall.updates import by_model, model_pairs, selection
from engine.recall.updates.by_text import SURE, Weighed, probability, weigh_by_rules
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.model_pairs import Candidate
from engine.recall.updates.question import Question
from engine.recall.updates.reading import Reading
from engine.recall.updates.similar import Similar

CASE_FILES = [CASES / f"tuning-{number}.jsonl" for number in (3, 4, 5)]
CHAT_FOLDER = CASES.with_name("chats") / "tuning"
# With more, fewer updates are missed and more statements are wrongly marked.
UPDATE_WEIGHT = 1.5

Labelled = tuple[Evidence, bool, float]
"""The evidence on a memory or a pair, its label, and its weight."""


@dataclass(frozen=True)
class Asked:
    """A question, its labels, and what a recall knows before the model reads."""

    question: Question
    labels: dict[str, list[str]]
    is_written: bool
    similar: Similar
    by_rules: list[Weighed]
    found: dict[Reading, Evidence]

    def memories(self) -> Iterator[Labelled]:
        """Only for an update, whose two memories are the hardest to choose."""
        answering = {*self.labels.get("earlier", ()), *self.labels.get("later", ())}
        for reading, evidence in self.found.items() if answering and self.is_written else ():
            yield selection.with_wording(reading, evidence), reading.memory.id in answering, 1.0

    def pairs(self, pairs: Sequence[Candidate]) -> Iterator[Labelled]:
        for pair in pairs:
            replaces = fit_updates.is_update(
                self.labels, pair.earlier.memory.id, pair.later.memory.id
            )
            if replaces or self.is_written:
                yield pair.evidence, replaces, UPDATE_WEIGHT if replaces else 1.0
            elif not self.labels.get("later"):
                holds = pair.earlier.memory.id in self.labels["evidence"]
                yield pair.evidence, False, 1.0 if holds else fit_updates.UNLABELLED_WEIGHT


def whole_chats() -> Iterator[Conversation]:
    for chat in read_folder(CHAT_FOLDER):
        # Of a value that changed twice, the second replaces the first too.
        questions = [
            each | {"later": each["earlier"][1:] + each["later"]} if "later" in each else each
            for each in chat.questions
        ]
        yield Conversation("written", chat.messages, questions)


async def gather(chats: Sequence[Conversation], embedder: CachedEmbedder) -> list[Asked]:
    asked = []
    for chat in chats:
        indexed = await IndexedConversation.of(chat, embedder)
        for labels in chat.questions:
            read = await indexed.read(labels["question"], by_meaning=True)
            if read and not read[0].stays_true:
                by_rules = list(weigh_by_rules(*read))
                found = selection.evidence_on(*read, by_rules)
                is_written = chat.name == "written"
                asked.append(Asked(read[0], labels, is_written, read[2], by_rules, found))
    return asked


def fitted(rows: Sequence[Labelled], what: str) -> dict[str, float]:
    weights = fit_updates.fit_logistic(*zip(*rows, strict=True))
    passed = [label for evidence, label, _ in rows if probability(weights, evidence) >= SURE]
    click.echo(
        f"{sum(row[1] for row in rows)} of {len(rows)} {what}; "
        f"the weights pass {sum(passed)} of them, and {passed.count(False)} others"
    )
    return weights


async def fit(asked: Sequence[Asked]) -> dict[str, dict[str, float]]:
    memory = fitted([row for each in asked for row in each.memories()], "memories answer")
    model, found = await UpdateModel.load(BASE), []
    for each in asked:
        options = selection.options(each.found, memory)
        answers = await by_model.read_memories(model, each.question, selection.to_read(options))
        pairs = model_pairs.candidates(each.question, options, answers, each.similar, each.by_rules)
        found.append((each, list(pairs)))
    rows = [row for each, pairs in found for row in each.pairs(pairs)]
    before, rows = fitted(rows, "pairs are updates"), []
    for each, pairs in found:
        likely = model_pairs.likeliest(pairs, before)
        rows += each.pairs(await by_model.compare(model, each.question, likely))
    await model.close()
    return {"memory": memory, "before": before, "after": fitted(rows, "compared pairs are updates")}


@click.command(help=__doc__)
@click.argument("chats", nargs=-1, type=FILE)
@click.option("--write", is_flag=True, help="Replace the package's model_weights.json.")
@click.option(
    "--cache", "folder", type=click.Path(path_type=Path), help="A folder to keep vectors in."
)
def main(chats: list[Path], write: bool, folder: Path | None) -> None:
    async def run() -> dict[str, dict[str, float]]:
        written = [*fit_updates.written_chats(CASE_FILES), *whole_chats()]
        public = map(fit_updates.public_chat, chats)
        async with default_model(folder) as embedder:
            return await fit(await gather([*written, *public], embedder))

    weights = asyncio.run(run())
    if write:
        path = Path(str(files("engine.recall.updates") / "model_weights.json"))
        path.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
