"""The features by which a fitted model tells whether a later clause replaces an earlier one."""

import math
import re
from dataclasses import dataclass
from itertools import takewhile

from engine.language import change_words as cues
from engine.language import english
from engine.language.change_words import word_set
from engine.recall.updates.clauses import Clause
from engine.recall.updates.endings import TASTES, ended_terms
from engine.recall.updates.lexicon import ONE_AT_A_TIME, SEVERAL_AT_A_TIME, TOPICS
from engine.recall.updates.pair import Pair
from engine.recall.updates.question import Period
from engine.recall.updates.reading import Reading
from engine.recall.updates.values import Value, ValueKind

Evidence = dict[str, float]

CLOSE_COSINE = 0.3

_NOW = word_set("now nowadays lately currently")
_TOWARDS = word_set("to for with instead into")
_COPULAS = word_set("is are s m re")
_DIRECTIONS = word_set("to into until through")
_PAST_DAYS = word_set("last ago morning")
_PREPOSITIONS = word_set("in on at from to for with near about")
_LABELS = word_set("code pin password id room port seat version address")
_OURS = word_set("my our the")
_SINGLING = word_set("favourite favorite prefer prefers preferred only")
_NUMBER = re.compile(r"\d{1,15}(?:\.\d{1,6})?")


@dataclass(frozen=True, slots=True)
class Setting:
    """What is known of the two memories that the clauses are in."""

    earlier: Reading
    later: Reading
    best_share: float
    """The most that any hit has of the question's terms."""
    follows: bool
    """The later memory is its author's next message."""
    meaning: Evidence
    """Features from vectors, if the recall uses them."""

    @property
    def is_close(self) -> bool:
        return self.follows or self.meaning.get("cosine", 0) >= CLOSE_COSINE


def weigh(pair: Pair, setting: Setting) -> tuple[str, Evidence] | None:
    """The name of the model that applies, and its features. None if the pair is ruled out."""
    question = pair.question
    if pair.values:
        model, features = "values", _values(pair, *pair.values)
    elif question.period is Period.EVENT:
        return None
    elif ended := ended_terms(pair):
        model, features = "endings", _endings(pair, ended)
    elif _could_be_new_value(pair) and not _says_something_else(pair):
        model, features = "words", _words(pair)
    else:
        return None
    if pair.is_ruled_out():
        return None
    return model, features | _subject(pair, setting) | _wording(pair) | setting.meaning


def _could_be_new_value(pair: Pair) -> bool:
    """Words of no type need a word of change, or the same wording around them."""
    earlier, later, question = pair.earlier, pair.later, pair.question
    if not pair.added or question.asks_typed or question.wants_several:
        return False
    if later.has(english.SECOND_PERSON) or (earlier.names & later.names and not pair.dropped):
        return False
    if _only_adds(pair) or _tells_more(pair):
        return False
    return bool(
        pair.says_change
        or (_has_name(earlier, pair.dropped | pair.shared) and _has_name(later, pair.added))
        or (pair.asked and pair.asked <= later.terms and later.has(_OURS) and earlier.has(_OURS))
        or ONE_AT_A_TIME & question.predicates & later.predicates
        or (pair.asked and pair.asked <= later.terms and earlier.stems[:1] == later.stems[:1])
    )


def _only_adds(pair: Pair) -> bool:
    """As "Avoids caffeine" does to "Avoids gluten"."""
    shared = SEVERAL_AT_A_TIME & pair.earlier.predicates & pair.later.predicates
    is_single = pair.says(_SINGLING) or pair.says(cues.CURRENT) or "eat" in pair.shared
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
    is_description = bool(later.subject) and not pair.says(cues.REPLACING)
    return bool(answers) and has_case and is_description and not _has_name(later, pair.added)


