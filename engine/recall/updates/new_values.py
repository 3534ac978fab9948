"""Rules for when words of no type, such as a name, can be a new value for an earlier one."""

from itertools import pairwise

from engine.language import change_words as cues
from engine.language import english
from engine.language.change_words import word_set
from engine.recall.updates.clauses import Clause
from engine.recall.updates.lexicon import ONE_AT_A_TIME, SEVERAL_AT_A_TIME, predicates_of
from engine.recall.updates.pair import MAX_VALUES, Pair

_PREPOSITIONS = word_set("in on at from to for with near about")
_COPULAS = word_set("is are s")
_NAMING = _COPULAS | word_set("am m re be call name")
DEFINITE = word_set("my our the")
SINGLING = word_set("favourite favorite prefer prefers preferred only")
_UNFRAMING = cues.CURRENT | word_set("a an the")


def could_be_new_value(pair: Pair) -> bool:
    """Words of no type need a word of change, or the same wording around them."""
    earlier, later, question = pair.earlier, pair.later, pair.question
    if not pair.added or question.asks_typed or question.wants_several:
        return False
    if later.has(english.SECOND_PERSON) or not _leaves_a_value(pair):
        return False
    if _only_adds(pair) or _tells_more(pair) or _says_something_else(pair):
        return False
    if not (pair.says_change or has_same_role(pair)):
        return False
    return bool(
        pair.says_change
        or (has_name(earlier, pair.dropped | pair.shared) and has_name(later, pair.added))
        or (
            pair.asked
            and pair.asked <= later.terms
            and later.has(DEFINITE)
            and earlier.has(DEFINITE)
        )
        or ONE_AT_A_TIME & question.predicates & later.predicates
        or (pair.asked and pair.asked <= later.terms and earlier.stems[:1] == later.stems[:1])
    )


def has_same_role(pair: Pair) -> bool:
    """As the old value: Alma has in "My boss, Alma, ...", but not in "My boss met Alma"."""
    earlier, later = pair.earlier, pair.later
    if has_name(later, pair.added) and has_name(earlier, pair.shared - pair.question.terms):
        return pair.added.isdisjoint(later.subject)
    is_named = has_name(earlier, pair.dropped) and not later.text.islower()
    old = pair.dropped & earlier.names if is_named else pair.dropped
    new = pair.added & later.names if is_named else pair.added
    before_old = frame(earlier, old)[-1]
    candidates = [term for term in later.content if term in new][:MAX_VALUES]
    return any(_stands_as(pair, term, before_old) for term in candidates)


def _stands_as(pair: Pair, term: str, before_old: str) -> bool:
    earlier, later, question = pair.earlier, pair.later, pair.question
    at, before = later.stems.index(term), frame(later, {term})
    # As in "The pub in town is the Dolphin", unlike "Bao is my favourite".
    if (
        term not in later.subject
        and pair.added.intersection(later.subject[:2]) - later.names
        and not (pair.asked and pair.asked <= later.terms)
    ):
        return False
    if before[-1] in _NAMING or _COPULAS.intersection(later.words[at + 1 : at + 4]):
        is_defined = later.has(DEFINITE) or later.is_of_author or pair.asked <= later.terms
        return is_defined and (not pair.has_other_subject or pair.asked <= later.terms)
    if pair.added.intersection(later.subject):
        return False
    topics = earlier.predicates | question.predicates
    if before[-1] in _PREPOSITIONS:
        is_on_topic = before[0] in earlier.terms | _NAMING or topics & predicates_of(before[:1])
        return bool(is_on_topic) and before[-1] in (before_old, "at", "in")
    return before[-1] in (before_old, *question.terms) or bool(topics & predicates_of(before[-1:]))


def _leaves_a_value(pair: Pair) -> bool:
    """The later clause lacks something of the earlier, or sets a new name against it."""
    earlier, later = pair.earlier, pair.later
    if pair.dropped:
        return True
    if earlier.names & later.names:
        return pair.says_change and has_name(later, pair.added)
    is_single = bool(ONE_AT_A_TIME & earlier.predicates & later.predicates)
    is_swap = pair.says(cues.REPLACING) and pair.says(word_set("to instead"))
    return is_single or is_swap or pair.says(cues.CURRENT)


def _only_adds(pair: Pair) -> bool:
    """As "Avoids caffeine" does to "Avoids gluten"."""
    shared = SEVERAL_AT_A_TIME & pair.earlier.predicates & pair.later.predicates
    is_single = pair.says(SINGLING) or pair.says(cues.CURRENT) or "eat" in pair.shared
    is_swap = pair.says(cues.REPLACING) and "turns out" not in pair.later.text.lower()
    return bool(shared) and not (is_single or is_swap)


def _tells_more(pair: Pair) -> bool:
    """As "My boss is ill" and "Karen changed the rota" do after "My boss is Karen"."""
    earlier, later = pair.earlier, pair.later
    answers = earlier.names - pair.question.terms
    if any(
        term in answers and (at == 0 or later.words[at + 1 : at + 2] == ["s"])
        for at, term in enumerate(later.stems)
    ):
        return not pair.says(cues.ENDING)
    has_case = not later.text.islower()
    # As in "I moved the TV to the hall".
    has_object = any(a in cues.REPLACING and b in DEFINITE for a, b in pairwise(later.words))
    is_description = has_object or (bool(later.subject) and not pair.says(cues.REPLACING))
    return bool(answers) and has_case and is_description and not has_name(later, pair.added)


def _says_something_else(pair: Pair) -> bool:
    """Neither "my boss is in Tokyo" nor "I moved to Tokyo" replaces "my boss is Karen"."""
    earlier, later = pair.earlier, pair.later
    same_verb = bool(pair.shared) and not pair.says(cues.REPLACING) and not later.names
    is_place = follows_preposition(later, pair.added) > follows_preposition(earlier, pair.dropped)
    if is_place and (later.subject or same_verb):
        return True
    topics = earlier.predicates | pair.question.predicates
    is_linked = pair.shared or pair.question.terms & later.terms or later.predicates & topics
    # One also "moves" to another editor.
    is_switch = "uses" in topics and pair.says(cues.REPLACING)
    return bool(later.predicates) and not (is_linked or is_switch)


def frame(clause: Clause, value: set[str]) -> list[str]:
    """The two words before the first that differs."""
    at = next((at for at, term in enumerate(clause.stems) if term in value), 0)
    return [word for word in clause.stems[:at] if word not in _UNFRAMING][-2:] or [clause.text]


def follows_preposition(clause: Clause, value: set[str]) -> bool:
    return not _PREPOSITIONS.isdisjoint(frame(clause, value)[-1:])


def has_name(clause: Clause, among: set[str]) -> bool:
    return not clause.names.isdisjoint(among)
