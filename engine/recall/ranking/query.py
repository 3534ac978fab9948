"""Parses a recall query into its terms, and the speakers and dates that it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from engine.language import english
from engine.language.dates import DayRange, find_dates
from engine.language.folding import fold, words
from engine.language.terms import Analyzer
from engine.recall.index import posting_keys
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.ranking.speakers import SpeakerMention, find_speakers, in_first_person

MAX_WORDS = 400
MAX_DATE_RANGES = 64
YEARS_BACK = 12
# Names and dates have signals of their own, so as terms they get little weight.
NAME_BOOST = 0.05
DATE_BOOST = 0.15


@dataclass(frozen=True, slots=True, kw_only=True)
class ParsedQuery:
    """A query's terms, phrases, speakers and dates, as the ranking features need them."""

    variants: list[str]
    """The texts to embed. The first has "I" in place of "Ana", to match Ana's own messages.
    Facts say "Ana", so if the index has any, the query as written is the second.
    """
    terms: dict[str, float]
    """Each term with its boost."""
    phrases: list[int]
    names: list[SpeakerMention]
    days: list[DayRange]
    past_days: list[DayRange]
    """The days whose messages should rank higher. "What shall I cook today?" has none."""


def parse_query(
    query: str, analyzer: Analyzer, indexes: Sequence[ScopeIndex], today: date
) -> ParsedQuery:
    folded = fold(query)
    days, undated = find_dates(folded, today, range(today.year - YEARS_BACK, today.year + 2))
    all_words, plain = words(query)[:MAX_WORDS], set(words(undated))
    names = find_speakers(query, analyzer, indexes)
    named = {word for name in names for word in name.words}
    content_words = analyzer.without_stop_words(all_words) or all_words
    terms: dict[str, float] = {}
    for word, term in zip(content_words, analyzer.terms(content_words), strict=True):
        boost = NAME_BOOST if word in named else 1 if word in plain else DATE_BOOST
        terms[term] = max(boost, terms.get(term, 0))
    topic = analyzer.terms(word for word in content_words if word not in named)
    days = list(dict.fromkeys(days))[:MAX_DATE_RANGES]
    is_past_tense = any(map(english.is_past, all_words))
    variants = [in_first_person(query, names) if analyzer.is_english and topic else query]
    if variants != [query] and any(index.has_standalone() for index in indexes):
        variants.append(query)
    return ParsedQuery(
        variants=variants,
        terms=terms,
        phrases=list({posting_keys.phrase(first, second) for first, second in pairwise(topic)}),
        names=names,
        days=days,
        past_days=[span for span in days if is_past_tense or span[1] <= today.toordinal()],
    )
