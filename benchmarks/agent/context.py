"""How much of a question's evidence `context` fits in a budget.

uv run python -m benchmarks.agent.context FOLDER
"""

from pathlib import Path
from statistics import fmean

import click

from benchmarks.support.conversations import read_folder, table_row
from benchmarks.support.serving import import_all, scratch_mongo, serving

ASK = """query($scope: [String!]!, $query: String!, $budget: Int!) {
  context(scope: $scope, query: $query, maxTokens: $budget) { tokens memories { key } }
  recall(scope: $scope, query: $query) { hits { memory { key } } }
}"""


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--max-tokens", default=1500, show_default=True)
@click.option("--only", default="", help="Only the conversations whose name begins with this.")
def main(folder: Path, max_tokens: int, only: str) -> None:
    scores: dict[str, list[tuple[str, float]]] = {"context": [], "recall's first 10": []}
    lengths = []
    with scratch_mongo() as uri, serving(uri, "context") as server:
        for conversation in (each for each in read_folder(folder) if each.name.startswith(only)):
            import_all(server, [conversation.name], conversation.messages)
            for question in conversation.questions:
                asked = {"scope": [conversation.name], "query": question["question"]}
                data = server.api.post(ASK, budget=max_tokens, **asked)["data"]
                lengths.append(data["context"]["tokens"])
                found = (
                    data["context"]["memories"],
                    [hit["memory"] for hit in data["recall"]["hits"]],
                )
                evidence = set(question["evidence"])
                for row, memories in zip(scores.values(), found, strict=True):
                    share = len(evidence & {memory["key"] for memory in memories}) / len(evidence)
                    row.append((conversation.data_set, share))
    for label, row in scores.items():
        click.echo(table_row(label, row))
    click.echo(
        f"{len(lengths)} questions; {fmean(lengths):.0f} tokens on average, {max(lengths)} at most"
    )


if __name__ == "__main__":
    main()
