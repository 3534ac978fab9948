"""What a query asks for: its terms, and the speakers and days that it names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from engine.language import english
from engine.language.dates import Days, find_dates
from engine.language.folding import fold, words
from engine.language.terms import Analyzer
from engine.recall.index import keys
from engine.recall.index.scope_index import ScopeIndex
from engine.recall.ranking.speakers import Name, find_speakers, in_first_person

MOST_WORDS = 400
MOST_SPANS = 64
YEARS_BACK = 12
# A name or a date has a signal of its own, so as a word it counts for little.
NAME_EMPHASIS = 0.05
DATE_EMPHASIS = 0.15


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    wordings: list[str]
    """What is embedded. Asked "Where does Ana live?", Ana says "I", so the first wording does
    too. A fact says "Ana", so where there are facts the query follows as it was written.
    """
    terms: dict[str, float]
    """Each with its emphasis."""
    phrases: list[int]
    names: list[Name]
    days: list[Days]
    bygone_days: list[Days]
    """Those whose talk is wanted. "What shall I cook today?" is not about today's talk."""


def parse(query: str, analyzer: Analyzer, indexes: Sequence[ScopeIndex], today: date) -> Question:
    folded = fold(query)
    days, undated = find_dates(folded, today, range(today.year - YEARS_BACK, today.year + 2))
    all_words, plain = words(query)[:MOST_WORDS], set(words(undated))
    names = find_speakers(query, analyzer, indexes)
    named = {word for name in names for word in name.words}
    telling = analyzer.telling(all_words) or all_words
    terms: dict[str, float] = {}
    for word, term in zip(telling, analyzer.terms(telling), strict=True):
        emphasis = NAME_EMPHASIS if word in named else 1 if word in plain else DATE_EMPHASIS
        terms[term] = max(emphasis, terms.get(term, 0))
    topic = analyzer.terms(word for word in telling if word not in named)
    days = list(dict.fromkeys(days))[:MOST_SPANS]
    looks_back = any(map(english.is_past, all_words))
    wordings = [in_first_person(query, names) if analyzer.is_english and topic else query]
    if wordings != [query] and any(index.has_standalone() for index in indexes):
        wordings.append(query)
    return Question(
        wordings=wordings,
        terms=terms,
        phrases=list({keys.phrase(first, second) for first, second in pairwise(topic)}),
        names=names,
        days=days,
        bygone_days=[span for span in days if looks_back or span[1] <= today.toordinal()],
    )
