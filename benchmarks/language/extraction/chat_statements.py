"""The precision of statements in chats with an assistant, from labels of a random sample.

FOLDER holds LongMemEval's histories as NAME.jsonl.gz. They share sessions, so a text counts once,
and not at all if it is in a history that the rules were tuned on. Nor does a message of an earlier
sample; those are in chat_statements.tsv with `tuned` in place of a label.

A statement is right if its message, read whole, asserts it as true now, and its subject, predicate
and object are each right and whole. Those with no label are printed, and the run fails. Add each
to chat_statements.tsv, with 1 if it is right and 0 if it is wrong.
"""

import asyncio
import csv
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.language.extraction.batches import extract_all
from benchmarks.language.extraction.precision import SAMPLE, format_precision, read_conversations
from benchmarks.support.conversations import FOLDER, Conversation

TUNED_ON = 30
LABELS = Path(__file__).with_name("chat_statements.tsv")


class Found(NamedTuple):
    """A relation, with the first message of its history that states it."""

    history: str
    key: str
    triple: str
    marked_text: str

    @property
    def identity(self) -> tuple[str, ...]:
        return self[:3]


def relations(histories: Sequence[Conversation], seen_texts: set[str]) -> Iterator[Found]:
    for history in histories:
        triples = set()
        for row, found in zip(history.messages, asyncio.run(extract_all(history)), strict=True):
            for each in found.statements if row["text"] not in seen_texts else ():
                triple = f"{each.subject.name} {each.predicate} {each.object.name}"
                if triple not in triples:
                    triples.add(triple)
                    marked = row["text"].replace(each.quote, f"«{each.quote}»", 1)
                    yield Found(history.name, row["key"], triple, marked)
            seen_texts.add(row["text"])


@click.command(help=__doc__)
@FOLDER
@click.option("--skip", default=TUNED_ON, show_default=True, help="Histories that were tuned on.")
def main(folder: Path, skip: int) -> None:
    histories = list(read_conversations(folder))
    tuned = {row["text"] for history in histories[:skip] for row in history.messages}
    with LABELS.open(encoding="utf-8") as lines:
        rows = list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    labels = {tuple(row[:3]): row[3] == "1" for row in rows}
    read = {tuple(row[:2]) for row in rows if row[3] == "tuned"}
    found = [each for each in relations(histories[skip:], tuned) if each[:2] not in read]
    sample = sorted(found, key=lambda each: sha256("\t".join(each.identity).encode()).digest())
    if unlabelled := [each for each in sample[:SAMPLE] if each.identity not in labels]:
        for each in unlabelled:
            click.echo("\t".join([*each.identity, repr(each.marked_text)]))
        raise click.ClickException(f"{len(unlabelled)} statements have no label")
    verdicts = [labels[each.identity] for each in sample[:SAMPLE]]
    click.echo(f"{len(found)} relations; right in the sample: {format_precision(verdicts)}")


if __name__ == "__main__":
    main()
