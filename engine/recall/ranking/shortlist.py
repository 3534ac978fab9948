"""The first pass: a rough score for every row, then all the features of the best few."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Floats
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.index.reading import Trait
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.cues import date_features, form_features, speaker_features
from engine.recall.ranking.lexical import NEAR, REACH, Features, Lexical
from engine.recall.ranking.question import Question

SHORTLIST = 200
# The shortlist is drawn from this many of the best rows by themselves, and their neighbours.
SEEDS = 500

# The rough score only has to keep the right rows among the shortlisted.
_ROUGH = {
    "speaker.named": 2.0,
    "speaker.first_of_several": 0.8,
    "date.within": 3.5,
    "date.soon_after": 2.5,
    "date.mentioned": 1.5,
}
_ROUGH_WORDS, _ROUGH_MEANING, _ROUGH_LENGTH = 3.0, 0.6, 0.5
_ROUGH_NEIGHBOURS = np.array([0.15, 0.3, 0, 0.3, 0.15], np.float32)

# A few memories say little about how cosines spread, so imagined unrelated ones steady it.
_IMAGINED_ROWS, _IMAGINED_SPREAD = 20, 0.09
# A row with no vector yet is taken to mean what its words say.
_STANDING_OF_FULL_MATCH, _COSINE_OF_FULL_MATCH = 4.0, 0.6
# What stands alone has no neighbours to back it, so it is backed by this share of itself.
SELF_SUPPORT = 0.5


class Passage(NamedTuple):
    memory_id: str
    digest: int
    number: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Meaning:
    vectors: list[Floats]
    """One for each of the question's wordings."""
    background: float


@dataclass(slots=True)
class Shortlist:
    """A copy of all that later passes need, since the index may change while they wait."""

    ids: list[str]
    places: NDArray[np.int64]
    """For each of `ids`: its digest, and the number and span of a passage."""
    lines: Rows
    """For each candidate, positions in `ids`: its own between its neighbours'."""
    features: Features
    term_weights: dict[str, float]
    word_matches: int
    embedded: int

    def passage(self, position: int) -> Passage:
        return Passage(self.ids[position], *self.places[position].tolist())

    def candidate(self, number: int) -> Passage:
        return self.passage(self.lines[number, NEAR])


def shortlist(
    corpus: Corpus, question: Question, meaning: Meaning | None, size: int = SHORTLIST
) -> Shortlist | None:
    """Without a meaning, only passages that hold a word of the query are candidates."""
    if not corpus.count:
        return None
    columns, lexical = corpus.columns, Lexical(corpus, question)
    cues = speaker_features(corpus, question) | date_features(corpus, question)
    eligible = matching = lexical.scores > 0
    own = _ROUGH_WORDS * lexical.scores
    embedded = corpus.allowed & (columns.scale > 0) & (meaning is not None)
    if meaning is not None:
        cosines = _cosines(corpus, meaning)
        standing = _standardise(cosines, embedded)
        if len(waiting := np.flatnonzero(matching & ~embedded).astype(np.int32)):
            coverage = lexical.coverage(waiting)
            standing[waiting] = _STANDING_OF_FULL_MATCH * coverage
            cosines[waiting] = _COSINE_OF_FULL_MATCH * coverage
        own += _ROUGH_MEANING * standing
        eligible = matching | embedded
    if not len(rows := _choose(corpus, own, cues, eligible, size)):
        return None

    lines = corpus.around(rows, REACH)
    before, alone = lines[:, REACH - 1], columns.thread.take(rows) == NONE
    # A message answers the one before it if that is another speaker's question.
    answers = columns.traits[before, Trait.ASKS].astype(np.bool_)
    answers &= columns.speaker.take(before) != columns.speaker.take(rows)
    features = lexical.features(lines, alone, answers)
    features |= form_features(corpus, rows, before, alone)
    features |= {name: values.take(rows) for name, values in cues.items()}
    if meaning is not None:
        features |= _meaning_features(cosines, standing, lines, answers, alone)

    near = lines[:, REACH - NEAR : REACH + NEAR + 1]
    used = _distinct(near)
    return Shortlist(
        ids=corpus.memory_ids(used),
        places=np.column_stack([columns.digest[used], columns.passage[used], columns.span[used]]),
        lines=np.where(near == NONE, NONE, used.searchsorted(near)).astype(np.int32),
        features=features,
        term_weights=lexical.term_weights,
        word_matches=int(np.count_nonzero(matching)),
        embedded=int(np.count_nonzero(embedded)),
    )


