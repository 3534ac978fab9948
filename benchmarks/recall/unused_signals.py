"""Signals that recall does not use, each added to DEEP in turn, on held-out conversations."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.language.extraction.batches import extract_all
from benchmarks.recall.dataset import Example, RankingDataset
from benchmarks.recall.fit import ranking_features
from benchmarks.recall.offline import ANALYZER, CachedEmbedder, IndexedConversation, default_model
from benchmarks.recall.regression import Array
from benchmarks.support.conversations import FOLDER, Conversation, read_folder
from engine.language.folding import words
from engine.models.embedder import unit
from engine.recall import stored_vectors
from engine.recall.ranking.weights import FITTED, Scores


class Incidence:
    """Which messages have which items, each item weighted by its rarity."""

    def __init__(self, sets: Sequence[Iterable[str]]) -> None:
        frequencies = Counter(item for each in sets for item in each)
        self.items = {item: column for column, item in enumerate(frequencies)}
        self.matrix = np.zeros((len(sets), len(frequencies)), np.float32)
        for row, each in enumerate(sets):
            self.matrix[row, [self.items[item] for item in each]] = 1
        self.idf = np.log1p(len(sets) / np.array(list(frequencies.values()), np.float32))

    def spread(self, rows: list[int], activation: Array) -> Array:
        """From the candidates, through the items that they share, to the other candidates."""
        held = self.matrix[rows]
        return (held * (activation @ held - activation[:, None] * held)) @ self.idf


async def _examples(
    conversation: Conversation, model: CachedEmbedder
) -> list[tuple[Example, Array]]:
    """Each with its candidates' vectors."""
    indexed, messages = await IndexedConversation.of(conversation, model), conversation.messages
    row_of = {message["key"]: row for row, message in enumerate(messages)}
    stored = [await model.vectors({"_id": "", "scope": "", "text": m["text"]}) for m in messages]
    size = model.embedder.dimensions
    vectors = unit(np.array([stored_vectors.passage_vectors([s], size)[0] for s in stored], "f"))
    terms = Incidence(
        [set(ANALYZER.terms(ANALYZER.without_stop_words(words(m["text"])))) for m in messages]
    )

    def key(name: str) -> str:
        return " ".join(words(name))

    extractions = await extract_all(conversation)
    speakers = {key(message["speaker"]) for message in messages}
    entities = Incidence([{key(m.name) for m in each.mentions} - speakers for each in extractions])
    edges = [(key(s.subject.name), key(s.object.name)) for e in extractions for s in e.statements]

    examples = []
    for question in conversation.questions:
        found = await indexed.ask(question, by_meaning=True)
        example = Example(conversation, frozenset(question["evidence"]), found)
        rows, asked = (
            [row_of[each] for each in found.candidate_ids],
            f" {key(question['question'])} ",
        )
        activation = np.exp(Scores(found.features, FITTED["deep"]).totals)
        activation = (activation / activation.sum()).astype(np.float32)
        named = {name for name in [*entities.items, *speakers] if f" {name} " in asked}
        related = {b for edge in edges for a, b in (edge, edge[::-1]) if a in named}
        centred = vectors[rows] - vectors[rows].mean(axis=0)
        for name, chosen in (("entities.named", named), ("relations.neighbour", related)):
            mask = np.array([item in chosen for item in entities.items])
            found.features[name] = entities.matrix[rows] @ mask > 0
        found.features |= {
            "activation.shared": np.log1p(entities.spread(rows, activation)),
            "feedback_terms.shared": np.log1p(terms.spread(rows, activation)),
            "feedback_vector.cosine": centred @ (activation @ centred)
            - activation * np.square(centred).sum(axis=1),
        }
        examples.append((example, vectors[rows]))
    return examples


def diversify(scores: Array, vectors: Sequence[Array], penalty: float) -> Array:
    """Maximal marginal relevance: each pick lowers the candidates that resemble it."""
    ranked = np.full(scores.shape, -np.inf)
    for question, its_vectors in enumerate(vectors):
        left, similarity = scores[question, : len(its_vectors)].copy(), 0
        for place in range(min(10, len(left))):
            pick = (left - penalty * similarity).argmax()
            ranked[question, pick], left[pick] = -place, -np.inf
            similarity = np.maximum(similarity, its_vectors @ its_vectors[pick])
    return ranked


@click.command(help=__doc__)
@FOLDER
@click.option("--cache", type=click.Path(path_type=Path), help="A folder to keep vectors in.")
def main(folder: Path, cache: Path | None) -> None:
    async def gather() -> list[tuple[Example, Array]]:
        async with default_model(cache) as model:
            return [each for c in read_folder(folder) for each in await _examples(c, model)]

    examples, vectors = zip(*asyncio.run(gather()), strict=True)
    dataset = RankingDataset(examples)
    tried = ("entities", "relations", "activation", "feedback_terms", "feedback_vector")
    used = ranking_features(dataset, *tried)
    click.echo(dataset.report("DEEP", scores := dataset.held_out_scores(used)))
    for name in sorted(name for name in dataset.features if name.startswith(tried)):
        click.echo(dataset.report(f"+ {name}", dataset.held_out_scores([*used, name])))
    for penalty in (0.5, 1, 2):
        click.echo(dataset.report(f"+ diversity {penalty}", diversify(scores, vectors, penalty)))


if __name__ == "__main__":
    main()
