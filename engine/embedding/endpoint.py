"""Models behind HTTP."""

import asyncio
from typing import Any

import httpx
import numpy as np

from engine.embedding.embedder import Embedder, Embedding, ModelFailure, unit

URGENT_SECONDS = 10
PATIENT_SECONDS = 60


class Endpoint:
    def __init__(self, url: str, path: str, api_key: str | None) -> None:
        """`url` is the API's base, or the whole address that ends in `path`."""
        given = httpx.URL(url)
        self._url = given.copy_with(path=given.path.rstrip("/").removesuffix(path) + path)
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._client = httpx.AsyncClient(headers=headers, timeout=None)

    async def post(self, body: dict[str, Any], seconds: float) -> Any:
        """No error repeats the answer's body, which may quote the texts or the key."""
        try:
            async with asyncio.timeout(seconds):
                response = await self._client.post(self._url, json=body)
        except TimeoutError:
            raise ModelFailure(f"the endpoint did not answer in {seconds} s") from None
        except httpx.HTTPError as error:
            raise ModelFailure(f"the endpoint is out of reach ({type(error).__name__})") from None
        if not response.is_success:
            status = response.status_code
            phrase = httpx.codes.get_reason_phrase(status)
            raise ModelFailure(f"the endpoint answered {status} {phrase}")
        try:
            return await asyncio.to_thread(response.json)
        except ValueError:
            raise ModelFailure("the endpoint's answer is not JSON") from None

    async def close(self) -> None:
        await self._client.aclose()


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
        answer = await self._endpoint.post(body, URGENT_SECONDS if urgent else PATIENT_SECONDS)
        try:
            by_index = {item.get("index", n): item for n, item in enumerate(answer["data"])}
            vectors = np.array([by_index[n]["embedding"] for n in range(len(texts))], np.float32)
            _, dimensions = vectors.shape
        except (AttributeError, KeyError, TypeError, ValueError):
            raise ModelFailure("the endpoint did not give one embedding for each text") from None
        if dimensions != getattr(self, "dimensions", dimensions):
            raise ModelFailure(f"the endpoint gave {dimensions} dimensions, not {self.dimensions}")
        return [Embedding(vector) for vector in unit(vectors)]
