"""What goes into a prompt: recalled memories, the profile and a session's window."""

from reverie._calls.call import SCOPE, SPAN, Call, Operation
from reverie._calls.shapes import inside, many, one
from reverie._conversion import camel_keys
from reverie.inputs import MemoryFilter, Reach, RecallMode, Scope
from reverie.models import Context, Hit, Profile, SessionWindow

_WINDOW = SCOPE | {"session": "String!", "maxTokens": "Int"}

RECALL = Operation(
    "query",
    "recall",
    inside("hits", many(Hit)),
    **SPAN,
    query="String!",
    filter="MemoryFilter",
    mode="RecallMode",
    first="Int",
    minRelevance="Float",
)
CONTEXT = Operation(
    "query",
    "context",
    one(Context),
    **SPAN,
    query="String",
    session="String",
    maxTokens="Int",
    filter="MemoryFilter",
)
PROFILE = Operation("query", "profile", one(Profile), **SPAN, subject="String", first="Int")
SESSION_WINDOW = Operation("query", "sessionWindow", one(SessionWindow), **_WINDOW)
COMPACT_SESSION = Operation("mutation", "compactSession", one(SessionWindow), **_WINDOW)


def recall(
    query: str,
    *,
    scope: Scope,
    reach: Reach = "WITH_ANCESTORS",
    filter: MemoryFilter | None = None,
    mode: RecallMode = "BALANCED",
    first: int = 10,
    min_relevance: float | None = None,
) -> Call[list[Hit]]:
    """The memories that best answer a query, best first."""
    return RECALL(
        query=query,
        scope=scope,
        reach=reach,
        filter=camel_keys(filter or {}),
        mode=mode,
        first=first,
        min_relevance=min_relevance,
    )


def context(
    query: str | None = None,
    *,
    scope: Scope,
    session: str | None = None,
    reach: Reach = "WITH_ANCESTORS",
    max_tokens: int = 2000,
    filter: MemoryFilter | None = None,
) -> Call[Context]:
    """Prompt-ready text within a budget. With no query it is a briefing.

    `filter` limits what the query recalls.
    """
    return CONTEXT(
        query=query,
        scope=scope,
        session=session,
        reach=reach,
        max_tokens=max_tokens,
        filter=camel_keys(filter) if filter else None,
    )


def profile(
    *, scope: Scope, reach: Reach = "WITH_ANCESTORS", subject: str | None = None, first: int = 10
) -> Call[Profile]:
    """What holds now of the scope's user, or of the person that `subject` names."""
    return PROFILE(scope=scope, reach=reach, subject=subject, first=first)


def session_window(session: str, *, scope: Scope, max_tokens: int = 4000) -> Call[SessionWindow]:
    """A session's latest summary, and as many of the turns since as fit."""
    return SESSION_WINDOW(scope=scope, session=session, max_tokens=max_tokens)


def compact_session(session: str, *, scope: Scope, max_tokens: int = 4000) -> Call[SessionWindow]:
    """If a session does not fit, summarise its older turns. The messages stay."""
    return COMPACT_SESSION(scope=scope, session=session, max_tokens=max_tokens, repeatable=True)
