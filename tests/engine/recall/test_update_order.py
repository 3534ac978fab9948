"""How replacements reorder hits, apart from how they are found."""

from datetime import UTC, datetime

from engine.recall.results import Hit
from engine.recall.updates.by_text import Replacement
from engine.recall.updates.ordering import apply_replacements
from engine.records import Memory, MemoryKind
from tests.engine.recall.support import question


class Hits(dict):
    """Texts in order of time, with the scores that they had before."""

    def __init__(self, scores):
        for month, (text, score) in enumerate(scores.items(), 1):
            at = datetime(2025, month, 1, tzinfo=UTC)
            times = dict.fromkeys(("created_at", "updated_at", "occurred_at"), at)
            order = dict.fromkeys(("arrival", "sort_key"), str(month))
            memory = Memory(
                id=text, scope="/", kind=MemoryKind.MESSAGE, text=text, **times, **order
            )
            self[text] = Hit(memory, text, score / 10, {"words": score})

    def hit_for(self, memory):
        return self[memory.id]

    def best_first(self):
        return sorted(self.values(), key=lambda hit: -hit.score)


def test_an_unsure_link_does_not_displace_the_sure_first_value():
    hits = Hits({"Standup is at 9:30.": 1, "The launch is in April.": 6, "It is in May now.": 7})
    standup, april, may = (hit.memory for hit in hits.values())
    links = [Replacement(standup, april, is_sure=False), Replacement(april, may)]
    apply_replacements(question("What was the original launch date?"), links, hits)
    assert [hit.memory for hit in hits.best_first()] == [april, may, standup]
    assert hits[standup.id].relevance == 0.1
