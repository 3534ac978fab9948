"""The closed list of predicates that extraction gives, by topic."""

_RELATIVES = """
    married_to has_partner has_daughter has_son has_child has_mother has_father has_sister
    has_brother has_grandmother has_grandfather has_aunt has_uncle has_cousin has_niece has_nephew
    has_relative
"""

PREDICATES = {
    topic: tuple(predicates.split())
    for topic, predicates in {
        "instructions": "instructs",
        "health": "allergic_to has_condition takes_medication",
        "diet": "follows_diet avoids",
        "home": "lives_in based_in has_home comes_from born_in",
        "work": "works_at works_as reports_to works_on works_with",
        "family": _RELATIVES,
        "pets": "has_pet",
        "traits": "has_trait",
        "study": "studies_at studies graduated_from speaks",
        "tastes": "likes dislikes",
        "habits": "has_habit member_of",
        "belongings": "owns uses",
        "friends": "has_friend has_roommate has_neighbor",
        "plans": "plans",
    }.items()
}
"""In the order of how much harm it does an assistant not to know them."""

TOPICS = {predicate: topic for topic, predicates in PREDICATES.items() for predicate in predicates}

EXCLUSIVE = frozenset(["lives_in"])
"""A subject has one such object at a time."""
