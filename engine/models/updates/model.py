"""Loads and runs the update model."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from safetensors import SafetensorError, safe_open
from tokenizers import CompiledTokenizer

from engine.models.errors import ModelFailure
from engine.models.files import TOKENIZER, fetch
from engine.models.onnx import THREADS, OnnxModel
from engine.models.query_cache import QueryCache
from engine.models.updates.adapter import GRAPH, WORDS, adapted_weights, quantized_rows
from engine.models.updates.layout import MAX_TEXT_TOKENS, Row, Tokens, lay_out, length_of

BASE = "cross-encoder/nli-deberta-v3-xsmall"
WEIGHTS = "model.safetensors"
# A live recall reads much the same texts after every write. This many take about 6 MB.
CACHED_ROWS = 20_000
_NOT_THE_BASE = f"it is not a copy of {BASE}"


class Odds(NamedTuple):
    """The log-odds that a later text replaces the earlier, and that each answers the question."""

    replaces: float
    earlier_answers: float
    later_answers: float


class UpdateModel:
    """A public cross-encoder, with the adapter that `benchmarks.recall.update_model` trains."""

    def __init__(self, tokenizer_path: Path, weights_path: Path) -> None:
        try:
            with safe_open(weights_path, "numpy") as file:
                weights = adapted_weights(file.get_tensor)
                # A copy: a mapped file would end the process if someone wrote over it.
                self._words, self._scales = quantized_rows(file.get_slice(WORDS))
        except (SafetensorError, ValueError) as error:
            raise ModelFailure(f"{_NOT_THE_BASE} ({error})") from None
        self._onnx = OnnxModel(tokenizer_path, GRAPH, weights)
        self._cache = QueryCache[Odds](CACHED_ROWS, lambda _: 1)

    @staticmethod
    async def load(base: str) -> "UpdateModel":
        paths = await fetch(base, TOKENIZER), await fetch(base, WEIGHTS)
        return await asyncio.to_thread(UpdateModel, *paths)

    async def check(self) -> None:
        pairs = [("I live in Munich.", later) for later in ("I moved to Berlin.", "I like jazz.")]
        moved, unrelated = await self.compare("Where do I live?", pairs)
        if not unrelated.replaces < 0 < moved.replaces:
            raise ModelFailure(_NOT_THE_BASE)

    async def answers(self, question: str, texts: Sequence[str]) -> list[float]:
        """The log-odds that each text states an answer, be it outdated or not."""
        return [odds.later_answers for odds in await self._read([(question, t) for t in texts])]

    async def compare(self, question: str, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
        """Each pair is an earlier text and a later one."""
        return await self._read([(question, *pair) for pair in pairs])

    async def close(self) -> None:
        self._onnx.close()

    async def _read(self, texts: Sequence[tuple[str, ...]]) -> list[Odds]:
        known = {row: odds for row in texts if (odds := self._cache.get(repr(row)))}
        missing = [row for row in dict.fromkeys(texts) if row not in known]
        for row, odds in zip(missing, await self._read_anew(missing), strict=True):
            self._cache.put(repr(row), odds)
            known[row] = odds
        return [known[row] for row in texts]

    async def _read_anew(self, texts: Sequence[Sequence[str]]) -> list[Odds]:
        rows = [[tokens_of(self._onnx.tokenizer, text) for text in row] for row in texts]
        shares = _shared_out(rows)
        runs = (partial(self._run, [rows[n] for n in share]) for share in shares)
        results = await asyncio.gather(*(self._onnx.submit(run, urgent=True) for run in runs))
        by_number = dict(zip(chain(*shares), chain(*results), strict=True))
        return [by_number[number] for number in range(len(rows))]

    def _run(self, rows: Sequence[Row]) -> list[Odds]:
        laid = lay_out(rows)
        embedded = self._words[laid.ids] * self._scales[laid.ids]
        return [
            Odds(*row) for row in self._onnx.infer(vars(laid) | {"embedded": embedded})[0].tolist()
        ]


def _shared_out(rows: Sequence[Row]) -> list[list[int]]:
    """The rows' numbers for each thread: about as many tokens each, in rows of like length."""
    lengths = [length_of(row) for row in rows]
    shares: dict[int, list[int]] = {}
    done = 0
    for number in sorted(range(len(rows)), key=lengths.__getitem__):
        middle = (done + lengths[number] / 2) / sum(lengths)
        shares.setdefault(int(THREADS * middle), []).append(number)
        done += lengths[number]
    return list(shares.values())


def tokens_of(tokenizer: CompiledTokenizer, text: str) -> Tokens:
    ids = list(tokenizer.encode(text, add_special_tokens=False).ids)[:MAX_TEXT_TOKENS]
    return Tokens.of(ids, [tokenizer.id_to_token(each) or "" for each in ids])