def _cosines(corpus: Corpus, meaning: Meaning) -> Floats:
    """On a scale where unrelated texts get 0, whichever the model."""
    cosines, *as_written = corpus.cosines(meaning.vectors)
    if as_written:
        # Halfway, or the name alone would make every fact about a person look close.
        cosines += (corpus.columns.thread == NONE) * (as_written[0] - cosines) / 2
    rescaled: Floats = (cosines - meaning.background) / (1 - meaning.background)
    return rescaled


def _standardise(cosines: Floats, embedded: NDArray[np.bool_]) -> Floats:
    """How far each cosine stands above the rest, in standard deviations."""
    known = cosines * embedded
    count = int(np.count_nonzero(embedded)) + _IMAGINED_ROWS
    mean = float(known.sum()) / count
    squares = float(np.square(known).sum()) + _IMAGINED_ROWS * _IMAGINED_SPREAD**2
    spread = max(squares / count - mean**2, 1e-6) ** 0.5
    standing: Floats = (known - mean) * (embedded / np.float32(spread))
    return standing


def _meaning_features(
    cosines: Floats,
    standing: Floats,
    lines: Rows,
    answers: NDArray[np.bool_],
    alone: NDArray[np.bool_],
) -> Features:
    around = standing.take(lines[:, 1:-1])
    own = standing.take(lines[:, REACH])
    around[alone] = SELF_SUPPORT * own[alone, None]
    around[:, REACH - 1] = own
    cosine = cosines.take(lines[:, REACH])
    return {
        "meaning.match": own,
        "meaning.standalone": own * alone,
        "meaning.cosine": cosine,
        "context.meaning": np.sqrt(np.square(around.clip(0)).sum(axis=1)),
        "context.question_meaning": standing.take(lines[:, REACH - 1]) * answers,
        "context.cosine": np.maximum(cosine, cosines.take(lines[:, REACH - 1]) * answers),
    }


def _choose(
    corpus: Corpus, own: Floats, cues: Features, eligible: NDArray[np.bool_], size: int
) -> Rows:
    """The best rows, at most one of a memory, the latest first so that it wins a tie."""
    columns, direct = corpus.columns, own.copy()
    for name, values in cues.items():
        direct += np.float32(_ROUGH[name]) * values
    if columns.passage.any():
        eligible = eligible & _best_of_its_memory(own, eligible, columns.passage)
    rows = _best(np.flatnonzero(eligible), direct[eligible], SEEDS)
    rows = _distinct(corpus.around(rows, NEAR))
    rows = rows[eligible.take(rows)]
    support = own.take(corpus.around(rows, NEAR)).clip(0) @ _ROUGH_NEIGHBOURS
    alone = columns.thread.take(rows) == NONE
    support[alone] = SELF_SUPPORT * _ROUGH_NEIGHBOURS.sum() * own.take(rows[alone])
    rough = direct.take(rows) + support + _ROUGH_LENGTH * np.log1p(columns.length.take(rows))
    rows = _best(rows, rough, size)
    return rows[columns.sort_key[rows].argsort()[::-1]]


def _distinct(rows: Rows) -> Rows:
    """Sorted and without NONE. For rows this is several times faster than `np.unique`."""
    ordered = np.sort(rows, axis=None)
    return ordered[np.diff(ordered, prepend=NONE) > 0]


def _best(rows: NDArray[np.integer], scores: NDArray[np.floating], count: int) -> Rows:
    """Of rows that tie for the last places, the latest to arrive stay."""
    if len(rows) > count:
        cut = np.partition(scores, -count)[-count]
        above = rows[scores > cut]
        rows = np.concatenate([above, rows[scores == cut][len(above) - count :]])
    return rows.astype(np.int32)


def _best_of_its_memory(
    scores: Floats, eligible: NDArray[np.bool_], numbers: NDArray[np.int32]
) -> NDArray[np.bool_]:
    later = np.flatnonzero(numbers > 0)
    shared = _distinct(np.concatenate([later - 1, later]).astype(np.int32))
    theirs = np.where(eligible.take(shared), scores.take(shared), -np.inf)
    opens = numbers.take(shared) == 0
    memories = opens.cumsum() - 1
    top = np.flatnonzero(theirs == np.maximum.reduceat(theirs, np.flatnonzero(opens))[memories])
    best = np.ones(len(scores), np.bool_)
    best[shared] = False
    best[shared[top[np.diff(memories[top], prepend=-1) > 0]]] = True
    return best
