"""Jobs share a server by tenant: a top-level scope with all the scopes below it."""

import asyncio
from weakref import WeakValueDictionary

from engine.core.scope import lineage


def tenant_of(scope: str) -> str:
    """The root is a tenant that has only itself."""
    return lineage(scope)[:2][-1]


class TenantSemaphores:
    """A semaphore for each tenant, so that none can fill a queue that all share."""

    def __init__(self, value: int) -> None:
        self._value = value
        self._in_use: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, scope: str) -> asyncio.Semaphore:
        return self._in_use.setdefault(tenant_of(scope), asyncio.Semaphore(self._value))
