"""Fit recall's weights, and show how they do on conversations that they were not fitted on."""

import asyncio
import json
import re
from importlib.resources import files
from pathlib import Path

import click
import numpy as np

from benchmarks.recall.dataset import Example, RankingDataset
from benchmarks.recall.offline import IndexedConversation, default_model
from benchmarks.recall.regression import fit_logistic
from benchmarks.recall.synthetic_facts import with_facts
from benchmarks.support.conversations import FOLDER, Conversation, read_folder
from engine.recall.ranking.weights import BIAS

# These do not depend on the other candidates, which suits them to relevance and not to ranking.
ABSOLUTE = ["meaning.cosine", "context.cosine", "context.coverage"]
_WORDS = ["words.coverage", "words.related", "context.coverage", "date.within"]
RELEVANCE = {"keyword_relevance": _WORDS, "relevance": [*_WORDS, "context.cosine"]}

STANDALONE = "kind.standalone"
# The facts that are mixed in are random messages, but real ones are kept because they matter.
FACT_BONUS = 1.0


async def gather(
    conversations: list[Conversation], cache: Path | None
) -> dict[tuple[bool, bool], RankingDataset]:
    """By whether meaning is used, and whether the questions belong to the conversation."""
    examples: dict[tuple[bool, bool], list[Example]] = {}
    async with default_model(cache) as model:
        for position, conversation in enumerate([*conversations, *map(with_facts, conversations)]):
            indexed = await IndexedConversation.of(conversation, model)
            other = conversations[(position + len(conversations) // 2) % len(conversations)]
            asked = [(q["question"], q["evidence"], True) for q in conversation.questions]
            original = conversations[position % len(conversations)]
            asked += [(query, [""], False) for query in _with_other_speakers(other, original)]
            for query, evidence, belongs in asked:
                for by_meaning in (False, True):
                    found = await indexed.ask(query, by_meaning=by_meaning)
                    example = Example(conversation, frozenset(evidence), found)
                    examples.setdefault((by_meaning, belongs), []).append(example)
    return {key: RankingDataset(each) for key, each in examples.items()}


def _with_other_speakers(source: Conversation, target: Conversation) -> list[str]:
    """One conversation's questions about another's speakers, so that names give nothing away."""
    old, new = (sorted({m["speaker"].split()[0] for m in c.messages}) for c in (source, target))
    names = {name: new[position % len(new)] for position, name in enumerate(old)}
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
    return [pattern.sub(lambda match: names[match[0]], q["question"]) for q in source.questions]


def fit_relevance(
    own: RankingDataset, foreign: RankingDataset, ranking: dict[str, float], names: list[str]
) -> dict[str, float]:
    """Evidence among a question's first hits, against the first hits of a foreign question."""
    rows, groups = [], []
    for dataset, eligible in ((own, own.shares > 0), (foreign, foreign.present)):
        scores = sum(weight * dataset.features[name] for name, weight in ranking.items())
        places = np.where(dataset.present, -scores, np.inf).argsort(axis=1).argsort(axis=1)
        chosen = eligible & (places < 10)
        rows.append(np.column_stack([dataset.features[name][chosen] for name in names]))
        groups.append(dataset.conversations[chosen.nonzero()[0]])
    features, group = np.concatenate(rows), np.concatenate(groups)
    labels = np.arange(len(features)) < len(rows[0])
    probabilities = np.zeros(len(labels))
    for name in set(group):
        *slopes, bias = fit_logistic(features[group != name], labels[group != name])
        probabilities[group == name] = 1 / (1 + np.exp(-features[group == name] @ slopes - bias))
    for threshold in (0.1, 0.2, 0.3, 0.5):
        kept = [np.mean(probabilities[side] >= threshold) for side in (labels, ~labels)]
        click.echo(
            f"  minRelevance {threshold}: keeps {kept[0]:.2f} of evidence, {kept[1]:.2f} of noise"
        )
    return dict(zip([*names, BIAS], fit_logistic(features, labels).tolist(), strict=True))


@click.command(help=__doc__)
@FOLDER
@click.option("--write", is_flag=True, help="Replace the package's weights.json.")
@click.option("--ablate", is_flag=True, help="Also refit without each signal in turn.")
@click.option("--cache", type=click.Path(path_type=Path), help="A folder to keep vectors in.")
def main(folder: Path, write: bool, ablate: bool, cache: Path | None) -> None:
    conversations = read_folder(folder)
    if len(conversations) < 2:
        raise click.ClickException("Fitting needs at least two conversations")
    datasets = asyncio.run(gather(conversations, cache))
    by_words, by_meaning = datasets[False, True], datasets[True, True]
    deep = sorted(set(by_meaning.features) - set(ABSOLUTE))
    balanced = [name for name in deep if not name.startswith("tokens.")]
    keyword = sorted(set(by_words.features) - set(ABSOLUTE))

    click.echo("Evidence recall@10 and @3, leaving one conversation out")
    modes = {
        "keyword": (by_words, keyword),
        "balanced": (by_meaning, balanced),
        "deep": (by_meaning, deep),
    }
    for mode, (dataset, names) in modes.items():
        scores = dataset.held_out_scores(names) + FACT_BONUS * dataset.features[STANDALONE]
        click.echo(dataset.report(mode.upper(), scores))
        click.echo(dataset.report(f"{mode.upper()}, facts mixed in", scores, mixed=True))
    signals = sorted({name.partition(".")[0] for name in balanced} - {"kind"})
    for signal in signals if ablate else ():
        rest = [name for name in balanced if not name.startswith(f"{signal}.")]
        if signal == "meaning":
            rest = [name for name in rest if not name.endswith("meaning")]
        click.echo(by_meaning.report(f"BALANCED less {signal}", by_meaning.held_out_scores(rest)))

    fitted = {mode: dataset.fit(names) for mode, (dataset, names) in modes.items()}
    for weights in fitted.values():
        weights[STANDALONE] += FACT_BONUS
    for name, mode in (("keyword_relevance", "keyword"), ("relevance", "balanced")):
        click.echo(f"Relevance in {mode.upper()}")
        own, foreign = (datasets[mode != "keyword", belongs] for belongs in (True, False))
        fitted[name] = fit_relevance(own, foreign, fitted[mode], RELEVANCE[name])
    if write:
        rounded = {
            mode: {name: round(weight, 3) for name, weight in weights.items() if weight}
            for mode, weights in fitted.items()
        }
        path = Path(str(files("engine.recall.ranking") / "weights.json"))
        path.write_text(json.dumps(rounded, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
