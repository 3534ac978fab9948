"""Embedding through an HTTP API."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.models.batch_size import BatchSize
from engine.models.embedder import Embedder, Embedding, Floats, unit
from engine.models.endpoint import BACKGROUND_SECONDS, SHORTEST_CUT, URGENT_SECONDS, Endpoint
from engine.models.errors import ModelFailure, RateLimited, Refused, TooLong, TooMany
from engine.models.query_cache import QueryCache

KEPT_BYTES = 64 * 2**20
"""Enough for the passages of a 1 MB memory, at 4,096 dimensions."""


class EndpointEmbedder(Embedder):
    """Speaks OpenAI's embeddings API, as Ollama, vLLM, llama.cpp and most hosts do."""

    endpoint: Endpoint

    def __init__(
        self, endpoint: Endpoint, model: str, query_prefix: str, document_prefix: str
    ) -> None:
        super().__init__(model, query_prefix, document_prefix)
        self.endpoint = endpoint
        self._size = BatchSize()
        self._names_format = True
        self._kept = _new_cache()
        """Under a rate limit, so that work of many requests goes on from where it was stopped."""

    @property
    def batch_size(self) -> int:  # type: ignore[override]
        return self._size.value

    async def check(self) -> None:
        if self.familiarity:
            await self._request([f"{self._document_prefix}Owls hunt at night."], urgent=True)
        else:
            await super().check()

    async def documents(self, texts: Sequence[str], *, urgent: bool = False) -> list[Embedding]:
        return await self._embed([self._document_prefix + text for text in texts], urgent)

    async def close(self) -> None:
        await self.endpoint.close()

    async def _embed(self, texts: list[str], urgent: bool) -> list[Embedding]:
        if not self.endpoint.rate_limit.is_recent:
            self._kept = _new_cache()
        found = {text: kept for text in texts if (kept := self._kept.get(text)) is not None}
        try:
            while rest := [text for text in dict.fromkeys(texts) if text not in found]:
                batch = rest[: self.batch_size]
                try:
                    found.update(zip(batch, await self._batch(batch, urgent), strict=True))
                except Refused as refusal:
                    if len(batch) == 1:
                        refusal.position = texts.index(batch[0])
                        raise
                    stated = refusal.most if isinstance(refusal, TooMany) else 0
                    self._size.on_refused(len(batch), stated)
        finally:
            if self.endpoint.rate_limit.is_recent:
                for text, vector in found.items():
                    self._kept.put(text, vector.copy())
        return [Embedding(found[text]) for text in texts]

    async def _batch(self, texts: list[str], urgent: bool) -> Floats:
        is_sent = not self.endpoint.rate_limit.seconds_left
        try:
            return await self._request(texts, urgent)
        except RateLimited:
            if is_sent:
                self._size.on_rate_limited(len(texts))
            raise
        except Refused as refusal:
            if len(texts) > 1:
                raise
            self._size.on_text_at_fault()
            if not (isinstance(refusal, TooLong) and len(texts[0]) > SHORTEST_CUT):
                raise
        # Its start stands for it, as with a local model.
        return await self._batch([texts[0][: len(texts[0]) * 2 // 3]], urgent)

    async def _request(self, texts: list[str], urgent: bool) -> Floats:
        seconds = URGENT_SECONDS if urgent else BACKGROUND_SECONDS
        try:
            answer = await self._post(texts, seconds)
        except Refused:
            if self.endpoint.has_answered:
                raise
            answer = await self._post(texts, seconds)
        vectors = _vectors_in(answer, len(texts))
        if (dimensions := vectors.shape[1]) != getattr(self, "dimensions", dimensions):
            raise ModelFailure(f"the endpoint gave {dimensions} dimensions, not {self.dimensions}")
        self._size.on_taken(len(texts))
        return unit(vectors)

    async def _post(self, texts: list[str], seconds: float) -> Any:
        """Voyage and Jina refuse `encoding_format`, so until one form works the two take turns."""
        option = {"encoding_format": "float"} if self._names_format else {}
        body = {"model": self._name, "input": texts, **option}
        try:
            return await self.endpoint.post(body, texts, seconds)
        except Refused:
            if not self.endpoint.has_answered:
                self._names_format = not option
            raise


def _vectors_in(answer: Any, count: int) -> Floats:
    try:
        # Outside /v1, llama.cpp gives a bare list, with each vector in a list of its own.
        items = answer if isinstance(answer, list) else answer["data"]
        # Gemini leaves out an index of 0, and some servers give none at all.
        indexes = [item.get("index") or 0 for item in items]
        by_index = dict(zip(indexes if any(indexes) else range(count), items, strict=True))
        vectors = np.array([by_index[n]["embedding"] for n in range(count)], np.float32)
        vectors = vectors.squeeze(1) if vectors.ndim == 3 else vectors
        _, _ = vectors.shape
    except (AttributeError, KeyError, TypeError, ValueError):
        raise ModelFailure("the endpoint did not give one embedding for each text") from None
    return vectors


def _new_cache() -> QueryCache[Floats]:
    return QueryCache(KEPT_BYTES, lambda vector: vector.nbytes)
