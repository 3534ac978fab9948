"""Finds the clauses of a parsed sentence: subject, verb, tense and negation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import regex

from engine.language.extraction.statements.clause import Clause, is_adverb
from engine.language.extraction.statements.inflection import base_form
from engine.language.extraction.statements.lexicon import FOODS, PASTIMES
from engine.language.extraction.statements.phrases import FINITE_TAGS
from engine.language.extraction.statements.reduced import reduced_clauses
from engine.language.extraction.statements.sentence import ParsedSentence
from engine.language.extraction.statements.verb_groups import clause_at
from engine.language.extraction.vocabulary import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_BOUNDARIES = word_set(
    "; : ( ) - -- — – . ! ? ... but because since so although though while which who when if unless"
)
_ASKING_BACK = regex.compile(
    r"(?: ,| and)? (?:(?:do|are|have|(?:what|how) (?:about|do|are)|what \w+ (?:\w+ )?do) (?:you|u)"
    r"|(?:you|yourself|yours|u) \?|hbu|wbu|(?:how|what) (?:bout|about) (?:you|u|yours|yourself)"
    r"|(?:what )?(?:is|'s|are) your) "
)
_ASKING_WORDS = word_set(", and do are have what how you yourself yours u hbu wbu is 's")
_PRONOUNS = ("i", "we", "he", "she")
_SUBJECTS = ("nsubj", "nsubjpass", "csubj")
_CAUSATIVES = ("help", "let", "make")
_PAST_OR_THIRD = ("VBZ", "VBD")
_ALSO_NOUNS = ("lives", "works")
_ATTITUDES = ("love", "like", "hate", "enjoy")
_JOINERS = word_set(", and but then or so that as plus where how especially sometimes maybe since")


def clauses(sentence: ParsedSentence) -> Iterator[Clause]:
    found = _verbs(sentence)
    for first in sorted(found):
        subject = found[first]
        shares_subject = any(
            subject.i < other < first for other in found if found[other] == subject
        )
        start = first if shares_subject else _left_edge(subject)
        clause = clause_at(sentence, subject, first, start)
        if clause and not _has_own_subject(clause):
            later = [
                other if each == subject or _runs_on(clause, each) else _left_edge(each)
                for other, each in found.items()
                if other > clause.position
            ]
            whole = _with_end(clause, [edge for edge in later if edge > clause.position])
            yield whole
            yield from (_with_end(each, [each.end]) for each in reduced_clauses(whole))


def _has_own_subject(clause: Clause) -> bool:
    """True where "I" was wrongly supplied: "Moving to Oslo is hard", "Sold cars are taxed"."""
    sentence = clause.sentence
    if clause.start or not sentence.candidate.supplied or sentence.word(0) == "my":
        return False
    for position in range(clause.position + 1, len(sentence.words)):
        word, tag = sentence.word(position), sentence.tag(position)
        is_next = tag in ("DT", "PRP$") and sentence.tag(position - 1)[:2] == "NN"
        is_next |= tag == "PRP" or tag[:1] == "W" or word in _BOUNDARIES or word in _JOINERS
        if is_next and (word, sentence.word(position + 1)) != ("how", "to"):
            break
        is_past = tag == "VBD" and sentence.word(clause.position).endswith("ing")
        if is_past or tag in ("VBZ", "MD") or word in ("are", "was", "were"):
            return True
    return False


def _runs_on(clause: Clause, subject: "Token") -> bool:
    """True of "cats" in "I love cats have two", which the parser takes for the next subject."""
    is_next = subject.tag_[:2] == "NN" and subject.left_edge.i == clause.complement
    return (
        is_next
        and clause.verb in ("love", "hate", "enjoy")
        and subject.left_edge.tag_[:2] in ("NN", "JJ")
    )


def _left_edge(subject: "Token") -> int:
    return subject.i if subject.tag_ == "PRP" else subject.left_edge.i


def _verbs(sentence: ParsedSentence) -> dict[int, "Token"]:
    """Where each group of verbs starts, with its subject."""
    subjects: dict[int, Token] = {}
    for token in sentence.tokens:
        if (found := _as_subject(sentence, token)) and not _is_run_on(sentence, *found):
            # "I" in "Ana and I" leaves the verb to the first of them.
            is_joined = token.dep_ == "conj" and found[0] in subjects
            subjects[found[0]] = subjects[found[0]] if is_joined else found[1]
    joiners = [at for at, word in enumerate(sentence.words) if word in ("and", "but", ",")]
    for token in sentence.tokens[joiners[0] :] if joiners else ():
        first = _joined_verb(sentence, token)
        if first is None or first in subjects:
            continue
        if not (earlier := [position for position in subjects if position < token.i]):
            continue
        # A verb that is joined to a main clause skips the clauses in between.
        previous = max([each for each in earlier if subjects[each].head == token.head] or earlier)
        # In "I want to sing and dance", the second verb is no more asserted than the first.
        is_finite = any(sentence.tag(p) in _PAST_OR_THIRD for p in range(first, token.i + 1))
        is_finite &= token.lower_ != "read"
        has_own_auxiliary = any(sentence.tokens[p].dep_ == "aux" for p in range(first, token.i))
        is_governed = any(
            sentence.tag(p) in ("TO", "MD") or sentence.tokens[p].dep_ == "neg"
            for p in range(previous, first)
        )
        is_governed |= sentence.word(first - 1) == "," and sentence.tag(
            subjects[previous].i - 1
        ) in ("WRB", "IN")
        if is_finite or has_own_auxiliary or not is_governed or token.lower_ in _ATTITUDES:
            subjects[first] = subjects[previous]
    return subjects


def _is_run_on(sentence: ParsedSentence, verb: int, subject: "Token") -> bool:
    """True of "horses" in "I ride horses do you", which is no subject."""
    return subject.tag_[:2] == "NN" and (sentence.word(verb) == "its" or _asks_back(sentence, verb))


def _as_subject(sentence: ParsedSentence, token: "Token") -> tuple[int, "Token"] | None:
    """If the token is a subject: where its verbs start, and the subject that they agree with."""
    word, following = token.lower_, token.i + 1
    may_be_subject = token.dep_ in _SUBJECTS or word in (*_PRONOUNS, "me", "who")
    if not (may_be_subject or token.i in sentence.names or sentence.word(following) == "'s"):
        return None
    # "Help me quit my job" does not say that anyone has.
    if word not in _PRONOUNS and base_form(sentence.word(token.left_edge.i - 1)) in _CAUSATIVES:
        return None
    if word == "me" and token.i > 0 and sentence.word(token.i - 1) not in (",", "so"):
        return None
    if word in _PRONOUNS or word == "me":
        is_joined = sentence.word(following) == "and"
        return (max(token.right_edge.i + 1, following + 2) if is_joined else following), token
    if word == "who" and token.i > 0:
        return following, token
    # In "I get my nails done", the nails are an object.
    has_auxiliary = any(child.dep_.startswith("aux") for child in token.head.lefts)
    if token.head.dep_ == "ccomp" and token.head.tag_ in ("VBN", "VBG") and not has_auxiliary:
        return None
    if token.dep_ in _SUBJECTS and token.head.i > token.i:
        first = min(token.right_edge.i + 1, token.head.i)
        first += sentence.word(first) == ","
        # The parser ends "my all time favourite" at "time".
        first += first < token.head.i and sentence.word(first).startswith("fav")
        joined = [each for each in token.conjuncts if token.i < each.i < first]
        # In "I love Oslo and Ana loves Rome", the first of the two ends the clause before.
        is_run_on = token.head.tag_ == "VBZ" or sentence.tag(token.left_edge.i - 1)[:2] == "VB"
        return first, (joined[-1] if joined and token.i > 0 and is_run_on else token)
    if sentence.word(following) == "'s" and sentence.tag(following) == "VBZ":
        return following, token
    # The parser often takes a rare name for an adverb, and "lives" after it for a noun.
    name = sentence.names.get(token.i)
    is_verb = sentence.tag(following) in _PAST_OR_THIRD or sentence.word(following) in _ALSO_NOUNS
    return (following, token) if name and name[:2] == (0, following) and is_verb else None


def _joined_verb(sentence: ParsedSentence, token: "Token") -> int | None:
    """The start of "now works" in "lives in Oslo and now works at Acme"."""
    first = token.i
    while is_adverb(sentence, first - 1) or (first and sentence.tokens[first - 1].dep_ == "aux"):
        first -= 1
    joiner = sentence.word(first - 1)
    if joiner not in ("and", "but", ",") or sentence.word(first) == "to":
        return None
    if token.dep_ in ("aux", "auxpass") or any(c.dep_.startswith("nsubj") for c in token.lefts):
        return None
    # The parser takes the last of "peanuts and shellfish" for a verb.
    if (
        token.lower_ in FOODS
        and first == token.i
        and sentence.word(first + 1) in ("", ".", ",", "!")
    ):
        return None
    is_verb = (
        any(sentence.tag(position) in FINITE_TAGS for position in range(first, token.i + 1))
        or token.lower_ in _ALSO_NOUNS
        or (token.lower_ in _ATTITUDES and sentence.word(token.i + 1) == "to")
        or (token.tag_ in ("VB", "VBN") and token.dep_ == "conj" and joiner != ",")
    )
    return first if is_verb else None


def _asks_back(sentence: ParsedSentence, position: int) -> bool:
    """True at the "do" of "I like anime do you?"."""
    is_likely = sentence.word(position) in _ASKING_WORDS
    return is_likely and _ASKING_BACK.match(sentence.line(position, position + 7)) is not None


def _opens_question(sentence: ParsedSentence, position: int, *, is_denied: bool) -> bool:
    """True where a question with no verb follows a statement: "I'm vegan, any tips?"."""
    if not sentence.words[-1].startswith("?"):
        return False
    if sentence.word(position) != ",":
        return not is_denied
    # A shorter one asks about the statement itself: "I quit my job, good idea?".
    asked = sentence.words[position + 1 : -1]
    is_own = len(asked) > 2 or sentence.tag(position + len(asked)) == "NNS"
    return is_own and {",", "and", "or"}.isdisjoint(asked)


def _with_end(clause: Clause, later_starts: list[int]) -> Clause:
    sentence = clause.sentence
    end = min(later_starts, default=len(sentence.tokens))
    for position in range(clause.position + 1, end):
        word = sentence.word(position)
        if position in sentence.names or sentence.is_hyphen(position):
            continue
        if word == "since" and sentence.tag(position + 1) != "PRP":
            continue
        if word == "while" and sentence.word(position - 1) == "a":
            continue
        if word == "so" and sentence.tag(position + 1) in ("JJ", "RB"):
            continue
        opens_clause = sentence.tag(position + 1) in ("WP", "WRB", "MD", "VB", "VBP", "VBZ", "UH")
        # "To cook, bake and sew."
        opens_clause &= not (
            sentence.word(position + 1) in PASTIMES
            and " to " in sentence.line(clause.position, position)
        )
        is_break = (
            word in _BOUNDARIES
            or (word == "its" and sentence.tag(position - 1)[:2] == "NN")
            or word[0] in "?!."
            or (word.isspace() and len(word) > 2)
        )
        is_break |= word in (",", "any", "anything") and _opens_question(
            sentence, position, is_denied=clause.negated
        )
        if is_break or (word == "," and opens_clause) or _asks_back(sentence, position):
            end = position
            break
    while end > clause.position + 1 and sentence.word(end - 1) in _JOINERS:
        end -= 1
    rest = sentence.line(clause.position, end)
    ceased = clause.ceased or (clause.negated and regex.search(r" any ?(?:more|longer) ", rest))
    return replace(clause, end=end, ceased=bool(ceased))
