"""Finds what a later clause takes back of an earlier one."""

from engine.language import change_words as cues
from engine.language.change_words import word_set
from engine.recall.updates.clauses import Clause
from engine.recall.updates.lexicon import TOPICS
from engine.recall.updates.pair import Pair

_DISLIKING = word_set("hate dislik detest loath")
TASTES = word_set("like love enjoy ador") | _DISLIKING
"""As terms."""
_ARRANGEMENTS = word_set("""
    account membership subscription contract plan policy job role course class degree diet habit
    thing project team lease order booking trip tablet pill medication treatment
""")
_DENYING = word_set("not t never")


def ended_terms(pair: Pair) -> set[str]:
    """What "I sold the Golf", "not vegan anymore" or "I hate olives" takes back."""
    earlier, later = pair.earlier, pair.later
    known = {*earlier.content, *pair.question.terms}
    ended: set[str] = set()
    for position, word in enumerate(later.words):
        if word in cues.ENDING or word in (
            "from",
            "replace",
            "replaced",
            "swapped",
            "traded",
            "dropped",
        ):
            if word == "from" and not pair.says(cues.REPLACING):
                continue
            following = later.words[position + 1 : position + 2]
            if word != "anymore" and following in (["for"], ["at"], ["by"], ["on"]):
                continue
            after = [
                term for term in later.stems[position + 1 : position + 5] if term in later.content
            ]
            ended.update(after[:2] if after and word != "anymore" else later.content)
    if len(pair.added) <= 3 and _is_negative(earlier) != _is_negative(later):
        # "I don't like cold coffee" denies less than "I like coffee" states.
        negative, positive = (later, earlier) if _is_negative(later) else (earlier, later)
        denied = pair.shared.intersection(_stated(negative)[:1])
        if pair.question.is_yes_or_no or denied.intersection(_stated(positive)[:1]):
            ended |= denied
    # "I lost my asthma inhaler" ends no asthma.
    return {term for term in ended & known if not _only_qualifies(pair, term)}


def _only_qualifies(pair: Pair, term: str) -> bool:
    later = pair.later
    if term not in later.stems:
        return False
    # As "I quit energy drinks" ends no "I drink tea".
    if pair.earlier.stems[:2] == ["i", term] and later.qualifiers(term) & pair.added:
        return True
    if later.word_after(term) == "s":
        return later.stems.index(term) > 0 and term in later.names
    is_noun = (
        later.term_after(term) in pair.added - TOPICS.keys()
        and later.word_after(term) not in _ARRANGEMENTS
    )
    at = later.stems.index(term) if is_noun else 0
    return at > 0 and later.words[at - 1] in ("my", "our", "the") and term not in later.names


def _stated(clause: Clause) -> list[str]:
    return [term for term in clause.content if term not in TASTES and term != clause.actor]


def _is_negative(clause: Clause) -> bool:
    return clause.has(_DENYING) != bool(_DISLIKING & clause.terms)
