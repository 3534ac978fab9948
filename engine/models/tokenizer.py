"""Counts tokens with a real tokenizer, which is loaded on first use."""

import asyncio
from dataclasses import dataclass

from tokenizers import CompiledTokenizer, Tokenizer

from engine.core.settings import setting
from engine.models.files import TOKENIZER, fetch
from engine.models.loader import ModelLoader

MAX_TOKENS = 200_000
LOADING_SECONDS = 15
ELLIPSIS = "…"
_CHARACTERS_PER_TOKEN = 16
"""More than real text reaches, so a text can be cut to this before it is counted."""


@dataclass(frozen=True)
class TokenizerSettings:
    """Which tokenizer measures a prompt's budget."""

    tokenizer: str = setting(
        "openai-community/gpt2", "What counts tokens: a hub name, or a folder with tokenizer.json."
    )


class TokenCounter:
    """Counts and truncates by tokens, or with no tokenizer by UTF-8 bytes, an upper bound."""

    def __init__(self, name: str, tokenizer: CompiledTokenizer | None) -> None:
        self.name = name
        self._tokenizer = tokenizer

    def count(self, text: str) -> int:
        if self._tokenizer is None:
            return len(text.encode())
        encoded = self._tokenizer.encode(
            text,
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        return len(encoded)

    def whole(self, text: str, most: int) -> str | None:
        """The text, if it fits."""
        fits = len(text) <= most * _CHARACTERS_PER_TOKEN and self.count(text) <= most
        return text if fits else None

    def fit(self, text: str, most: int) -> str:
        """The text, or as much of its start as fits with an ellipsis; empty if none does."""
        if self.whole(text, most) is not None:
            return text
        fits, too_long = 0, min(len(text), most * _CHARACTERS_PER_TOKEN)
        while too_long - fits > 1:
            middle = (fits + too_long) // 2
            if self.count(text[:middle] + ELLIPSIS) <= most:
                fits = middle
            else:
                too_long = middle
        return text[:fits] + ELLIPSIS if fits else ""

    async def check(self) -> None:
        self.count("ready")

    async def close(self) -> None:
        """There is nothing to free."""


class TokenizerLoader:
    """Loads the tokenizer on first use, and counts bytes while it is unavailable."""

    def __init__(self, settings: TokenizerSettings) -> None:
        self._name = settings.tokenizer
        self._loader: ModelLoader[TokenCounter] | None = None

    async def counter(self) -> TokenCounter:
        if self._loader is None:
            fallback = "Bytes are counted in place of tokens"
            self._loader = ModelLoader(f"The tokenizer {self._name}", fallback, self._load)
            self._loader.start()
        return await self._loader.wait(LOADING_SECONDS) or TokenCounter("utf-8 bytes", None)

    async def stop(self) -> None:
        if self._loader:
            await self._loader.stop()

    async def _load(self) -> TokenCounter:
        path = await fetch(self._name, TOKENIZER)
        tokenizer = await asyncio.to_thread(lambda: Tokenizer.from_file(path).compile())
        return TokenCounter(self._name, tokenizer)
