"""Scores the cases that ask a question."""

from typing import Any

from benchmarks.knowledge.report import Tally
from benchmarks.knowledge.servers import has_field
from tests.support.client import Api

# Twenty hits have room for a whole chat, so a statement's mark is seen wherever it ranks.
_RECALL = """
query($scope: [String!]!, $query: String!) {
  recall(scope: $scope, query: $query, first: 20) {
    hits { memory { id text } MARK }
    report { unavailable { reason } }
  }
}"""


class RecallChecks:
    """Asks a case's question. A server with no `supersededBy` counts as marking nothing."""

    def __init__(self, api: Api, tally: Tally) -> None:
        self._api, self._tally = api, tally
        can_mark = has_field(api, "Hit", "supersededBy")
        self._document = _RECALL.replace("MARK", "supersededBy { id }" if can_mark else "")

    def __call__(self, case: dict[str, Any], scope: list[str], ids: list[str]) -> list[str]:
        """If the case fails, the hits that show it. `ids` are those of its statements."""
        recall = self._api(self._document, scope=scope, query=case["ask"])
        if recall["report"]["unavailable"]:
            raise RuntimeError(recall["report"])
        hits = {hit["memory"]["id"]: hit for hit in recall["hits"]}
        marks = {id_: by["id"] for id_, hit in hits.items() if (by := hit.get("supersededBy"))}
        stray = marks.keys() - ids
        self._tally.count("Wrongly marked, any ordinary turn", bool(stray))
        if self._passes(case, ids, list(hits), marks) and not stray:
            return []
        return [
            f"{rank}. {'(marked) ' if id_ in marks else ''}{hit['memory']['text']!r}"
            for rank, (id_, hit) in enumerate(hits.items(), 1)
            if rank == 1 or id_ in ids or id_ in marks
        ] or ["no hits"]

    def _passes(
        self, case: dict[str, Any], ids: list[str], ranked: list[str], marks: dict[str, str]
    ) -> bool:
        count = self._tally.count
        if case["test"] == "keep":
            marked = [ids[number] in marks for number in case["holds"] if ids[number] in ranked]
            for each in marked:
                count("Wrongly marked, statement that holds", each, case["kind"])
            return not any(marked)

        answer = ids[case["answer"]]
        first = answer in ranked[:1]
        if case["test"] == "past":
            count("Past first", first)
            return first
        if case["test"] == "steps":
            count("Two steps, first", first)
            count("Two steps, in the first 3", answer in ranked[:3])
            return answer in ranked[:3]

        replaced = all(marks.get(ids[number]) in ids[number + 1 :] for number in case["outdated"])
        rivals = {answer, *(ids[number] for number in case["outdated"])}
        count(
            "Update, later above earlier", [id_ for id_ in ranked if id_ in rivals][:1] == [answer]
        )
        count("Update, earlier marked", replaced)
        count("Update, later first", first)
        count("Update, later first and earlier marked", first and replaced, case["kind"])
        count("Wrongly marked, the update itself", answer in marks)
        return first and replaced and answer not in marks
