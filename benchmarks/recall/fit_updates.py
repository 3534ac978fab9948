"""Fits the test of whether a later message replaces an earlier one.

It learns from the written cases, and from any CHATS: files NAME.jsonl[.gz] that have a
NAME.questions.jsonl beside them.
"""

import asyncio
import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.knowledge.chat import CASES, chat_of
from benchmarks.recall.offline import ANALYZER, CachedEmbedder, IndexedConversation, default_model
from benchmarks.support.conversations import Conversation
from benchmarks.support.files import FILE, read_rows
from engine.language.change_words import word_set
from engine.language.folding import words
from engine.recall.updates.by_text import SURE, compare, probability
from engine.recall.updates.evidence import Evidence
from engine.recall.updates.lexicon import predicates_of

CASE_FILES = [
    CASES / "tuning-2.jsonl",
    CASES / "tuning.jsonl",
    Path(__file__).parent / "update_cases.jsonl",
]
CROWD = 12
FOLDS = 5
PENALTY = 0.3
# A public chat labels few of its updates, so an unlabelled pair there is only weak evidence.
UNLABELLED_WEIGHT = 0.15
AGAINST = word_set("""
    names_what_it_replaces own_subject unlinked no_cue both_differ topic_lost in_passing
    other_role new_subject other_verb
    added asks_event asks_several behind_best changed_other compound cosine_lost dated_event
    earlier_cosine_behind earlier_event ends_other indefinite is_time long_messages long_question
    name_lost old_is_typed other_name other_preposition other_subject other_unit plain_event
    other_author rank qualified ratio share_lost swapped_subject taste temporary unknown_clause
    cosine_behind earlier_unread later_unread
""")
"""These features can only count against an update, and the others only for one."""


@dataclass(frozen=True)
class Example:
    """Two memories. If one replaces the other, at least one pair of their clauses shows it."""

    clauses: list[tuple[str, Evidence]]
    replaces: bool
    weight: float
    chat: int


def crowded(case: dict[str, Any], cases: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The case, followed by updates on other subjects, as a real chat has many."""
    others = [
        other["says"][-1]
        for other in cases
        if other["test"] == "update" and _subjects(other["ask"]).isdisjoint(_subjects(case["ask"]))
    ]
    return case | {"says": [*case["says"], *random.Random(case["ask"]).sample(others, CROWD)]}


@cache
def _subjects(question: str) -> frozenset[str]:
    terms = ANALYZER.terms(ANALYZER.without_stop_words(words(question)))
    return predicates_of(terms).union(terms)


def written_chats(paths: Sequence[Path]) -> Iterator[Conversation]:
    rows = [row for path in paths for row in read_rows(path)]
    cases = [case for case in rows if case["test"] in ("update", "keep", "steps")]
    for case in cases:
        chat = chat_of(crowded(case, cases))
        messages = [each | {"key": str(n)} for n, each in enumerate(chat.memories)]
        keys = [str(position) for position in chat.positions]
        earlier = [keys[number] for number in case.get("outdated", ())]
        later = [*earlier[1:], keys[case["answer"]]] if earlier else []
        question = {"question": case["ask"], "earlier": earlier, "later": later}
        yield Conversation("written", messages, [question])


def public_chat(path: Path) -> Conversation:
    name = path.name.split(".")[0]
    # An assistant's turns replace nothing, and would take most of the time to embed.
    messages = [each for each in read_rows(path) if each.get("role") != "assistant"]
    return Conversation(name, messages, read_rows(path.with_name(f"{name}.questions.jsonl")))


async def gather(chats: Sequence[Conversation], model: CachedEmbedder) -> list[Example]:
    examples = []
    for number, chat in enumerate(chats):
        indexed = await IndexedConversation.of(chat, model)
        for question in chat.questions:
            for by_meaning in (True, False):
                read = await indexed.read(question["question"], by_meaning=by_meaning)
                for earlier, later, clauses in compare(*read) if read else ():
                    replaces = is_update(question, earlier.id, later.id)
                    if replaces or chat.name == "written":
                        examples.append(Example(clauses, replaces, 1, number))
                    elif not question.get("later"):
                        examples.append(Example(clauses, False, UNLABELLED_WEIGHT, number))
    return examples


def is_update(question: dict[str, Any], earlier: str, later: str) -> bool:
    return earlier in question.get("earlier", ()) and later in question.get("later", ())


def fit(examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """Starts from all pairs of clauses, then keeps each example's most convincing one."""
    chosen = [(clause, each, 1 / len(each.clauses)) for each in examples for clause in each.clauses]
    models: dict[str, dict[str, float]] = {}
    for _ in range(3):
        for name in {clause[0] for clause, _, _ in chosen}:
            rows = [
                (c[1], each.replaces, each.weight * part)
                for c, each, part in chosen
                if c[0] == name
            ]
            models[name] = fit_logistic(*zip(*rows, strict=True))
        chosen = [
            (max(each.clauses, key=lambda c: probability(models[c[0]], c[1])), each, 1)
            for each in examples
        ]
    return dict(sorted(models.items()))


def fit_logistic(
    evidence: Sequence[Evidence], labels: Sequence[bool], weights: Sequence[float]
) -> dict[str, float]:
    names = sorted(evidence[0])
    rows = np.array([[*(each[name] for name in names), 1] for each in evidence], float)
    penalty, fitted = PENALTY * np.eye(len(names) + 1), np.zeros(len(names) + 1)
    signs = np.array([*(-1 if name in AGAINST else 1 for name in names), 0])
    for _ in range(20):
        chances = 1 / (1 + np.exp(-rows @ fitted))
        gradient = rows.T @ (weights * (chances - labels)) + penalty @ fitted
        hessian = (rows.T * (weights * chances * (1 - chances))) @ rows + penalty
        free = (signs * fitted > 0) | (signs * gradient <= 0)
        fitted[free] -= 0.7 * np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        fitted[signs * fitted < 0] = 0
    *slopes, bias = fitted.round(2).tolist()
    return {name: w for name, w in zip(names, slopes, strict=True) if w} | {"bias": bias}


def cross_validate(examples: Sequence[Example]) -> Iterator[tuple[Example, float]]:
    for fold in range(FOLDS):
        models = fit([each for each in examples if each.chat % FOLDS != fold])
        for each in examples:
            if each.chat % FOLDS == fold:
                yield each, max(probability(models[name], e) for name, e in each.clauses)


@click.command(help=__doc__)
@click.argument("chats", nargs=-1, type=FILE)
@click.option("--write", is_flag=True, help="Replace the package's weights.json.")
@click.option(
    "--cache", "folder", type=click.Path(path_type=Path), help="A folder to keep vectors in."
)
def main(chats: list[Path], write: bool, folder: Path | None) -> None:
    async def run() -> list[Example]:
        async with default_model(folder) as model:
            return await gather([*written_chats(CASE_FILES), *map(public_chat, chats)], model)

    examples = asyncio.run(run())
    scored = list(cross_validate(examples))
    for label, replaces, weight in (
        ("updates", True, 1),
        ("other pairs", False, 1),
        ("unlabelled pairs", False, UNLABELLED_WEIGHT),
    ):
        chances = [p for each, p in scored if (each.replaces, each.weight) == (replaces, weight)]
        click.echo(f"Marked {sum(p >= SURE for p in chances)} of {len(chances)} {label}")
    if write:
        path = Path(str(files("engine.recall.updates") / "weights.json"))
        path.write_text(json.dumps(fit(examples), indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
