"""The precision of entities and typed relations, from labels of a random sample.

Findings that have no label are printed with their message, and the run fails. Add each to
labels.tsv, with 1 if it is right and 0 if it is wrong. For how to judge, see
docs/reference/extraction-benchmarks.md.
"""

import asyncio
import csv
import math
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import click

from benchmarks.language.extraction.batches import extract_all
from benchmarks.support.conversations import FOLDER, Conversation, read_folder
from engine.language.names import name_key

SAMPLE = 200
LABELS = Path(__file__).with_name("labels.tsv")


class Finding(NamedTuple):
    """An extracted mention or relation with its message, which is what gets labelled."""

    conversation: str
    key: str
    claim: str
    text: str

    @property
    def identity(self) -> tuple[str, str, str]:
        digest = sha256("\t".join(self).encode()).hexdigest()[:12]
        return self.conversation, self.key, digest


def findings(conversation: Conversation) -> Iterator[tuple[str, Finding]]:
    """Each finding, with the population that it belongs to. A message's speaker is in none."""
    seen = set()
    extractions = asyncio.run(extract_all(conversation))
    for row, extraction in zip(conversation.messages, extractions, strict=True):
        blank = Finding(conversation.name, row["key"], "", row["text"])
        for mention in extraction.mentions[bool(row.get("speaker")) :]:
            yield "Mentions", blank._replace(claim=mention.name)
            if name_key(mention.name) not in seen:
                seen.add(name_key(mention.name))
                yield "Distinct entities", blank._replace(claim=mention.name)
        for statement in extraction.statements:
            claim = f"{statement.subject.name} {statement.predicate} {statement.object.name}"
            yield "Typed relations", blank._replace(claim=claim)


def read_labels() -> dict[tuple[str, ...], bool]:
    with LABELS.open(encoding="utf-8") as lines:
        _, *rows = csv.reader(lines, delimiter="\t")
    return {tuple(identity): right == "1" for *identity, right in rows}


def format_precision(verdicts: list[bool]) -> str:
    """With Wilson's 95% interval."""
    if not verdicts:
        return "none"
    right, count, z = sum(verdicts), len(verdicts), 1.96
    middle = (right + z * z / 2) / (count + z * z)
    margin = z * math.sqrt(right * (count - right) / count + z * z / 4) / (count + z * z)
    return f"{right}/{count} = {right / count:.3f} ({middle - margin:.2f} to {middle + margin:.2f})"


@click.command(help=__doc__)
@FOLDER
def main(folder: Path) -> None:
    found = [each for conversation in read_folder(folder) for each in findings(conversation)]
    labels = read_labels()
    unlabelled: dict[Finding, None] = {}
    for population in ("Mentions", "Distinct entities", "Typed relations"):
        members = [finding for name, finding in found if name == population]
        # The lowest hashes are a random sample that a small change of the rules barely moves.
        sample = sorted(members, key=lambda finding: finding.identity[2])[:SAMPLE]
        if missing := [finding for finding in sample if finding.identity not in labels]:
            unlabelled.update(dict.fromkeys(missing))
            continue
        verdicts = [labels[finding.identity] for finding in sample]
        click.echo(
            f"{population}: {len(members)} found; right in the sample: {format_precision(verdicts)}"
        )
    for finding in unlabelled:
        click.echo("\t".join([*finding.identity, repr(finding.claim), repr(finding.text)]))
    if unlabelled:
        raise click.ClickException(f"{len(unlabelled)} findings have no label")


if __name__ == "__main__":
    main()
