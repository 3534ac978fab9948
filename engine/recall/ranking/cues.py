"""Ranking features from a passage's speaker, date and form."""

import numpy as np
from numpy.typing import NDArray

from engine.models.embedder import Floats
from engine.recall.index import posting_keys
from engine.recall.index.analysis import TextStat
from engine.recall.index.columns import NONE
from engine.recall.index.postings import Rows
from engine.recall.ranking.corpus import Corpus
from engine.recall.ranking.intent import Intent
from engine.recall.ranking.lexical import Features
from engine.recall.ranking.query import ParsedQuery
from engine.recall.ranking.sessions import last_session
from engine.recall.ranking.speakers import SpeakerMention

# People go on talking about a day's events for about this many days.
DECAY_DAYS = 7


def speaker_features(corpus: Corpus, query: ParsedQuery) -> Features:
    """For every row: whether it is by or about the person whom the query names first."""
    if not query.names:
        return {}
    several = len({name.key for name in query.names}) > 1
    feature = "speaker.first_of_several" if several else "speaker.named"
    return {feature: _by_or_about(corpus, query.names[0])}


def _by_or_about(corpus: Corpus, name: SpeakerMention) -> NDArray[np.bool_]:
    marked = corpus.having_any(
        [name.key, *(posting_keys.label("subject", word) for word in name.words)]
    )
    for rows in corpus.find([posting_keys.term(term) for term in name.terms]):
        marked[rows[corpus.columns.thread.take(rows) == NONE]] = True
    return marked


def date_features(corpus: Corpus, query: ParsedQuery) -> Features:
    """For every row: whether it falls in, soon follows or mentions the query's dates."""
    if query.asks_last_session:
        return {"date.within": last_session(corpus, query)}
    if not query.days:
        return {}
    columns = corpus.columns
    dated = np.flatnonzero(columns.dates[:, 0, 1] > 0)
    starts, ends = columns.dates[dated].transpose(2, 0, 1)
    overlap = np.zeros(starts.shape, np.int32)
    for start, end in query.days:
        np.maximum(overlap, np.minimum(ends, end) - np.maximum(starts, start), out=overlap)
    mentioned = np.zeros(corpus.size, np.float32)
    mentioned[dated] = np.sqrt(overlap / np.maximum(ends - starts, 1)).max(axis=1)
    within, after = _by_day(query, columns.day)
    # A fact's time is often only when it was stored, so the dates in its text count too.
    within = np.maximum(within, mentioned * (columns.thread == NONE))
    return {"date.within": within, "date.soon_after": after, "date.mentioned": mentioned}


def _by_day(query: ParsedQuery, days: NDArray[np.int32]) -> tuple[Floats, Floats]:
    """Computed per day and then looked up per row, as there are fewer days than rows."""
    first = min(start for start, _ in query.days) - 1
    tail = np.exp(-np.arange(5 * DECAY_DAYS) / DECAY_DAYS)
    within, after = np.zeros((2, max(e for _, e in query.days) - first + len(tail) + 1), "f")
    for start, end in query.past_days:
        within[start - first : end - first] = 1
        following = after[end - first : end - first + len(tail)]
        np.maximum(following, tail, out=following)
    after[within > 0] = 0
    at = days - np.intp(first)
    return within.take(at, mode="clip"), after.take(at, mode="clip")


def form_features(
    corpus: Corpus,
    intent: Intent,
    rows: Rows,
    before: Rows,
    standalone: NDArray[np.bool_],
    answers: NDArray[np.bool_],
) -> Features:
    """Features that separate informative statements from small talk.

    A standalone memory was stored as a statement, so it is scored as one.
    """
    columns = corpus.columns
    text_stats = columns.text_stats[rows].astype(np.float32).T
    length = np.log1p(columns.length.take(rows))
    average = float(length.mean())
    is_message = ~standalone
    length_before = np.log1p(columns.length.take(before)) - average
    is_dated = corpus.values("dates", rows)[:, 0, 1] > 0
    return {
        "form.after_long": length_before * is_message * (before != NONE),
        "form.first_person": np.maximum(text_stats[TextStat.FIRST_PERSON], standalone),
        "form.second_person": text_stats[TextStat.SECOND_PERSON_PERCENT] / 10 * is_message,
        "form.ends_asking": text_stats[TextStat.ENDS_ASKING] * is_message,
        "kind.standalone": standalone,
        "form.past": np.log1p(text_stats[TextStat.PAST_VERBS]),
        "form.length": length - average,
        "form.later_passage": np.log1p(columns.passage.take(rows)) * is_message,
        "form.small_talk": text_stats[TextStat.SMALL_TALK] * is_message * ~answers,
        "form.amount": text_stats[TextStat.NUMBER] * intent.asks_amount,
        "form.dated": is_dated * intent.asks_time,
        "form.names": np.log1p(text_stats[TextStat.NAMES]),
    }
