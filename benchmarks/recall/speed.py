"""Recall's speed and memory over HTTP. Baseline calls are interleaved with the measured ones."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean, median

import click
import numpy as np
import psutil

from benchmarks.recall.seeding import seed
from benchmarks.support.conversations import FOLDER, Conversation, read_folder
from benchmarks.support.serving import (
    RecallClient,
    import_all,
    milliseconds,
    scratch_mongo,
    serving,
)
from engine.models.onnx import OnnxModel
from engine.recall.settings import DEFAULT_MODEL
from tests.support.server import Server

SIZES = {"1,000": 1_000, "10,000": 10_000, "100,000": 100_000}
SMALL, MEDIUM, LARGE = ["1,000"], ["10,000"], ["100,000"]
SCOPES, PER_SCOPE, BUDGET_MB = 2_000, 50, 32
PARTS = ("latency", "updates", "import", "scopes")


def resident_bytes(server: Server) -> int:
    return psutil.Process(server.process.pid).memory_info().rss


def cpu_seconds(server: Server) -> float:
    return sum(psutil.Process(server.process.pid).cpu_times()[:2])


def medians(queries: Sequence[str], works: dict[str, Callable[[str], object]]) -> dict[str, float]:
    times = defaultdict(list)
    for query in queries:
        for name, work in works.items():
            times[name].append(milliseconds(work, query))
    return {name: median(values) for name, values in times.items()}


def cold_load(server: Server, queries: Sequence[str]) -> None:
    ask = RecallClient(server)
    idle = median(milliseconds(ask, SMALL, query) for query in queries)
    before, spent, meanwhile = resident_bytes(server), cpu_seconds(server), []
    with ThreadPoolExecutor() as threads:
        loading = threads.submit(milliseconds, RecallClient(server), LARGE, queries[0])
        while not loading.done():
            meanwhile.append(milliseconds(ask, SMALL, random.choice(queries)))
            time.sleep(0.1)
    report = ask(LARGE, queries[0])["report"]
    click.echo(
        f"Cold load of {report['embedded']:,} passages: {loading.result() / 1000:.1f} s, with "
        f"{cpu_seconds(server) - spent:.1f} s of the server's CPU. Another "
        f"scope meanwhile: p50 {median(meanwhile):.0f} ms, longest {max(meanwhile):.0f} ms "
        f"(idle {idle:.1f} ms)\n"
        f"Resident memory grew by "
        f"{(resident_bytes(server) - before) / SIZES[LARGE[0]]:.0f} B a memory"
    )


def latency(server: Server, queries: Sequence[str]) -> None:
    ask, unquantized = (
        RecallClient(server),
        asyncio.run(OnnxModel.load(DEFAULT_MODEL, "onnx/model.onnx")),
    )
    for name, size in SIZES.items():
        ask([name], queries[0])
        matrix = np.random.default_rng(0).random((size, 384), np.float32)
        works = {"embedding": unquantized.run, "product": lambda _, m=matrix: m @ m[0]}
        works |= {m: partial(ask, [name], mode=m) for m in ("KEYWORD", "BALANCED", "DEEP")}
        p50 = medians(queries, works)
        click.echo(
            f"{name} memories, p50 in ms: {', '.join(f'{k} {v:.1f}' for k, v in p50.items())}\n"
            f"  BALANCED / embedding {p50['BALANCED'] / p50['embedding']:.2f}, "
            f"/ (embedding + product) {p50['BALANCED'] / (p50['embedding'] + p50['product']):.2f}; "
            f"DEEP / embedding {p50['DEEP'] / p50['embedding']:.1f}"
        )
    works = {
        "before": partial(ask, LARGE),
        "write": lambda query: server.api.remember(LARGE, {"text": query, "session": "new"}),
        "after": partial(ask, LARGE),
    }
    p50 = medians(queries[:40], works)
    click.echo(
        f"BALANCED at 100,000: {p50['before']:.1f} ms before a write, {p50['after']:.1f} after"
    )


def update_model(uri: str, database: str, queries: Sequence[str]) -> None:
    with serving(uri, database) as usual, serving(uri, database, "--update-model", "none") as plain:
        works: dict[str, Callable[[str], object]] = {
            "with": partial(RecallClient(usual), MEDIUM),
            "without": partial(RecallClient(plain), MEDIUM),
        }
        medians(queries[:1], works)
        p50 = medians(queries, works)
    click.echo(
        f"BALANCED at 10,000: {p50['with']:.1f} ms with the update model, "
        f"{p50['without']:.1f} without"
    )


def importing(server: Server, conversations: Sequence[Conversation]) -> None:
    network, ask = asyncio.run(OnnxModel.load(DEFAULT_MODEL, None)), RecallClient(server)
    alone = whole = count = 0
    for conversation in conversations:
        scope, messages = [conversation.name], conversation.messages
        ask(scope, "an index to keep current")
        alone += sum(milliseconds(network.run, message["text"]) for message in messages)
        whole += milliseconds(import_all, server, scope, messages)
        whole += milliseconds(ask, scope, "all indexed")
        report = ask(scope, "all indexed")["report"]
        assert report["embedded"] == report["passages"] >= len(messages), report
        count += len(messages)
    click.echo(
        f"Import: {1000 * count / whole:.0f} messages/s; the embedder alone, on one thread, "
        f"{1000 * count / alone:.0f}/s; ratio {alone / whole:.2f}"
    )


def many_scopes(server: Server, queries: Sequence[str]) -> None:
    ask = RecallClient(server)
    for query in queries:
        ask(["0"], query)
    before, times, counts = resident_bytes(server), [], []
    for number in range(SCOPES):
        began = time.perf_counter()
        counts.append(len(ask([str(number)], random.choice(queries))["hits"]))
        times.append(1000 * (time.perf_counter() - began))
    click.echo(
        f"{SCOPES:,} scopes of {PER_SCOPE} under {BUDGET_MB} MB: {fmean(counts):.1f} hits each, "
        f"cold p50 {median(times):.1f} ms, "
        f"resident memory +{(resident_bytes(server) - before) >> 20} MB"
    )


@click.command(help=__doc__)
@FOLDER
@click.option("--part", "parts", multiple=True, default=PARTS, type=click.Choice(PARTS))
@click.option("--cache", type=click.Path(path_type=Path), help="A folder to keep vectors in.")
def main(folder: Path, parts: list[str], cache: Path | None) -> None:
    conversations = read_folder(folder)
    questions = [question["question"] for c in conversations for question in c.questions]
    queries = random.Random(0).sample(questions, min(150, len(questions)))
    with scratch_mongo() as uri:
        if "latency" in parts:
            asyncio.run(seed(uri, "latency", conversations, SIZES, cache))
            with serving(uri, "latency", "--max-operation-seconds", "300") as server:
                cold_load(server, queries)
                latency(server, queries)
        if "updates" in parts:
            asyncio.run(seed(uri, "updates", conversations, {MEDIUM[0]: SIZES[MEDIUM[0]]}, cache))
            update_model(uri, "updates", queries)
        if "import" in parts:
            with serving(uri, "import") as server:
                importing(server, conversations)
        if "scopes" in parts:
            sizes = {str(number): PER_SCOPE for number in range(SCOPES)}
            asyncio.run(seed(uri, "scopes", conversations, sizes, cache))
            with serving(uri, "scopes", "--index-budget-mb", str(BUDGET_MB)) as server:
                many_scopes(server, queries)


if __name__ == "__main__":
    main()
