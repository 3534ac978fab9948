"""How jobs share the embedding model: a few texts go ahead, and many give way."""

import asyncio
import os

from engine.core.foreground import foreground
from engine.core.threads import batches_of
from engine.jobs.tenants import TenantSemaphores
from engine.language.passages import WHOLE_TEXT_BYTES
from engine.models.embedder import Embedder, Embedding
from engine.models.local_embedder import LocalEmbedder
from engine.models.onnx import THREADS

CALLS_PER_TENANT = 4


class EmbeddingLanes:
    """Bounds each tenant's calls to the model, so that another's never queue far back."""

    def __init__(self) -> None:
        self._urgent = TenantSemaphores(1)
        self._background = TenantSemaphores(CALLS_PER_TENANT)

    async def few(self, embedder: Embedder, scope: str, texts: list[str]) -> list[Embedding]:
        urgent = not self._urgent.of(scope).locked()
        async with (self._urgent if urgent else self._background).of(scope):
            return await embedder.documents(texts, urgent=urgent)

    async def many(self, embedder: Embedder, scope: str, texts: list[str]) -> list[Embedding]:
        """Where the model takes every core, it pauses for short calls after a passage or so."""
        pauses = isinstance(embedder, LocalEmbedder) and (os.cpu_count() or 1) <= THREADS

        async def embed(some: list[str]) -> list[Embedding]:
            async with self._background.of(scope):
                if pauses:
                    await foreground.wait()
                return await embedder.documents(some)

        calls = batches_of(texts, WHOLE_TEXT_BYTES) if pauses else [texts]
        return [each for found in await asyncio.gather(*map(embed, calls)) for each in found]
