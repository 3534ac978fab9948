"""Whether a text touches a topic."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from engine.language.folding import words
from engine.language.terms import Analyzer
from engine.models.embedder import Embedder, Floats
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.recall import RecallSettings

CLOSE, CLOSE_WITH_WORDS = 0.5, 0.4
"""Cosines, on a scale where unrelated texts give 0."""
MODEL_SECONDS = 30
EMBEDDED_CHARACTERS = 1000


class Topics:
    def __init__(self, embedder: ModelLoader[Embedder], settings: RecallSettings) -> None:
        self._embedder = embedder
        self._settings = settings

    async def touched(self, topics: Sequence[str], texts: Sequence[str]) -> list[list[int]]:
        """For each topic, the texts that have all its words, or that are close to it in meaning."""
        shares = await asyncio.to_thread(self._word_shares, topics, texts)
        closeness = await self._closeness(topics, texts)
        touches = (shares == 1) | (closeness >= np.where(shares >= 0.5, CLOSE_WITH_WORDS, CLOSE))
        return [np.flatnonzero(row).tolist() for row in touches]

    def _word_shares(self, topics: Sequence[str], texts: Sequence[str]) -> Floats:
        analyzer = Analyzer(self._settings.stemming_language, self._settings.stop_words)
        held = [set(analyzer.terms(set(words(text)))) for text in texts]
        wanted = [
            set(analyzer.terms(analyzer.telling(each) or each)) for each in map(words, topics)
        ]
        shares = [[len(terms & own) / max(len(terms), 1) for own in held] for terms in wanted]
        return np.array(shares, np.float32)

    async def _closeness(self, topics: Sequence[str], texts: Sequence[str]) -> Floats:
        if embedder := await self._embedder.wait(MODEL_SECONDS):
            with suppress(ModelFailure):
                asked = await embedder.queries(topics)
                said = await embedder.documents([text[:EMBEDDED_CHARACTERS] for text in texts])
                cosines = np.array([e.vector for e in asked]) @ np.array([e.vector for e in said]).T
                scaled = (cosines - embedder.background) / (1 - embedder.background)
                return np.asarray(scaled, np.float32)
        return np.zeros((len(topics), len(texts)), np.float32)
