"""What a run counted, as a Markdown table with a column for each server."""

from collections import defaultdict
from collections.abc import Mapping


class Tally:
    """For each measure, whether it was true of each thing counted."""

    def __init__(self) -> None:
        self.measures: dict[str, list[bool]] = defaultdict(list)

    def count(self, measure: str, value: bool, kind: str | None = None) -> None:
        self.measures[measure].append(value)
        if kind:
            self.measures[f"{measure}: {kind}"].append(value)

    def cell(self, measure: str) -> str:
        values = self.measures.get(measure)
        return f"{sum(values) / len(values):.3f} ({sum(values)}/{len(values)})" if values else "-"


def table(tallies: Mapping[str, Tally]) -> str:
    measures = sorted({measure for tally in tallies.values() for measure in tally.measures})
    rows = [["Measure", *tallies], ["---"] * (len(tallies) + 1)]
    rows += [[name, *(tally.cell(name) for tally in tallies.values())] for name in measures]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
