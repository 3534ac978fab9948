"""Scores the cases that say what a profile must have."""

from typing import Any

from benchmarks.knowledge.report import Tally
from benchmarks.knowledge.servers import has_field
from tests.support.client import Api

_PROFILE = """
query($scope: [String!]!) {
  profile(scope: $scope) {
    subject { name }
    relations { predicate subject { name } object { name } quote }
  }
}"""


class ProfileChecks:
    """Reads a case's profile. A server with no `Profile.relations` counts as having none."""

    def __init__(self, api: Api, tally: Tally) -> None:
        self._api, self._tally = api, tally
        self._has_relations = has_field(api, "Profile", "relations")

    def __call__(self, case: dict[str, Any], scope: list[str]) -> list[str]:
        """The facts that are missing, and the relations that should not be there."""
        user, relations = None, []
        if self._has_relations:
            profile = self._api(_PROFILE, scope=scope)
            user, relations = profile["subject"], profile["relations"]

        faults = []
        required = [fact for fact in case["facts"] if not fact.get("optional")]
        for fact in required:
            found = any(_states(relation, fact, user) for relation in relations)
            self._tally.count("Profile, facts found", found)
            if not found:
                faults.append(f"missing: {fact['predicates']} {fact['objects']}")
        for relation in relations:
            wrong = not any(_states(relation, fact, user) for fact in case["facts"])
            self._tally.count("Profile, wrong relations", wrong)
            if wrong:
                faults.append(f"wrong: {relation}")
        if not required:
            self._tally.count("Profile, texts that rightly give nothing", not faults)
        return faults


def _states(relation: dict[str, Any], fact: dict[str, Any], user: dict[str, str] | None) -> bool:
    name = relation["object"]["name"].casefold()
    return (
        relation["predicate"] in fact["predicates"]
        and any(part in name for part in fact["objects"])
        and (relation["subject"] == user) == fact.get("ofUser", True)
    )
