"""The tools. A class's docstring and fields are what the model is told about it."""

import json
from abc import abstractmethod
from hashlib import sha256
from typing import ClassVar, Literal

from mcp.types import ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field

from server.mcp.backend import Backend, Json, Scopes, ToolError
from server.sync.location import place_of

MOST_MEMORIES = 50
ANSWER_CHARACTERS = 20_000
"""Of stored text in one answer, shared equally among its memories."""
OTHER_SUMMARY_CHARACTERS = 4000
SUMMARY_TAG = "editor-summary"

READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
DESTROYS = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False
)

_MEMORY = "id scope kind occurredAt speaker role metadata text"
_REMEMBER = """
mutation Remember($scope: [String!]!, $memory: MemoryInput!) {
  remember(scope: $scope, memories: [$memory]) { memories { id } }
}"""
_RECALL = f"""
query Recall($scope: [String!]!, $query: String!, $first: Int!) {{
  recall(scope: $scope, query: $query, first: $first) {{
    hits {{ excerpt relevance memory {{ {_MEMORY} }} }}
    report {{ unavailable {{ lane }} }}
  }}
}}"""
_CONTEXT = """
query Context($scope: [String!]!, $query: String, $summaries: MemoryFilter!) {
  context(scope: $scope, query: $query) { text memories { id } }
  memories(scope: $scope, filter: $summaries, first: 1) { nodes { id occurredAt text } }
}"""
_LIST = f"""
query List($scope: [String!]!, $kinds: [MemoryKind!], $first: Int!, $after: String) {{
  memories(
    scope: $scope, reach: WITH_ANCESTORS, filter: {{kinds: $kinds}}, first: $first, after: $after
  ) {{ nodes {{ {_MEMORY} }} totalCount pageInfo {{ hasNextPage endCursor }} }}
}}"""
_FIND = "query Find($id: ID!) { node(id: $id) { ... on Memory { scope metadata } } }"
_REVISE = """
mutation Revise($id: ID!, $text: String!) { revise(id: $id, patch: {text: $text}) { id revision } }
"""
_FORGET = "mutation Forget($id: ID!) { forget(ids: [$id]) { count } }"
_STATS = """
query Stats($scope: [String!]!) {
  stats(scope: $scope) { memories entities relations episodes pendingJobs failedJobs }
}"""


class Tool(BaseModel):
    # An argument that was ignored, such as a made-up `scope`, would mislead the model.
    model_config = ConfigDict(extra="forbid")

    hints: ClassVar[ToolAnnotations] = READS

    @abstractmethod
    async def run(self, backend: Backend) -> Json | str: ...


class Remember(Tool):
    """Store something for later conversations: a decision and its reason, a preference, a
    convention, a fix that took effort to find. Store one thing a call, and no secrets. The same
    text again adds nothing. To correct a memory, use `revise`."""

    hints = ADDS

    text: str = Field(description="A statement that makes sense without this conversation.")
    summary_of_session: str = Field(
        "",
        description="Only if `text` is a conversation's summary, as made by compaction: that "
        "session's id or name. `context` gives the summary back.",
    )

    async def run(self, backend: Backend) -> Json:
        scope = self._target(await backend.scopes())
        memory: Json = {"text": self.text}
        if session := self.summary_of_session:
            digest = sha256(json.dumps([session, self.text.split()]).encode()).hexdigest()
            memory |= {
                "kind": "SUMMARY",
                "session": session,
                "key": f"{SUMMARY_TAG}:{digest[:32]}",
                "tags": [SUMMARY_TAG],
            }
        data = await backend.execute(_REMEMBER, scope=scope, memory=memory)
        return {"id": data["remember"]["memories"][0]["id"], "scope": scope}

    def _target(self, scopes: Scopes) -> list[str]:
        return scopes.own


class RememberInProject(Remember):
    __doc__ = Remember.__doc__

    is_global: bool = Field(
        False,
        alias="global",
        description="True for what holds in all the user's projects, such as a personal "
        "preference. Otherwise only this project sees it.",
    )

    def _target(self, scopes: Scopes) -> list[str]:
        if self.is_global and self.summary_of_session:
            raise ToolError("BAD_INPUT", "global: a session's summary stays in its project")
        return scopes.global_ if self.is_global and scopes.global_ else scopes.own


class Recall(Tool):
    """Search the memory by words and by meaning. It returns the best matches even if none is
    good: a `relevance` below 0.2 is probably unrelated. A text marked `partial` is an excerpt; a
    lower `limit` shows more of each."""

    query: str = Field(description="A question or a few words, in plain language.")
    limit: int = Field(8, ge=1, le=MOST_MEMORIES, description="How many memories at most.")

    async def run(self, backend: Backend) -> Json:
        scopes = await backend.scopes()
        data = await backend.execute(_RECALL, scope=scopes.own, query=self.query, first=self.limit)
        hits = data["recall"]["hits"]
        answer: Json = {
            "memories": [
                _shown(hit["memory"], scopes, len(hits), hit["excerpt"])
                | {"relevance": round(hit["relevance"], 2)}
                for hit in hits
            ]
        }
        if data["recall"]["report"]["unavailable"]:
            answer["note"] = "Matched by words alone, for the embedding model is not ready."
        return answer


