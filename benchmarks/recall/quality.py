"""Evidence recall@10 through the API, beside plain BM25. Flags after -- go to `reverie serve`."""

import math
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median

import click

from benchmarks.support.conversations import (
    FOLDER,
    Conversation,
    evidence_recall,
    read_folder,
    table_row,
)
from benchmarks.support.serving import RecallClient, import_all, scratch_mongo, serving
from engine.language.folding import words
from engine.language.terms import Analyzer

MODES = ("KEYWORD", "BALANCED", "DEEP")
K1, B = 1.2, 0.75


def plain_bm25(conversation: Conversation) -> Iterator[tuple[str, float]]:
    """Over "speaker: text", with stems and stop words and nothing else."""
    analyzer = Analyzer()

    def terms(text: str) -> Counter[str]:
        return Counter(analyzer.terms(analyzer.without_stop_words(words(text))))

    bags = {m["key"]: terms(f"{m['speaker']}: {m['text']}") for m in conversation.messages}
    frequencies = Counter(term for bag in bags.values() for term in bag)
    idf = {t: math.log1p((len(bags) - n + 0.5) / (n + 0.5)) for t, n in frequencies.items()}
    average_length = fmean(bag.total() for bag in bags.values())
    for question in conversation.questions:
        asked, scores = terms(question["question"]), {}
        for key, bag in bags.items():
            damping = K1 * (1 - B + B * bag.total() / average_length)
            scores[key] = sum(idf[t] * bag[t] / (bag[t] + damping) for t in asked if t in bag)
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        yield conversation.data_set, evidence_recall(question, ranked)


@click.command(help=__doc__)
@FOLDER
@click.argument("flags", nargs=-1)
@click.option("--mode", "modes", multiple=True, default=MODES, type=click.Choice(MODES))
@click.option("--mem0-python", help="The Python of an environment with mem0, to run it too.")
def main(folder: Path, flags: list[str], modes: list[str], mem0_python: str | None) -> None:
    conversations = read_folder(folder)
    click.echo(table_row("Plain BM25", (each for c in conversations for each in plain_bm25(c))))
    with scratch_mongo() as uri, serving(uri, "quality", *flags) as server:
        for conversation in conversations:
            import_all(server, [conversation.name], conversation.messages)
        ask = RecallClient(server)
        for mode in modes:
            scores, seconds = [], []
            for conversation in conversations:
                for question in conversation.questions:
                    began = time.perf_counter()
                    hits = ask([conversation.name], question["question"], mode)["hits"]
                    seconds.append(time.perf_counter() - began)
                    keys = [hit["memory"]["key"] for hit in hits]
                    scores.append((conversation.data_set, evidence_recall(question, keys)))
            click.echo(f"{table_row(mode, scores)}   p50 {1000 * median(seconds):.1f} ms")
    if mem0_python:
        subprocess.run([mem0_python, "-m", "benchmarks.recall.mem0_baseline", folder], check=True)


if __name__ == "__main__":
    main()