def _says_something_else(pair: Pair) -> bool:
    """Neither "my boss is in Tokyo" nor "I moved to Tokyo" replaces "my boss is Karen"."""
    earlier, later = pair.earlier, pair.later
    same_verb = bool(pair.shared) and not pair.says(cues.REPLACING) and not later.names
    is_place = _preposition(later, pair.added) > _preposition(earlier, pair.dropped)
    if is_place and (later.subject or same_verb):
        return True
    topics = earlier.predicates | pair.question.predicates
    is_linked = pair.shared or pair.question.terms & later.terms or later.predicates & topics
    # One also "moves" to another editor.
    is_switch = "uses" in topics and pair.says(cues.REPLACING)
    return bool(later.predicates) and not (is_linked or is_switch)


def _subject(pair: Pair, setting: Setting) -> Evidence:
    earlier, later, question = pair.earlier, pair.later, pair.question
    share = setting.earlier.share
    asked, kept = share(pair.asked), share(pair.asked & setting.later.terms)
    about = pair.shared | (question.terms & set(later.content))
    is_blind = not pair.asked and len(setting.earlier.statements) > 1
    return {
        "earlier_share": asked,
        "behind_best": setting.best_share - asked,
        "both_messages_share": min(share(setting.earlier.terms), share(setting.later.terms)),
        "later_share": share(later.terms),
        "share_lost": (asked - kept) / asked if asked else 0.5,
        "touches": bool(about),
        "unlinked": not (about or question.predicates & later.predicates or setting.follows),
        "own_subject": not about and bool(later.lead or later.subject),
        "names_what_it_replaces": "from" in later.words and pair.says(cues.REPLACING) and not about,
        "same_topic": bool(question.predicates & later.predicates),
        "overlap": len(pair.shared) / max(len({*earlier.content, *later.content}), 1),
        "added": math.log1p(len(pair.added)),
        "swapped_subject": bool(pair.added and pair.asked - later.terms),
        "qualified": any(later.qualifiers(term) & pair.added for term in about),
        "compound": any(later.term_after(term) in pair.added for term in about),
        "unknown_clause": is_blind,
        "follows": setting.follows and not pair.added,
        "all_kept": bool(pair.asked) and pair.asked <= later.terms,
        "other_subject": pair.has_other_subject and not pair.says(cues.REPLACING),
        "same_subject": bool(earlier.subject) and set(earlier.subject) == set(later.subject),
        "long_messages": math.log(
            max(len(setting.earlier.text.clauses) + len(setting.later.text.clauses), 3) / 3
        ),
        "long_question": math.log1p(max(len(question.terms) - 3, 0)),
        "asks_event": question.period is Period.EVENT,
        "asks_several": question.wants_several,
    }


def _wording(pair: Pair) -> Evidence:
    later = pair.later
    return {
        "replacing": pair.says(cues.REPLACING),
        "now": pair.says(_NOW),
        "current": pair.says(cues.CURRENT - _NOW),
        "temporary": bool(pair.new_words & cues.TEMPORARY),
        "plain_event": later.is_event and not pair.says(cues.REPLACING),
        "dated_event": later.is_event and _is_dated(later) and not pair.says_change,
        "earlier_event": pair.earlier.is_event,
        "ending_too": pair.says(cues.ENDING) and bool(pair.shared),
        "indefinite": _introduces(later, pair.shared) and not pair.says_change,
    }


def _values(pair: Pair, old: Value, new: Value) -> Evidence:
    terms = pair.question.terms
    before = pair.earlier.word_before(old), pair.later.word_before(new)
    sizes = [float(found[0]) for v in (old, new) if (found := _NUMBER.match(v.text))]
    is_label = pair.later.word_before(new) in pair.later.names or new.unit in pair.later.names
    is_label = is_label or not _LABELS.isdisjoint(terms)
    is_amount = (
        len(sizes) == 2
        and all(sizes)
        and not is_label
        and new.kind not in (ValueKind.DAY, ValueKind.CODE, ValueKind.CLOCK)
    )
    return {
        "other_unit": bool(old.unit and new.unit) and old.unit != new.unit,
        "unit_asked": new.unit in terms,
        "kind_asked": pair.question.asks_typed,
        "is_time": new.kind in (ValueKind.DAY, ValueKind.CLOCK),
        "towards": before[1] in _DIRECTIONS and before[0] != before[1],
        "ratio": min(max(abs(math.log(sizes[0] / sizes[1])) - 0.4, 0), 1.5) if is_amount else 0,
        "same_unit": bool(old.unit) and old.unit == new.unit,
        "both_differ": bool(pair.added and pair.dropped) and not pair.says_change,
        "other_name": _has_name(pair.later, pair.added) and _has_name(pair.earlier, pair.dropped),
    }


