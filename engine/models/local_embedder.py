"""Embedding with an ONNX model in this process."""

import asyncio
from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.core.background import on_daemon_thread
from engine.models.embedder import Embedder, Embedding, Floats, unit
from engine.models.files import DEFAULT_MODEL
from engine.models.onnx import THREADS, OnnxModel
from engine.models.pooling import Pooling, stated_pooling, stated_prefixes

SENTENCE_OUTPUT = "sentence_embedding"
_PROBE = "Owls hunt at night, and sleep by day."


class LocalEmbedder(Embedder):
    """Takes the graph's own sentence vector if it has one, and otherwise pools its tokens."""

    # Small, so that one large import takes turns with other writes.
    batch_size = 8 * THREADS

    def __init__(
        self,
        onnx: OnnxModel,
        pooling: str | None,
        query_prefix: str,
        document_prefix: str,
        stated: Pooling | None = None,
    ) -> None:
        """`pooling` is the setting, which comes before the model's `stated` one. Runs the model."""
        self._onnx = onnx
        by_setting = Pooling((pooling or "mean",))
        self._pooling = by_setting if pooling or stated is None else stated
        self._outputs = onnx.outputs[:1]
        if SENTENCE_OUTPUT in onnx.outputs[1:]:
            self._outputs.append(SENTENCE_OUTPUT)
        # 0.1.0 pooled the first output by the setting. Where that was right, its vectors stay.
        _, outputs = onnx.run(_PROBE, self._outputs)
        before, now = _vector(outputs[0], by_setting), _vector(outputs[-1], self._pooling)
        name = SENTENCE_OUTPUT if outputs[1:] else self._pooling.name
        if before.shape == now.shape and np.allclose(before, now, atol=1e-5):
            name = by_setting.name
        # Known by its content, so that servers agree on it wherever each keeps the files.
        super().__init__("onnx", query_prefix, document_prefix, onnx.digest, name)

    @staticmethod
    async def load(
        model: str, graph: str | None, pooling: str | None, query_prefix: str, document_prefix: str
    ) -> "LocalEmbedder":
        """What the settings leave open is taken from the model's files."""
        onnx = await OnnxModel.load(model, graph)
        prefixes, stated = (query_prefix, document_prefix), None
        # The default has none of those files, and asking for them would need the network.
        if model != DEFAULT_MODEL:
            if not any(prefixes):
                prefixes = await on_daemon_thread(partial(stated_prefixes, model))
            if not pooling and SENTENCE_OUTPUT not in onnx.outputs:
                stated = await on_daemon_thread(partial(stated_pooling, model))
        return await onnx.submit(
            partial(LocalEmbedder, onnx, pooling, *prefixes, stated), urgent=True
        )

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
        # All the runs come first, since each one pushes the pooling's code out of the CPU's caches.
        runs = [self._onnx.run(text, self._outputs) for text in texts]
        embeddings = []
        for encoding, outputs in runs:
            tokens, vector = outputs[0], _vector(outputs[-1], self._pooling)
            # Tokens' vectors are stored at the width of the text's.
            if tokens.shape[1:] == vector.shape:
                embeddings.append(Embedding(vector, tokens, encoding.ids))
            else:
                embeddings.append(Embedding(vector))
        return embeddings


def _vector(output: Floats, pooling: Pooling) -> Floats:
    return unit(pooling(output) if output.ndim > 1 else output)