class Context(Tool):
    """Get a briefing at the start of a task or after compaction: pinned notes, the main facts,
    what bears on `query`, and the latest conversation summary. It has no ids; `recall` has."""

    query: str = Field("", description="The task at hand. Leave it out for a general briefing.")
    session: str = Field("", description="Give this session's summary, in place of the latest.")

    async def run(self, backend: Backend) -> str:
        data = await backend.execute(
            _CONTEXT,
            scope=(await backend.scopes()).own,
            query=self.query,
            summaries={"tags": [SUMMARY_TAG], "session": self.session or None},
        )
        sections = [data["context"]["text"]]
        for summary in data["memories"]["nodes"]:
            shown = self._summary(summary)
            sections = [_without_repeat(data["context"], summary["id"], shown), shown]
        return "\n\n".join(filter(None, sections)) or "Nothing is remembered here yet."

    def _summary(self, memory: Json) -> str:
        """One line like the briefing's others, so that it cannot pose as a heading."""
        whose, room = "this session", ANSWER_CHARACTERS
        if not self.session:
            whose, room = "the latest session", OTHER_SUMMARY_CHARACTERS
        line = " ".join(memory["text"].split())
        return f"## Summary of {whose}\n- [{memory['occurredAt'][:10]}] {cut(line, room)}"


class List(Tool):
    """Page through the memories, newest first. To find something, `recall` is better. A text
    marked `partial` was cut short; a lower `limit` shows more of each."""

    kind: Literal["any", "fact", "summary", "document", "message", "procedure", "block"] = Field(
        "any", description="What `remember` stores is a fact or a summary."
    )
    limit: int = Field(20, ge=1, le=MOST_MEMORIES, description="How many memories at most.")
    after: str = Field("", description="The `next` of the page before.")

    async def run(self, backend: Backend) -> Json:
        scopes = await backend.scopes()
        data = await backend.execute(
            _LIST,
            scope=scopes.own,
            kinds=None if self.kind == "any" else [self.kind.upper()],
            first=self.limit,
            after=self.after or None,
        )
        memories, page = data["memories"]["nodes"], data["memories"]["pageInfo"]
        return {
            "memories": [_shown(memory, scopes, len(memories)) for memory in memories],
            "total": data["memories"]["totalCount"],
            "next": page["endCursor"] if page["hasNextPage"] else None,
        }


class Revise(Tool):
    """Replace the text of a memory that is wrong or out of date. The old text stays in its
    history; to erase that too, use `forget`."""

    hints = DESTROYS

    id: str = Field(description="From `recall`, `list` or `remember`.")
    text: str = Field(description="The whole new text.")

    async def run(self, backend: Backend) -> Json:
        if place := place_of(await _changeable(backend, self.id)):
            raise ToolError(
                "CONFLICT", f"id: the next sync would undo this; edit {cut(place, 300)!r} instead"
            )
        revised: Json = (await backend.execute(_REVISE, id=self.id, text=self.text))["revise"]
        return revised


class Forget(Tool):
    """Erase a memory for good, with its history and all that was derived from it alone. A
    passage with a `source` comes back at the next sync, unless its file is edited too."""

    hints = DESTROYS

    id: str = Field(description="From `recall`, `list` or `remember`.")

    async def run(self, backend: Backend) -> Json:
        await _changeable(backend, self.id)
        await backend.execute(_FORGET, id=self.id)
        return {"forgotten": self.id}


class Stats(Tool):
    """Show which scope this memory is kept in, and how much it holds."""

    async def run(self, backend: Backend) -> Json:
        async def counts(scope: list[str]) -> Json:
            return {"scope": scope, **(await backend.execute(_STATS, scope=scope))["stats"]}

        scopes = await backend.scopes()
        answer = await counts(scopes.own)
        if scopes.global_:
            answer["global"] = await counts(scopes.global_)
        return answer | await backend.describe()


TOOLS: dict[str, type[Tool]] = {
    "remember": Remember,
    "recall": Recall,
    "context": Context,
    "list": List,
    "revise": Revise,
    "forget": Forget,
    "stats": Stats,
}


def _without_repeat(briefing: Json, memory_id: str, shown: str) -> str:
    """A briefing ends with what it recalled, a line for each of its last memories."""
    lines: list[str] = briefing["text"].split("\n")
    for place, memory in enumerate(briefing["memories"], -len(briefing["memories"])):
        if memory["id"] == memory_id and lines[place].partition("] ")[2].strip("…") in shown:
            del lines[place]
    if lines[-1].startswith("## "):
        del lines[-1]
    return "\n".join(lines).rstrip()


async def _changeable(backend: Backend, memory_id: str) -> Json:
    """The memory, if it is the tools' to change. The key may reach much further."""
    scopes = await backend.scopes()
    memory: Json = (await backend.execute(_FIND, id=memory_id))["node"] or {}
    scope = memory.get("scope")
    if scope is None or scope != scopes.own[: len(scope)]:
        raise ToolError("NOT_FOUND", "id: no memory here has it; take one from `recall` or `list`")
    if not scopes.may_change(scope):
        raise ToolError("FORBIDDEN", "id: that memory is inherited, and can only be read here")
    return memory


def _shown(memory: Json, scopes: Scopes, among: int, excerpt: str | None = None) -> Json:
    room, text = ANSWER_CHARACTERS // among, memory["text"]
    is_partial = len(text) > room
    details = {
        "id": memory["id"],
        "kind": memory["kind"].lower(),
        "date": memory["occurredAt"][:10],
        "speaker": cut(memory["speaker"] or memory["role"] or "", 100),
        "source": cut(place_of(memory) or "", 300),
        "global": memory["scope"] == scopes.global_,
        "inherited": not scopes.may_change(memory["scope"]),
        "partial": is_partial,
        "text": cut(excerpt or text, room) if is_partial else text,
    }
    return {name: value for name, value in details.items() if value}


def cut(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