def _endings(pair: Pair, ended: set[str]) -> Evidence:
    later = pair.later
    return {
        "ends_stated": bool(ended.intersection(pair.earlier.content) - TOPICS.keys()),
        "ends_name": _has_name(pair.earlier, ended),
        "ends_asked": bool(ended & pair.question.terms),
        "ends_other": any(
            word in cues.ENDING and pair.added.intersection(later.stems[at + 1 : at + 3])
            for at, word in enumerate(later.words)
        ),
        "no_longer": "anymore" in later.words,
        "ending": pair.says(cues.ENDING - {"anymore", "left", "lost", "finished"}),
        "yes_or_no": pair.question.is_yes_or_no,
    }


def _words(pair: Pair) -> Evidence:
    earlier, later = pair.earlier, pair.later
    old_name, new_name = _has_name(earlier, pair.dropped), _has_name(later, pair.added)
    changed = [at for at, word in enumerate(later.words) if word in cues.REPLACING]
    return {
        "names_changed": old_name and new_name,
        "name_lost": old_name and not new_name and not later.text.islower(),
        "other_preposition": _preposition(earlier, pair.dropped) != _preposition(later, pair.added)
        and not pair.says(cues.REPLACING),
        "one_word_differs": len(pair.added) <= 2
        and earlier.opening == later.opening
        and pair.asked <= later.terms,
        "taste": bool(TASTES & later.terms),
        "defines": all(c.has(_COPULAS) and c.has(_OURS) for c in (earlier, later)),
        "same_frame": _frame(earlier, pair.dropped) == _frame(later, pair.added),
        "changed_to": any(_TOWARDS.intersection(later.words[at : at + 6]) for at in changed),
        "changed_other": any(
            later.words[at + 1 : at + 2] in (["the"], ["my"], ["our"])
            and pair.added.intersection(
                takewhile(lambda term: term not in _TOWARDS, later.stems[at + 2 : at + 4])
            )
            for at in changed
        ),
        "no_cue": not pair.says_change,
        "new_name": new_name,
        "one_at_a_time": bool(ONE_AT_A_TIME & earlier.predicates & later.predicates),
        "singled_out": earlier.has(_SINGLING) and later.has(_SINGLING),
        "names_both": new_name and _has_name(earlier, pair.shared - pair.question.terms),
        "old_is_typed": earlier.has_amount_or_time and not old_name,
    }


def _frame(clause: Clause, value: set[str]) -> list[str]:
    """The two words before the first that differs."""
    at = next((at for at, term in enumerate(clause.stems) if term in value), 0)
    return [word for word in clause.stems[:at] if word not in cues.CURRENT][-2:] or [clause.text]


def _introduces(clause: Clause, terms: set[str]) -> bool:
    """As in "I have a meeting", which need not be the earlier one."""
    return any(
        word in ("a", "an") and terms.intersection(clause.stems[at + 1 : at + 3])
        for at, word in enumerate(clause.words)
    )


def _is_dated(clause: Clause) -> bool:
    return clause.has(_PAST_DAYS) or any(word.endswith("day") for word in clause.words)


def _preposition(clause: Clause, value: set[str]) -> bool:
    return not _PREPOSITIONS.isdisjoint(_frame(clause, value)[-1:])


def _has_name(clause: Clause, among: set[str]) -> bool:
    return not clause.names.isdisjoint(among)
