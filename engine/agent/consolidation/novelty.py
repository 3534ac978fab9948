"""Scores how new a text's words are, compared with earlier texts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from engine.language.folding import words
from engine.language.terms import Analyzer

COMPARED_CHARACTERS = 2000


def novelty_scores(earlier: Sequence[str], texts: Sequence[str], analyzer: Analyzer) -> list[float]:
    """For each text, the share of its content words missing from the most similar earlier text."""
    postings: defaultdict[str, list[int]] = defaultdict(list)
    scores = []
    for number, text in enumerate([*earlier, *texts]):
        found = words(text[:COMPARED_CHARACTERS])
        terms = set(analyzer.terms(analyzer.without_stop_words(found) or found))
        if number >= len(earlier):
            shared = Counter(other for term in terms for other in postings[term])
            scores.append(round(1 - max(shared.values(), default=0) / max(len(terms), 1), 3))
        for term in terms:
            postings[term].append(number)
    return scores
