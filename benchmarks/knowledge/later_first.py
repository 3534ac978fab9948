"""Whether an update ranks above what it replaced, in the chats of FOLDERS.

Each chat has a scope named as its file. One that is already stored there is used as it is.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.knowledge.report import Tally, table
from benchmarks.knowledge.servers import finish_jobs, has_field, server_options, servers, store
from benchmarks.support.files import read_rows
from tests.support.client import Api

_RECALL = """
query($scope: [String!]!, $query: String!, $filter: MemoryFilter) {
  recall(scope: $scope, query: $query, filter: $filter) {
    hits { memory { key } MARK }
    report { unavailable { reason } }
  }
}"""


def is_about_update(question: dict[str, Any]) -> bool:
    return bool(question.get("earlier") and question.get("later"))


def chats_with_updates(folder: Path) -> Iterator[tuple[Path, list[dict[str, Any]]]]:
    for path in sorted(folder.glob("*.questions.jsonl")):
        if any(map(is_about_update, questions := read_rows(path))):
            plain = folder / path.name.replace(".questions", "")
            yield plain if plain.exists() else plain.with_suffix(".jsonl.gz"), questions


def is_later_first(question: dict[str, Any], ranked_keys: Sequence[str]) -> bool:
    either = [key for key in ranked_keys[:10] if key in question["earlier"] + question["later"]]
    return bool(either) and either[0] not in question["earlier"]


def ask(api: Api, scope: list[str], question: dict[str, Any]) -> dict[str, bool]:
    """The hits' keys in order, and whether each is marked."""
    mark = "supersededBy { id }" if has_field(api, "Hit", "supersededBy") else ""
    query = _RECALL.replace("MARK", mark)
    conditions = {"validAt": question["askedAt"]} if question.get("askedAt") else None
    recall = api(query, scope=scope, query=question["question"], filter=conditions)
    if recall["report"]["unavailable"]:
        raise RuntimeError(recall["report"])
    return {hit["memory"]["key"]: bool(hit.get("supersededBy")) for hit in recall["hits"]}


def count(tally: Tally, data_set: str, question: dict[str, Any], marked: dict[str, bool]) -> bool:
    """Adds a question to the tally, and tells whether it passed."""
    if not is_about_update(question):
        tally.count(f"Other questions with a mark: {data_set}", any(marked.values()))
        is_wrong = any(map(marked.get, question.get("evidence", ())))
        tally.count(f"Other questions with their evidence marked: {data_set}", is_wrong)
        return not is_wrong
    passed = is_later_first(question, list(marked))
    tally.count(f"Later first: {data_set}", passed)
    is_marked = any(map(marked.get, question["earlier"]))
    tally.count(f"Earlier marked: {data_set}", is_marked)
    tally.count(f"Later first and earlier marked: {data_set}", passed and is_marked)
    return passed


@click.command(help=__doc__)
@click.argument(
    "folders",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--chats", type=click.IntRange(1), help="Use only this many from each folder.")
@click.option("--failures", is_flag=True, help="List the questions that fail.")
@server_options
def main(
    folders: list[Path], chats: int | None, failures: bool, url: str | None, baseline: Path | None
) -> None:
    chosen = [chat for folder in folders for chat in list(chats_with_updates(folder))[:chats]]
    if not chosen:
        raise click.ClickException("No NAME.questions.jsonl there has `earlier` and `later`")
    with servers(url, baseline) as apis:
        tallies = {server: Tally() for server in apis}
        for path, questions in chosen:
            name, messages = path.name.split(".")[0], read_rows(path)
            for server, api in apis.items():
                if api.stats([name])["memories"] < len(messages):
                    store(api, [name], messages)
                finish_jobs(api, [name])
                for question in questions:
                    marked = ask(api, [name], question)
                    passed = count(tallies[server], path.parent.resolve().name, question, marked)
                    if failures and not passed:
                        click.echo(f"{server}, {name}: {question}\n    {marked}")
    click.echo(table(tallies))


if __name__ == "__main__":
    main()
