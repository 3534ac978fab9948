"""Types for recall's hits, reports and traces."""

from collections.abc import Mapping, Sequence
from datetime import datetime

import strawberry

from engine import recall, records
from engine.core import scope
from engine.recall.traces import TracedHit
from schema.connection import Paginator, PlainConnection
from schema.context import Info
from schema.fields import described, from_attributes, resolver
from schema.memory import Memory
from schema.siblings import Sibling, as_siblings, wrap_groups

RecallMode = recall.RecallMode
strawberry.enum(
    RecallMode,
    description="KEYWORD finds memories by the query's words, and those that replace them or "
    "that the graph gives as its answer. It needs no embedding model. "
    "BALANCED adds meaning. DEEP also compares the best candidates word by word, and runs the "
    "reranker if the server has one.",
)
Lane = recall.Lane
strawberry.enum(
    Lane, name="RecallLane", description="A part of recall that needs a model. More may be added."
)


@strawberry.type(description="One reason for a hit's rank.")
class Signal:
    name: str = described("Such as words, meaning, context, speaker, date or importance.")
    contribution: float = described("What it adds to the score; it can be negative.")

    @staticmethod
    def wrap(signals: Mapping[str, float]) -> list["Signal"]:
        largest_first = sorted(signals, key=lambda name: -signals[name])
        return [Signal(name=name, contribution=signals[name]) for name in largest_first]


@strawberry.interface(description="How a memory scored in a recall.")
class Scored:
    contributions: strawberry.Private[Mapping[str, float]]
    relevance: float = described(
        "From 0 to 1: how likely it is to be relevant to the query. Unlike the score, it can be "
        "compared between queries."
    )

    @resolver("What the hits are ordered by. Compare it only within one recall.")
    def score(self) -> float:
        return sum(self.contributions.values())

    @resolver("The parts that add up to the score, largest first.")
    def signals(self) -> list[Signal]:
        return Signal.wrap(self.contributions)


@strawberry.type(description="A memory that a recall found.")
class Hit(Scored):
    memory: Memory = described("The memory as it is now.")
    excerpt: str = described("Its best passage, which for a short memory is all of it.")
    superseded_by: Memory | None = described(
        "The later memory that replaced what this one says on the query's subject, if one did. "
        "It may still hold for another query."
    )


@strawberry.type(description="The time that one step of a recall took.")
class RecallTiming:
    step: str = described(
        "One of index, embed, rank, tokens, read, rerank and updates. More may be added."
    )
    milliseconds: float = described("Wall-clock time, which includes waiting.")


@strawberry.type(description="A lane that the mode uses, but that was unavailable.")
class UnavailableLane:
    lane: Lane = described("Which one.")
    reason: str = described("Why, for people to read.")


@strawberry.type(description="How a recall went. A long memory counts once for each passage.")
class RecallReport:
    milliseconds: float = described("The sum of `timings`.")
    timings: list[RecallTiming] = described("The steps that ran.")
    passages: int = described(
        "How many were in reach and passed the filter. Conditions on metadata, entities, "
        "archiving or conflicts may be left out of this where over 1,000 memories meet them."
    )
    word_matches: int = described("How many of those have a word of the query.")
    embedded: int = described("How many of those were compared by meaning.")
    candidates: int = described("How many memories were scored in full.")
    unavailable: list[UnavailableLane] = described("Empty when every lane of the mode ran.")

    @staticmethod
    def of(report: recall.RecallReport) -> "RecallReport":
        return from_attributes(
            RecallReport,
            report,
            milliseconds=sum(report.timings.values()),
            timings=[RecallTiming(step=k, milliseconds=v) for k, v in report.timings.items()],
            unavailable=[
                UnavailableLane(lane=Lane(lane), reason=reason)
                for lane, reason in report.unavailable.items()
            ],
        )


@strawberry.type(description="The answer to a query.")
class Recall:
    hits: list[Hit] = described("The best first, with each memory at most once.")
    report: RecallReport = described("Timings, counts, and anything that was unavailable.")
    trace_id: strawberry.ID | None = described("The trace that was kept, if one was.")

    @staticmethod
    def of(recalled: recall.Recalled) -> "Recall":
        memories = Memory.wrap([hit.memory for hit in recalled.hits])
        later = {m.id: m for hit in recalled.hits if (m := hit.superseded_by)}
        successors = dict(zip(later, Memory.wrap(list(later.values())), strict=True))
        hits = [
            from_attributes(
                Hit,
                hit,
                memory=memory,
                contributions=hit.signals,
                superseded_by=hit.superseded_by and successors[hit.superseded_by.id],
            )
            for hit, memory in zip(recalled.hits, memories, strict=True)
        ]
        return from_attributes(Recall, recalled, hits=hits, report=RecallReport.of(recalled.report))


@strawberry.type(description="A hit as it was scored at the time of a trace.")
class RecallTraceHit(Scored):
    sibling: strawberry.Private[Sibling[TracedHit]]

    @resolver("The memory as it is now; null if it is gone or is beyond the caller's key.")
    async def memory(self, info: Info) -> Memory | None:
        context = info.context

        async def fetch(hits: Sequence[TracedHit]) -> list[Memory | None]:
            ids = [hit.memory_id for hit in hits]
            found = await context.engine.store.get(context.rights, records.Memory, ids)
            wrapped = dict(zip(found, Memory.wrap(list(found.values())), strict=True))
            return [wrapped.get(each) for each in ids]

        return await self.sibling.load("memory", fetch)

    @staticmethod
    def wrap(hits: Sequence[TracedHit]) -> list["RecallTraceHit"]:
        return [
            from_attributes(
                RecallTraceHit, sibling.item, sibling=sibling, contributions=sibling.item.signals
            )
            for sibling in as_siblings(hits)
        ]


@strawberry.type(
    description="A recall that was kept. It is erased with its scope, and with any of its hits "
    "in that scope."
)
class RecallTrace:
    id: strawberry.ID = described("The recall's `traceId`.")
    scope: list[str] = described("The scope that the recall named.")
    created_at: datetime = described("When it ran.")
    query: str = described("What was asked.")
    mode: RecallMode = described("The mode that was asked for.")
    hits: list[RecallTraceHit] = described("What it found, the best first.")
    report: RecallReport = described("How it went.")

    @staticmethod
    def wrap(traces: Sequence[recall.Trace]) -> list["RecallTrace"]:
        hits = wrap_groups(RecallTraceHit.wrap, [trace.hits for trace in traces])
        return [
            from_attributes(
                RecallTrace,
                trace,
                scope=scope.decode(trace.scope),
                hits=its_hits,
                report=RecallReport.of(trace.report),
            )
            for trace, its_hits in zip(traces, hits, strict=True)
        ]


TRACES: Paginator[PlainConnection[RecallTrace]] = Paginator(
    "recallTraces", PlainConnection, RecallTrace.wrap, descending=True
)
