"""How many of a tenant's memories wait for jobs, at almost no cost to a write."""

import asyncio
import time
from collections import Counter, OrderedDict
from dataclasses import dataclass, field

from engine.core.scope import ROOT, ScopeSet
from engine.jobs.job import Job, JobKind
from engine.jobs.round_robin import BY_SCOPE
from engine.jobs.tenants import tenant_of
from engine.records import Document
from engine.store.layout import JOBS
from engine.store.store import Store

KINDS = (JobKind.EMBED, JobKind.LINK)
"""An LLM may take days over an ordinary import, so its jobs do not count."""
COUNTS_PER_LIMIT = 100
"""A server counts after it has added this part of the limit, and so sees other servers' jobs."""
RECOUNT_SECONDS = 0.5
TENANTS_KEPT = 10_000


@dataclass
class _Tally:
    counted: Counter[JobKind] = field(default_factory=Counter)
    added: Counter[JobKind] = field(default_factory=Counter)
    """By this server, since the count began."""
    fresh_until: float = 0.0
    counting: asyncio.Lock = field(default_factory=asyncio.Lock)


class Backlog:
    """Adds up what this server queues, and counts the stored jobs only now and then."""

    def __init__(self, store: Store, limit: int) -> None:
        self._store = store
        self._limit = limit
        self._tallies: OrderedDict[str, _Tally] = OrderedDict()

    def add(self, job: Job) -> None:
        if job.kind in KINDS:
            tenant = tenant_of(job.scope)
            self._tallies.setdefault(tenant, _Tally()).added[job.kind] += len(job.memory_ids)
            self._tallies.move_to_end(tenant)
            if len(self._tallies) > TENANTS_KEPT:
                self._tallies.popitem(last=False)

    async def of(self, scope: str) -> Counter[JobKind]:
        """For the scope's tenant. It is an estimate, which is recent once it reaches the limit."""
        tenant = tenant_of(scope)
        if (tally := self._tallies.get(tenant)) is None:
            return Counter()
        if self._is_stale(tally):
            async with tally.counting:
                if self._is_stale(tally):
                    began, added = time.monotonic(), tally.added.copy()
                    tally.counted = await self._count(tenant)
                    tally.added -= added
                    # Refused callers that keep trying must not keep MongoDB counting.
                    took = time.monotonic() - began
                    tally.fresh_until = time.monotonic() + max(RECOUNT_SECONDS, 4 * took)
        return tally.counted + tally.added

    def _is_stale(self, tally: _Tally) -> bool:
        if any(added * COUNTS_PER_LIMIT >= self._limit for added in tally.added.values()):
            return True
        is_full = any(size >= self._limit for size in (tally.counted + tally.added).values())
        return is_full and time.monotonic() > tally.fresh_until

    async def _count(self, tenant: str) -> Counter[JobKind]:
        scopes = ScopeSet((tenant,), descendants=tenant != ROOT).query()
        stages: list[Document] = [
            {"$match": scopes | {"kind": {"$in": KINDS}, "run_at": {"$type": "date"}}},
            {"$group": {"_id": "$kind", "size": {"$sum": {"$size": "$memory_ids"}}}},
        ]
        found = await self._store[JOBS].aggregate(stages, hint=dict(BY_SCOPE)).to_list(None)
        return Counter({JobKind(each["_id"]): each["size"] for each in found})
