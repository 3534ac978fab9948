"""Dependency parsing of English with spaCy, which is imported only when the model loads."""

import asyncio
import gc
import json
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from engine.core.settings import setting
from engine.core.threads import batches_of, pausable
from engine.models.errors import ModelFailure
from engine.models.loader import ModelLoader
from engine.models.parser_files import MODEL, find_model, installed_model

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_TEXT_LENGTH = 10_000
"""Parsing takes about 10 KB of memory a character, so the rest of a text is left out."""
BATCH_CHARACTERS = 1_000
"""Another thread's text waits for one batch."""
RELOAD_AFTER_CHARACTERS = 1_000_000
_LEFT_OUT = ["attribute_ruler", "lemmatizer", "ner", "senter", "strings"]
# spaCy's tokenizer takes quadratic time in a run with no spaces.
_LONG_RUN = re.compile(r"(?<!\S)\S{80,}")


@dataclass(frozen=True)
class ParserSettings:
    """Where the parser's model is."""

    parser_dir: str | None = setting(
        None, f"A folder with spaCy's model {MODEL}. Unset: it is downloaded once."
    )


class Parser:
    """Gives tags, sentences and dependencies, but no lemmas, morphology or named entities."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._pipeline = _load(folder)
        self._characters = 0
        self._lock = threading.Lock()
        self._next_in_line = threading.Lock()

    def parse(self, texts: Sequence[str]) -> list["Doc"]:
        """One `Doc` for each text, with the text's offsets. Blocks, and is safe on any thread."""
        docs: list[Doc] = []
        for batch in pausable(batches_of(map(_bounded, texts), BATCH_CHARACTERS)):
            self._limit_vocabulary(sum(map(len, batch)))
            with self._turn():
                docs += self._pipeline.pipe(batch)
        return docs

    async def check(self) -> None:
        [doc] = await asyncio.to_thread(self.parse, ["It works."])
        if not (doc.has_annotation("DEP") and doc.has_annotation("TAG")):
            raise ModelFailure(f"the model in {self._folder} gives no parse; expected {MODEL}")

    async def close(self) -> None:
        """There is nothing to free."""

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """With one lock, a thread that has many batches would take it again ahead of the others."""
        with self._next_in_line:
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def _limit_vocabulary(self, characters: int) -> None:
        """spaCy keeps every word that it sees, so the pipeline is replaced now and then.

        Its memory zones free words too, but reading a `Doc` after its zone can crash the process.
        """
        self._characters += characters
        if self._characters > RELOAD_AFTER_CHARACTERS:
            self._characters = 0
            # The old pipeline still works if someone has cleared the cache.
            with suppress(ModelFailure):
                self._pipeline = _load(self._folder)
            # A pipeline has cycles, and is too few objects to bring on a collection.
            gc.collect()


def parser_for(settings: ParserSettings) -> ModelLoader[Parser]:
    async def build() -> Parser:
        return await asyncio.to_thread(_parser_in, await find_model(settings.parser_dir))

    return ModelLoader(f"The parser {MODEL}", "New memories wait to be linked", build)


def load_parser() -> Parser:
    """The default parser, for scripts and tests. Blocks, and installs the model if need be."""
    return _parser_in(installed_model())


@cache
def _parser_in(folder: Path) -> Parser:
    import spacy  # noqa: F401

    # Its modules are never garbage, and a collection that walked them would stop every thread.
    gc.freeze()
    return Parser(folder)


def _load(folder: Path) -> "Language":
    import spacy
    from thinc.api import use_ops

    try:
        # NumPy multiplies matrices several times as fast as the BLIS that spaCy comes with.
        with use_ops("numpy", use_blis=False):
            pipeline = spacy.load(folder, exclude=_LEFT_OUT)
        # spaCy would add them all in one call, which holds the GIL and so stops the event loop.
        for string in json.loads((folder / "vocab" / "strings.json").read_bytes()):
            pipeline.vocab.strings.add(string)
        return pipeline
    except (OSError, ValueError) as error:
        raise ModelFailure(
            f"the model in {folder} is damaged ({type(error).__name__}); delete or replace it"
        ) from None


def _bounded(text: str) -> str:
    return _LONG_RUN.sub(lambda run: " " * len(run[0]), text[:MAX_TEXT_LENGTH])
