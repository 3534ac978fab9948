"""Similarity of meaning: of a passage, the messages around it, and its session."""

from dataclasses import dataclass, field
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from engine.language.languages import Language
from engine.models.embedder import Embedder, Floats
from engine.models.query_adapter import adapted
from engine.recall.index.analysis import TextStat
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.lexical import WIDE_RADIUS, Features, LexicalScorer
from engine.recall.ranking.query import ParsedQuery

# A prior of unrelated rows, since a few memories give a poor estimate of the cosines' spread.
_PRIOR_ROWS, _PRIOR_DEVIATION = 20, 0.09
# For a row with no vector to go by, similarity is estimated from its term coverage.
_Z_SCORE_OF_FULL_MATCH, _COSINE_OF_FULL_MATCH = 4.0, 0.6
# A query that names only a time is most like the texts that use the same words for another time.
_WITHOUT_SUBJECT = 0.3
# A standalone memory has no neighbours, so this share of its own score stands in for theirs.
SELF_SUPPORT = 0.5

# The languages that a model is tried in, for each group.
_TRIED = {
    Language.OTHER_LATIN: ("de", "es"),
    Language.CYRILLIC: ("ru",),
    Language.CHINESE_OR_JAPANESE: ("zh",),
    Language.OTHER_SCRIPT: ("ar", "ko"),
}


@dataclass(frozen=True, slots=True)
class QueryVectors:
    """A query's embeddings, and what is known of the model that made them."""

    vectors: list[Floats]
    """One for each of the query's variants."""
    background: float
    """The cosine of unrelated texts."""
    familiarity: Floats = field(default_factory=lambda: np.ones(len(Language), np.float32))
    """How well it knows each `Language`, from 0 to 1."""

    @staticmethod
    def of(embedder: Embedder, query: ParsedQuery, vectors: list[Floats]) -> "QueryVectors":
        if query.intent.asks_fact:
            vectors = [adapted(embedder.identity, vector) for vector in vectors]
        known = [
            fmean([embedder.familiarity[code] for code in _TRIED.get(language, ["en"])])
            for language in Language
        ]
        return QueryVectors(vectors, embedder.background, np.array(known, np.float32))


class MeaningScorer:
    """Scores every row of a corpus by its vector, and computes the candidates' features."""

    def __init__(
        self,
        corpus: Corpus,
        query: ParsedQuery,
        vectors: QueryVectors,
        cosines: Floats,
        lexical: LexicalScorer,
    ) -> None:
        """`cosines` has a row for each of the vectors, and is written over."""
        self._corpus = corpus
        self.familiarity, known = _familiarity(
            corpus, vectors.familiarity, query.language, lexical.scores
        )
        """How well the model knows the language of what is searched for, from 0 to 1."""
        self.embedded = corpus.allowed & (corpus.columns.scale > 0)
        # Beside texts that the model knows, the vector of one that it does not know is noise.
        usable = self.embedded
        for language in np.flatnonzero(known < self.familiarity / 2).tolist():
            usable = usable & (corpus.columns.language != language)
        unusable = np.flatnonzero(~usable)
        self._cosines = _rescaled(corpus, cosines, vectors.background)
        self._cosines[unusable] = 0
        self.z_scores = _standardise(self._cosines, corpus.size - len(unusable))
        self.z_scores[unusable] = 0
        if len(others := unusable[lexical.scores.take(unusable) > 0]):
            coverage = lexical.coverage(others)
            self.z_scores[others] = _Z_SCORE_OF_FULL_MATCH * coverage
            self._cosines[others] = _COSINE_OF_FULL_MATCH * coverage
        # A document's vector is not of its names, which would otherwise count against it.
        titled, share = lexical.title_matches()
        self.z_scores[titled] = np.maximum(self.z_scores[titled], _Z_SCORE_OF_FULL_MATCH * share)
        self._cosines[titled] = np.maximum(self._cosines[titled], _COSINE_OF_FULL_MATCH * share)
        if query.asks_only_when:
            self.z_scores *= _WITHOUT_SUBJECT
            self._cosines *= _WITHOUT_SUBJECT

    def features(
        self, windows: Rows, standalone: NDArray[np.bool_], answers: NDArray[np.bool_]
    ) -> Features:
        rows, before = windows[:, WIDE_RADIUS], windows[:, WIDE_RADIUS - 1]
        own, cosine = self.z_scores.take(rows), self._cosines.take(rows)
        around = self.z_scores.take(windows[:, 1:-1])
        around[standalone] = SELF_SUPPORT * own[standalone, None]
        around[:, WIDE_RADIUS - 1] = own
        threads = self._corpus.columns.thread.take(rows) + 1
        by_session = np.zeros(self._corpus.threads + 1, np.float32)
        np.maximum.at(by_session, threads, own)
        is_instruction = self._corpus.columns.text_stats[rows, TextStat.INSTRUCTION] > 0
        return {
            "meaning.match": own,
            "meaning.standalone": own * standalone,
            "preference.instruction_meaning": own * is_instruction,
            "meaning.cosine": cosine,
            "context.meaning": np.sqrt(np.square(around.clip(0)).sum(axis=1)),
            "context.session_meaning": np.where(standalone, own, by_session.take(threads)),
            "context.question_meaning": self.z_scores.take(before) * answers,
            "context.cosine": np.maximum(cosine, self._cosines.take(before) * answers),
        }


def _familiarity(
    corpus: Corpus, by_language: Floats, language: Language, word_scores: Floats
) -> tuple[float, Floats]:
    """For the query, and for each language, with a guess for the rows whose own is unclear."""
    if by_language.min() == 1:
        return 1, by_language
    languages, known = corpus.columns.language, by_language.copy()
    unclear, english, other = (
        np.count_nonzero((languages == each.value) & corpus.allowed)
        for each in (Language.UNCLEAR, Language.ENGLISH, Language.OTHER_LATIN)
    )
    if language is not Language.ENGLISH and other > max(english + unclear / 2, 1):
        known[Language.UNCLEAR] = known[Language.OTHER_LATIN]
    if language is not Language.UNCLEAR:
        return float(known[language]), known
    # A few keywords are in the language of the passages that have them.
    if word_scores.any():
        matches = np.flatnonzero(word_scores > word_scores.max() / 2)
        return float(known.take(languages.take(matches)).mean()), known
    # If none has, only meaning can find anything.
    return (1 if english else float(known[Language.UNCLEAR])), known


def _rescaled(corpus: Corpus, variants: Floats, background: float) -> Floats:
    """So that unrelated texts score 0 with any model."""
    cosines: Floats = variants[0]
    if len(variants) > 1:
        # Average the variants, or the name alone would make every fact about a person similar.
        standalone = np.flatnonzero(corpus.columns.thread == NONE)
        cosines[standalone] = variants[:2, standalone].mean(axis=0)
    cosines -= background
    cosines /= 1 - background
    return cosines


def _standardise(cosines: Floats, embedded: int) -> Floats:
    """The z-score of each cosine among the `embedded` ones. The others must be 0."""
    count = embedded + _PRIOR_ROWS
    mean = float(cosines.sum()) / count
    squares = float(np.einsum("i,i", cosines, cosines)) + _PRIOR_ROWS * _PRIOR_DEVIATION**2
    z_scores = cosines - np.float32(mean)
    z_scores /= max(squares / count - mean**2, 1e-6) ** 0.5
    return z_scores
