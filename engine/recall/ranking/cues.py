"""Features from who said something, when, and in what form."""

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Floats
from engine.recall.index import keys
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.index.reading import Trait
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.lexical import Features
from engine.recall.ranking.question import Question
from engine.recall.ranking.speakers import Name

# People tell of a day for about this many days afterwards.
RETELLING_DAYS = 7


def speaker_features(corpus: Corpus, question: Question) -> Features:
    """For every row: whether it is by or about the person whom the query names first."""
    if not question.names:
        return {}
    several = len({name.key for name in question.names}) > 1
    feature = "speaker.first_of_several" if several else "speaker.named"
    return {feature: _by_or_about(corpus, question.names[0])}


def _by_or_about(corpus: Corpus, name: Name) -> NDArray[np.bool_]:
    marked = corpus.having_any([name.key, *(keys.label("subject", word) for word in name.words)])
    for rows in corpus.find([keys.term(term) for term in name.terms]):
        marked[rows[corpus.columns.thread.take(rows) == NONE]] = True
    return marked


def date_features(corpus: Corpus, question: Question) -> Features:
    """For every row: how it stands to the days that the query names."""
    if not question.days:
        return {}
    columns = corpus.columns
    dated = np.flatnonzero(columns.mentions[:, 0, 1])
    starts, ends = columns.mentions[dated].transpose(2, 0, 1)
    overlap = np.zeros(starts.shape, np.int32)
    for start, end in question.days:
        np.maximum(overlap, np.minimum(ends, end) - np.maximum(starts, start), out=overlap)
    mentioned = np.zeros(corpus.size, np.float32)
    mentioned[dated] = np.sqrt(overlap / np.maximum(ends - starts, 1)).max(axis=1)
    within, after = _by_day(question, columns.day)
    # A fact's time is often only when it was stored, so its words decide.
    within = np.maximum(within, mentioned * (columns.thread == NONE))
    return {"date.within": within, "date.soon_after": after, "date.mentioned": mentioned}


def _by_day(question: Question, days: NDArray[np.int32]) -> tuple[Floats, Floats]:
    """Filled in on a calendar and then looked up, as there are fewer days than rows."""
    first = min(start for start, _ in question.days) - 1
    tail = np.exp(-np.arange(5 * RETELLING_DAYS) / RETELLING_DAYS)
    within, after = np.zeros((2, max(e for _, e in question.days) - first + len(tail) + 1), "f")
    for start, end in question.bygone_days:
        within[start - first : end - first] = 1
        following = after[end - first : end - first + len(tail)]
        np.maximum(following, tail, out=following)
    after[within > 0] = 0
    return within.take(days - first, mode="clip"), after.take(days - first, mode="clip")


def form_features(corpus: Corpus, rows: Rows, before: Rows, alone: NDArray[np.bool_]) -> Features:
    """How much a passage reads like an answer.

    These tell a statement from small talk. What stands alone was stored as a statement, so it
    is credited as one.
    """
    columns = corpus.columns
    traits = columns.traits[rows].astype(np.float32).T
    usual = float(np.log1p(columns.length.take(rows)).mean())
    said = ~alone
    length_before = np.log1p(columns.length.take(before)) - usual
    return {
        "form.after_long": length_before * said * (before != NONE),
        "form.first_person": np.maximum(traits[Trait.FIRST_PERSON], alone),
        "form.second_person": traits[Trait.SECOND_PERSON_PERCENT] / 10 * said,
        "form.ends_asking": traits[Trait.ENDS_ASKING] * said,
        "kind.standalone": alone,
        "form.past": np.log1p(traits[Trait.PAST_VERBS]),
        "form.names": np.log1p(traits[Trait.NAMES]),
    }
