"""The entry point of a recall."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.core.errors import BadInput
from engine.core.foreground import foreground
from engine.core.limits import Limits
from engine.core.rights import Rights
from engine.core.scope import Reach
from engine.memories import Memories
from engine.recall.hyde import Hyde
from engine.recall.results import Lane, Recalled, RecallMode, RecallRequest
from engine.recall.search import Search
from engine.recall.traces import Traces


@dataclass(frozen=True)
class Recall:
    """Answers one query for a caller: checks it, searches, and adds HyDE or a trace if asked."""

    memories: Memories
    search: Search
    hyde: Hyde
    traces: Traces
    limits: Limits

    async def recall(
        self,
        rights: Rights,
        scope: Sequence[str],
        reach: Reach,
        request: RecallRequest,
        *,
        trace: bool = False,
        hyde: bool = False,
    ) -> Recalled:
        request = replace(request, filter=await self.memories.resolve(rights, request.filter))
        scope_set = rights.readable(scope, reach)
        traced_in = rights.writable(scope) if trace else None
        request.check(self.limits)
        if hyde and request.mode is RecallMode.KEYWORD:
            raise BadInput("hyde: works by meaning, which the mode KEYWORD leaves out")
        if hyde:
            request = replace(request, hypothetical=await self.hyde.answer(request.query))
        with foreground.call():
            recalled = await self.search.run(scope_set, request)
        if hyde and request.hypothetical is None:
            recalled.report.unavailable[Lane.HYDE] = "the LLM was slow or failed"
        if traced_in is not None:
            recalled.trace_id = await self.traces.save(traced_in, request, recalled)
        return recalled
