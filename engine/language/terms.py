"""Stemming and stop words for the recall index."""

from collections.abc import Iterable

import Stemmer

from engine.language import english
from engine.language.folding import words

LANGUAGES: tuple[str, ...] = (*Stemmer.algorithms(), "none")

# Anything longer is a hash or base64 rather than a word, and is not stemmed.
_MAX_STEMMED_LENGTH = 40


class Analyzer:
    """Reduces words to the terms that are indexed and searched. Not thread-safe."""

    def __init__(self, language: str = "english", stop_words: str | None = None) -> None:
        self._stemmer = None if language == "none" else Stemmer.Stemmer(language)
        self.is_english = language == "english"
        self._base_forms = english.BASE_FORMS if self.is_english else {}
        built_in = english.STOP_WORDS if self.is_english else frozenset()
        self.stop_words = built_in if stop_words is None else frozenset(words(stop_words))

    def terms(self, folded_words: Iterable[str]) -> list[str]:
        if self._stemmer is None:
            return list(folded_words)
        stem, base = self._stemmer.stemWord, self._base_forms.get
        return [
            stem(base(word, word)) if len(word) <= _MAX_STEMMED_LENGTH else word
            for word in folded_words
        ]

    def without_stop_words(self, folded_words: Iterable[str]) -> list[str]:
        return [word for word in folded_words if word not in self.stop_words]
