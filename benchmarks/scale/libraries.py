"""Compares libraries for the parts of recall's index, on distinct passages, in this process.

It needs `tantivy` and `usearch`. Times are the process's CPU time, on one thread.
"""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any, TypeVar

import click
import numkong
import numpy as np
import tantivy

from benchmarks.recall.offline import ANALYZER, default_model
from benchmarks.support.conversations import FOLDERS, read_folders
from engine.core import clock
from engine.language.identifiers import search_words
from engine.language.passages import split_passages
from engine.memories import MemoryFilter
from engine.models.embedder import Floats, unit
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.index.segment import SegmentBuilder
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.lexical import LexicalScorer
from engine.recall.ranking.query import parse_query
from engine.recall.ranking.shortlist import SEEDS
from engine.records import Document

T = TypeVar("T")

QUERIES = 100
RESCORED = 2000


def timed(work: Callable[..., T], *arguments: object) -> tuple[T, float]:
    began = time.process_time()
    return work(*arguments), time.process_time() - began


def best(scores: Floats, count: int = 10) -> Any:
    return np.argpartition(scores, -count)[-count:]


def compare_vectors(index: ScopeIndex, queries: Sequence[Floats]) -> None:
    # It makes NumKong's symbols global, and importing ONNX Runtime after that crashes.
    from usearch.index import Index

    vectors, scale = index.vectors[: index.size], index.columns.scale[: index.size]
    signs, blocks = np.packbits(vectors > 0, axis=1), np.array_split(vectors, index.size // 512)
    graph = Index(ndim=index.dimensions, metric="cos", dtype="i8")
    _, building = timed(lambda: graph.add(np.arange(index.size), vectors, threads=1))

    def in_floats(query: Floats) -> Any:
        return best(np.concatenate([block.astype("f") @ query for block in blocks]) * scale)

    def in_bytes(query: Floats) -> Any:
        index.cosines([query], 0, cosines := np.empty((1, index.size), np.float32))
        return best(cosines[0])

    def in_bits(query: Floats) -> Any:
        apart = numkong.cdist(np.packbits(query > 0)[None], signs, "hamming", dtype="uint1")
        rows = best(-np.asarray(apart, np.float32)[0], RESCORED)
        return rows[best(vectors[rows] @ query * scale[rows])]

    def in_graph(query: Floats) -> Any:
        rounded = np.rint(query * 127 / np.abs(query).max()).astype(np.int8)
        return graph.search(rounded, SEEDS, threads=1).keys[:10]

    exact = [set(in_floats(query)) for query in queries]
    for name, search in {
        "NumPy, widened to floats": in_floats,
        "NumKong, bytes": in_bytes,
        f"NumKong, bits, then {RESCORED:,} in bytes": in_bits,
        f"usearch HNSW, the best {SEEDS}": in_graph,
    }.items():
        found, seconds = zip(*(timed(search, query) for query in queries), strict=True)
        share = fmean(len(right & set(rows)) / 10 for right, rows in zip(exact, found, strict=True))
        click.echo(f"  {name:<36} {1000 * median(seconds):6.2f} ms, {share:.3f} of the exact ten")
    click.echo(
        f"  usearch took {building:.0f} s to build, and {graph.memory_usage // index.size} B for "
        f"each passage, against {index.dimensions}"
    )


def compare_words(index: ScopeIndex, texts: Sequence[str], queries: Sequence[str]) -> None:
    schema = tantivy.SchemaBuilder().add_text_field("text", tokenizer_name="en_stem").build()
    theirs, now = tantivy.Index(schema), clock.now()
    writer = theirs.writer(num_threads=1)

    def add(some: Sequence[str]) -> None:
        for text in some:
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        theirs.reload()

    _, building = timed(add, texts)

    def by_tantivy(query: str) -> object:
        words = " ".join(ANALYZER.without_stop_words(search_words(query)))
        return theirs.searcher().search(theirs.parse_query_lenient(words, ["text"])[0], SEEDS)

    def by_postings(query: str) -> object:
        parsed = parse_query(query, ANALYZER, [index], now.date())
        return LexicalScorer(Corpus([index], MemoryFilter(), now), parsed).scores

    def put(text: str) -> None:
        list((builder := SegmentBuilder(index.settings)).add(_memory(index.size, text)))
        index.put(builder.build())
        index.postings.merge()

    for name, work, inputs in (
        (f"tantivy, the best {SEEDS}", by_tantivy, queries),
        ("Postings, every row's score", by_postings, queries),
        ("tantivy, one write made searchable", lambda text: add([text]), texts[:QUERIES]),
        ("Postings, one write made searchable", put, texts[:QUERIES]),
    ):
        click.echo(f"  {name:<36} {1000 * median(timed(work, i)[1] for i in inputs):6.2f} ms")
    click.echo(f"  tantivy took {building:.1f} s to build")


def index_of(texts: Sequence[str]) -> ScopeIndex:
    index = ScopeIndex(384)
    builder = SegmentBuilder(index.settings)
    for number, text in enumerate(texts):
        list(builder.add(_memory(number, text)))
    index.append(builder.build())
    index.link_all()
    return index


def _memory(number: int, text: str) -> Document:
    same = {"scope": "/", "kind": "FACT", "revision": 1, "occurred_at": clock.EPOCH}
    return same | {"_id": str(number), "sort_key": f"{number:08x}", "text": text}


async def embed(
    texts: Sequence[str], queries: Sequence[str], cache: Path | None
) -> tuple[list[Document], list[Floats]]:
    async with default_model(cache) as model:
        stored = [await model.vectors(_memory(n, text)) for n, text in enumerate(texts)]
        return stored, [unit((await model.query(query)).vector) for query in queries]


@click.command(help=__doc__)
@FOLDERS
@click.option("--passages", default=100_000, show_default=True)
@click.option("--cache", type=Path, help="A folder to keep vectors in.")
def main(folders: list[Path], passages: int, cache: Path | None) -> None:
    conversations, chance = read_folders(folders), random.Random(0)
    whole = (message["text"] for each in conversations for message in each.messages)
    distinct = sorted({text[start:end] for text in whole for start, end in split_passages(text)})
    texts = chance.sample(distinct, min(passages, len(distinct)))
    queries = chance.sample([q["question"] for c in conversations for q in c.answerable], QUERIES)
    stored, query_vectors = asyncio.run(embed(texts, queries, cache))
    index, building = timed(index_of, texts)
    index.set_vectors(stored)
    click.echo(f"{index.size:,} passages, analyzed and indexed in {building:.0f} s")
    compare_vectors(index, query_vectors)
    compare_words(index, texts, queries)


if __name__ == "__main__":
    main()
