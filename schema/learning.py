"""Types for feedback, procedures and consolidation."""

import strawberry

from engine.agent import consolidation
from engine.memories import usage
from schema.fields import described, from_attributes, optional

Feedback = usage.Feedback
strawberry.enum(
    Feedback,
    description="CONFIRM: it is right. CORRECT: here is the right text. WRONG: it is doubtful. "
    "IRRELEVANT: it did not help.",
)
FindingKind = consolidation.FindingKind
strawberry.enum(FindingKind, description="What consolidation did with a text.")


@strawberry.input(description="How to do something. Each part becomes a line of a memory's text.")
class ProcedureInput:
    goal: str = described("What it achieves.")
    steps: list[str] = described("In order; at least one.")
    triggers: list[str] | None = optional("Situations that call for it.")
    key: str | None = optional("Writing a key again revises it and keeps its outcome counts.")
    tags: list[str] | None = optional("Labels to filter by.")


@strawberry.type(description="The outcome of `archiveMemories`.")
class ArchivePayload:
    count: int = described("How many were archived.")


@strawberry.type(description="One thing that consolidation did, or would do.")
class Finding:
    kind: FindingKind = described("What was done.")
    text: str = described("The new fact, the repeat, or the later side of the conflict.")
    other_text: str | None = described("The fact that was kept, or the earlier side.")


@strawberry.type(description="The outcome of `consolidate`.")
class ConsolidationReport:
    reviewed: int = described("Memories looked at, and scored for novelty.")
    promoted: int = described("Facts made from stated preferences and decisions.")
    folded: int = described("Repeats folded into an earlier fact.")
    conflicts: int = described("Pairs of facts flagged for review.")
    reflected: int = described("Memories that an LLM, if there is one, wrote or ended.")
    remaining: int = described("Memories beyond the 500 that a dry run looks at.")
    findings: list[Finding] = described("The first 200.")

    @staticmethod
    def of(report: consolidation.ConsolidationReport) -> "ConsolidationReport":
        return from_attributes(
            ConsolidationReport,
            report,
            promoted=report.totals[FindingKind.PROMOTED],
            folded=report.totals[FindingKind.FOLDED],
            conflicts=report.totals[FindingKind.CONFLICT],
            findings=[from_attributes(Finding, finding) for finding in report.findings],
        )
