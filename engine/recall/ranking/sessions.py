"""Ranking features from the session that a passage is in."""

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

Mask = NDArray[np.bool_]


def session_features(corpus: Corpus, rows: Rows, scores: Floats, intent: Intent) -> Features:
    """Favours each session's best candidate, so that one session does not take every place."""
    columns = corpus.columns
    order = np.argsort(-scores, kind="stable")
    threads = columns.thread.take(rows)
    leads = threads == NONE
    leads[order[np.unique(threads[order], return_index=True)[1]]] = True
    opens = columns.previous.take(rows - columns.passage.take(rows)) == NONE
    name = "session.leads_of_several" if intent.asks_several else "session.leads"
    return {name: leads, "session.opens": opens & (threads != NONE)}


def last_session(corpus: Corpus, query: ParsedQuery) -> Mask:
    """The rows of the latest conversation, other than the one that the question is asked in."""
    columns = corpus.columns
    messages = corpus.allowed & (columns.thread != NONE)
    # A scope above has other people's conversations.
    if messages[corpus.first_own_row :].any():
        messages[: corpus.first_own_row] = False
    latest = _latest(corpus, messages)
    # An agent may have stored the question before it recalls.
    asking = columns.digest == query.digest
    if query.session is not None:
        asking |= corpus.having_any([posting_keys.label("session", query.session)])
    if (latest & asking).any() and (earlier := _latest(corpus, messages & ~latest)).any():
        return earlier
    return latest


def _latest(corpus: Corpus, messages: Mask) -> Mask:
    """Greetings alone are no conversation. Among messages with no session, a day is one."""
    columns = corpus.columns
    rows = np.flatnonzero(messages & (columns.text_stats[:, TextStat.SMALL_TALK] == 0))
    if not len(rows):
        return np.zeros_like(messages)
    last = rows[corpus.values("sort_key", rows).argmax()]
    same: Mask = messages & (columns.thread == columns.thread[last])
    return same if columns.has_session[last] else same & (columns.day == columns.day[last])
