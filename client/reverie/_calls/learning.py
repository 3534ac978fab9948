"""Procedures, feedback and consolidation. Most of these count each call, so are sent once."""

from collections.abc import Iterable, Sequence

from reverie._calls.call import SCOPE, SPAN, Call, Operation, given
from reverie._calls.shapes import many, one
from reverie._conversion import listed
from reverie.inputs import (
    Feedback,
    Reach,
    Scope,
)
from reverie.models import ConsolidationReport, Memory

REMEMBER_PROCEDURE = Operation(
    "mutation", "rememberProcedure", one(Memory), **SCOPE, procedure="ProcedureInput!"
)
PROCEDURES = Operation("query", "procedures", many(Memory), **SPAN, intent="String!", first="Int")
RECORD_OUTCOME = Operation("mutation", "recordOutcome", one(Memory), id="ID!", success="Boolean!")
GIVE_FEEDBACK = Operation(
    "mutation", "giveFeedback", one(Memory), id="ID!", feedback="Feedback!", text="String"
)
MARK_USED = Operation("mutation", "markUsed", many(Memory), **SCOPE, ids="[ID!]!", session="String")
CONSOLIDATE = Operation(
    "mutation", "consolidate", one(ConsolidationReport), **SCOPE, dryRun="Boolean"
)
RESOLVE_CONFLICT = Operation(
    "mutation", "resolveConflict", one(Memory), id="ID!", keepOthers="Boolean"
)


def remember_procedure(
    goal: str,
    steps: Sequence[str],
    *,
    scope: Scope,
    triggers: Sequence[str] | None = None,
    key: str | None = None,
    tags: Sequence[str] | None = None,
) -> Call[Memory]:
    """Store how to do something. Writing its `key` again revises it and keeps its outcomes."""
    procedure = given(goal=goal, steps=steps, triggers=triggers, key=key, tags=tags)
    # With no key, a repeat would reinforce it.
    return REMEMBER_PROCEDURE(scope=scope, procedure=procedure, repeatable=key is not None)


def procedures(
    intent: str, *, scope: Scope, reach: Reach = "WITH_ANCESTORS", first: int = 5
) -> Call[list[Memory]]:
    """The procedures that fit an intent; among like ones, the more successful first."""
    return PROCEDURES(scope=scope, intent=intent, reach=reach, first=first)


def record_outcome(id: str, *, success: bool) -> Call[Memory]:
    """Count one success or failure of a procedure."""
    return RECORD_OUTCOME(id=id, success=success, repeatable=False)


def give_feedback(id: str, feedback: Feedback, *, text: str | None = None) -> Call[Memory]:
    """Judge a memory. CORRECT needs `text`, which takes the place of the memory's own."""
    # A correction sets values. The others scale them.
    return GIVE_FEEDBACK(id=id, feedback=feedback, text=text, repeatable=feedback == "CORRECT")


def mark_used(
    ids: Iterable[str], *, scope: Scope, session: str | None = None
) -> Call[list[Memory]]:
    """Strengthen memories that were of use, and bring them into a session's working memory."""
    return MARK_USED(scope=scope, ids=listed(ids), session=session, repeatable=False)


def consolidate(*, scope: Scope, dry_run: bool = False) -> Call[ConsolidationReport]:
    """Promote stated preferences and decisions to facts, fold repeats and flag conflicts."""
    # A repeat would conflict with the run in progress, or report that there was nothing to do.
    return CONSOLIDATE(scope=scope, dry_run=dry_run, repeatable=dry_run)


def resolve_conflict(id: str, *, keep_others: bool = False) -> Call[Memory]:
    """Settle a fact's conflicts in its favour. The others end now, unless `keep_others`."""
    return RESOLVE_CONFLICT(id=id, keep_others=keep_others, repeatable=True)
