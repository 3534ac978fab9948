"""The features by which a fitted model tells whether a later clause replaces an earlier one."""

import math
import re
from dataclasses import dataclass
from itertools import takewhile

from engine.language import change_words as cues
from engine.language.change_words import word_set
from engine.recall.updates.clauses import Clause
from engine.recall.updates.endings import TASTES, ended_terms
from engine.recall.updates.lexicon import ONE_AT_A_TIME, TOPICS
from engine.recall.updates.new_values import (
    DEFINITE,
    SINGLING,
    could_be_new_value,
    follows_preposition,
    frame,
    has_name,
    has_same_role,
)
from engine.recall.updates.pair import Pair
from engine.recall.updates.question import Period
from engine.recall.updates.reading import MAX_PLAIN_LENGTH, Reading
from engine.recall.updates.values import Value, ValueKind

Evidence = dict[str, float]

CLOSE_COSINE = 0.3

_NOW = word_set("now nowadays lately currently")
_TOWARDS = word_set("to for with instead into")
_COPULAS = word_set("is are s m re")
_DIRECTIONS = word_set("to into until through")
_PAST_DAYS = word_set("last ago morning")
_LABELS = word_set("code pin password id room port seat version address")
_OBLIQUE = word_set("for of about before after during a an")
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
    elif could_be_new_value(pair) and _is_plain(pair, setting):
        model, features = "words", _words(pair)
    else:
        return None
    if pair.is_ruled_out():
        return None
    return model, _subject(pair, setting) | _wording(pair) | setting.meaning | features


def _is_plain(pair: Pair, setting: Setting) -> bool:
    """People go on about a subject in much the same words, and replace nothing by it."""
    is_brief = all(len(r.memory.text) <= MAX_PLAIN_LENGTH for r in (setting.earlier, setting.later))
    is_single = ONE_AT_A_TIME & pair.question.predicates & pair.later.predicates
    return bool(is_brief or is_single or pair.says_change or has_name(pair.later, pair.added))


def _subject(pair: Pair, setting: Setting) -> Evidence:
    earlier, later, question = pair.earlier, pair.later, pair.question
    share = setting.earlier.share
    asked, kept = share(pair.asked), share(pair.asked & setting.later.terms)
    about = pair.shared | (question.terms & set(later.content))
    topics = question.predicates | (earlier.predicates & ONE_AT_A_TIME)
    is_blind = not pair.asked and len(setting.earlier.statements) > 1
    return {
        "earlier_share": asked,
        "behind_best": setting.best_share - asked,
        "both_messages_share": min(share(setting.earlier.terms), share(setting.later.terms)),
        "later_share": share(later.terms),
        "share_lost": (asked - kept) / asked if asked else 0.5,
        "touches": bool(about),
        "unlinked": not (about or topics & later.predicates or setting.follows),
        "topic_lost": bool(question.predicates & earlier.predicates & ONE_AT_A_TIME)
        and not (
            question.predicates & later.predicates & ONE_AT_A_TIME or pair.says(cues.REPLACING)
        ),
        "in_passing": _is_in_passing(pair),
        "own_subject": not about and bool(later.lead or later.subject),
        "names_what_it_replaces": "from" in later.words and pair.says(cues.REPLACING) and not about,
        "same_topic": bool(question.predicates & later.predicates),
        "overlap": len(pair.shared) / max(len({*earlier.content, *later.content}), 1),
        "added": math.log1p(len(pair.added)),
        "swapped_subject": bool(pair.added and pair.asked - later.terms),
        "qualified": any(_is_another(pair, term) for term in about & question.terms),
        "compound": any(later.term_after(term) in pair.added for term in about),
        "unknown_clause": is_blind,
        "follows": setting.follows and not pair.added,
        "all_kept": bool(pair.asked) and pair.asked <= later.terms,
        "other_subject": pair.has_other_subject and not pair.says(cues.REPLACING),
        "new_subject": earlier.is_of_author
        and later.words[0] not in ("my", "our")
        and bool(pair.added.intersection(later.subject))
        and not pair.says_change,
        "other_verb": earlier.words[:1] == later.words[:1] == ["i"]
        and bool(pair.added.intersection(later.stems[1:2]))
        and not pair.says_change,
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
        "other_name": has_name(pair.later, pair.added) and has_name(pair.earlier, pair.dropped),
    }


def _endings(pair: Pair, ended: set[str]) -> Evidence:
    later = pair.later
    return {
        "ends_stated": bool(ended.intersection(pair.earlier.content) - TOPICS.keys()),
        "ends_name": has_name(pair.earlier, ended),
        # A name that has ended needs no word for what it was.
        "swapped_subject": bool(pair.added and pair.asked - later.terms)
        and not has_name(pair.earlier, ended),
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
    old_name, new_name = has_name(earlier, pair.dropped), has_name(later, pair.added)
    changed = [at for at, word in enumerate(later.words) if word in cues.REPLACING]
    return {
        "names_changed": old_name and new_name,
        "name_lost": old_name and not new_name and not later.text.islower(),
        "other_preposition": follows_preposition(earlier, pair.dropped)
        != follows_preposition(later, pair.added)
        and not pair.says(cues.REPLACING),
        "one_word_differs": len(pair.added) <= 2
        and earlier.opening == later.opening
        and pair.asked <= later.terms,
        "taste": bool(TASTES & later.terms),
        "defines": all(c.has(_COPULAS) and c.has(DEFINITE) for c in (earlier, later)),
        "same_frame": frame(earlier, pair.dropped) == frame(later, pair.added),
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
        "other_role": not has_same_role(pair),
        "one_at_a_time": bool(ONE_AT_A_TIME & earlier.predicates & later.predicates),
        "singled_out": earlier.has(SINGLING) and later.has(SINGLING),
        "names_both": new_name and has_name(earlier, pair.shared - pair.question.terms),
        "bare_switch": any(later.words[at + 1 : at + 2] in (["to"], ["over"]) for at in changed)
        and not (
            later.lead or later.predicates - pair.question.predicates - {"lives_in", "based_in"}
        ),
        "old_is_typed": earlier.has_amount_or_time and not (old_name or earlier.predicates),
    }


def _introduces(clause: Clause, terms: set[str]) -> bool:
    """As in "I have a meeting", which need not be the earlier one."""
    return any(
        word in ("a", "an") and terms.intersection(clause.stems[at + 1 : at + 3])
        for at, word in enumerate(clause.words)
    )


def _is_another(pair: Pair, term: str) -> bool:
    """Not so for "moved to the fraud team" after "the payments team", asked "Which team?"."""
    is_value = term in pair.shared and pair.earlier.qualifiers(term) & pair.dropped
    return bool(pair.later.qualifiers(term) & pair.added) and not (is_value and pair.says_change)


def _is_in_passing(pair: Pair) -> bool:
    """As the budget is in "We've used 300 of the budget", after "The budget is 900"."""
    later = pair.later
    if not pair.earlier.subject or later.subject or pair.says(cues.REPLACING):
        return False
    at = next((at for at, term in enumerate(later.stems) if term in pair.asked), 0)
    return not _OBLIQUE.isdisjoint(later.words[max(at - 2, 0) : at])


def _is_dated(clause: Clause) -> bool:
    return clause.has(_PAST_DAYS) or any(word.endswith("day") for word in clause.words)
