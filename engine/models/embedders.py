"""Embedding with a local ONNX model or through an HTTP API."""

import asyncio
from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.models.embedder import Embedder, Embedding, unit
from engine.models.endpoint import BACKGROUND_SECONDS, URGENT_SECONDS, Endpoint
from engine.models.errors import ModelFailure
from engine.models.onnx import THREADS, OnnxModel


class LocalEmbedder(Embedder):
    """Embeds with an ONNX model in this process."""

    # Small, so that one large import takes turns with other writes.
    batch_size = 8 * THREADS

    def __init__(
        self, onnx: OnnxModel, pooling: str, query_prefix: str, document_prefix: str
    ) -> None:
        # Known by its content, so that servers agree on it wherever each keeps the files.
        super().__init__("onnx", query_prefix, document_prefix, onnx.digest, pooling)
        self._onnx = onnx
        self._pooling = pooling

    def token_ids(self, word: str) -> Sequence[int]:
        return self._onnx.tokenizer.encode(f" {word}", add_special_tokens=False).ids

    async def close(self) -> None:
        self._onnx.close()

    def _tokenize(self, text: str) -> Sequence[int]:
        return self._onnx.encode(text).ids

    async def _embed(self, texts: list[str], urgent: bool) -> list[Embedding]:
        size = -(-len(texts) // THREADS)
        shares = [
            self._onnx.submit(partial(self._run, texts[start : start + size]), urgent=urgent)
            for start in range(0, len(texts), size)
        ]
        return [embedding for share in await asyncio.gather(*shares) for embedding in share]

    def _run(self, texts: list[str]) -> list[Embedding]:
        embeddings = []
        for encoding, output in map(self._onnx.run, texts):
            if output.ndim == 1:
                embeddings.append(Embedding(unit(output)))
            else:
                pooled = output[0] if self._pooling == "cls" else output.mean(axis=0)
                embeddings.append(Embedding(unit(pooled), output, encoding.ids))
        return embeddings


class EndpointEmbedder(Embedder):
    """Speaks OpenAI's embeddings API, as Ollama, vLLM, llama.cpp and most hosts do."""

    batch_size = 32

    def __init__(
        self, endpoint: Endpoint, model: str, query_prefix: str, document_prefix: str
    ) -> None:
        super().__init__(model, query_prefix, document_prefix)
        self._endpoint = endpoint

    async def close(self) -> None:
        await self._endpoint.close()

    async def _embed(self, texts: list[str], urgent: bool) -> list[Embedding]:
        body = {"model": self._name, "input": texts, "encoding_format": "float"}
        answer = await self._endpoint.post(body, URGENT_SECONDS if urgent else BACKGROUND_SECONDS)
        try:
            by_index = {item.get("index", n): item for n, item in enumerate(answer["data"])}
            vectors = np.array([by_index[n]["embedding"] for n in range(len(texts))], np.float32)
            _, dimensions = vectors.shape
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ModelFailure("the endpoint did not give one embedding for each text") from None
        if dimensions != getattr(self, "dimensions", dimensions):
            raise ModelFailure(f"the endpoint gave {dimensions} dimensions, not {self.dimensions}")
        return [Embedding(vector) for vector in unit(vectors)]
