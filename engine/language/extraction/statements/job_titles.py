"""Tells job titles from the other things that people are."""

import regex

from engine.language.extraction.statements import lexicon
from engine.language.extraction.statements.inflection import base_form
from engine.language.extraction.statements.phrases import Phrase
from engine.language.extraction.vocabulary import word_set

_NOT_PROFESSIONAL = word_set(
    """
    amateur aspiring avid bad terrible good great big huge hobby home casual beginner novice slow
    fast keen decent poor former retired future wannabe pet dog cat plant proud confident
    """
)
# "A cautious driver" and "an excellent baker" need not be paid for it.
_ALSO_SKILLS = word_set(
    "baker builder cleaner cook dancer driver gardener painter planner singer writer"
)
_PRAISE = regex.compile(
    r"(?:ous|ful|ble|ing|ed|[el]ent|ic|ive|y)$(?<!delivery|wedding|pastry)|^safe$"
)
_AGENT = regex.compile(r"...(?:er|or|ist|ian|ant|man|woman|hand)$")
# These are at a firm or a school without working there.
_NOT_STAFF = word_set(
    """
    customer member user subscriber shopper buyer visitor passenger flyer flier traveler traveller
    tenant applicant participant investor shareholder holder donor volunteer mentor beginner learner
    newcomer senior junior freshman fresher major minor finalist winner loser sucker disaster master
    prisoner follower supporter believer speaker stickler partner tourist contestant vip
    """
)
_PAID = word_set("professional freelance licensed chartered")


def is_job_title(phrase: Phrase) -> bool:
    modifiers = {*phrase.dropped, *phrase.terms[:-1]}
    is_paid = not _PAID.isdisjoint(modifiers) and phrase.head.endswith(("er", "or", "an", "ist"))
    is_named = (
        is_paid or lexicon.is_occupation(phrase.head) or lexicon.may_be_occupation(phrase.head)
    )
    if phrase.head in ("trainer", "groomer", "walker", "sitter"):
        is_named |= "dog" in modifiers
        modifiers -= {"dog", "pet"}
    if phrase.head in _ALSO_SKILLS and any(map(_PRAISE.search, modifiers)):
        return False
    return (
        is_named
        and _NOT_PROFESSIONAL.isdisjoint(modifiers)
        and (phrase.head != "owner" or not modifiers.isdisjoint(("business", "shop", "store")))
        and phrase.text not in ("assistant", "model", "language model", "lead", "guide", "agent")
        and phrase.determiner in ("", "a", "an", "the")
        and "'s" not in phrase.text
        and phrase.text.lower().endswith(phrase.head)
    )


def may_be_job_title(phrase: Phrase) -> bool:
    """Whether it has the form of one, for where the words around it speak of work."""
    is_formed = _AGENT.search(phrase.head) or regex.search(r"\b[A-Z]{2,4}$", phrase.text)
    is_staff = _NOT_STAFF.isdisjoint(phrase.terms) and _NOT_PROFESSIONAL.isdisjoint(phrase.terms)
    is_pastime = base_form(f"{phrase.head.removesuffix('er')}ing") in lexicon.PASTIMES
    is_known = is_pastime or lexicon.relationship(phrase.head)
    return bool(is_formed) and is_staff and not is_known and phrase.determiner in ("a", "an")


def is_student(phrase: Phrase) -> bool:
    return phrase.head in ("student", "undergrad", "undergraduate", "freshman", "sophomore")
