"""Operations generated from the schema never fail inside, and never leave the key's scope."""

import json
from collections import Counter

import pytest
from graphql import (
    ListValueNode,
    StringValueNode,
    Visitor,
    parse,
    parse_value,
    print_ast,
    visit,
)
from graphql.language import IntValueNode
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis_graphql import from_schema

from tests.support.server import PROJECT

OWN, OUTSIDE = ["acme", "alice"], [["acme", "bob"], ["acme"], []]
SDL = (PROJECT / "schema" / "schema.graphql").read_text()
JSON_VALUES = [
    "{}",
    '{a: {b: [1, null, "x"]}}',
    "1e400",
    "99999999999999999999",
    '"$gt"',
    "[[]]",
    "true",
]
TIMES = st.datetimes().map(lambda moment: moment.isoformat()) | st.sampled_from(
    ["0001-01-01", "9999-12-31T23:59:59.999Z"]
)
SCALARS = {
    "DateTime": TIMES.map(lambda text: StringValueNode(value=text)),
    "JSON": st.sampled_from(JSON_VALUES).map(parse_value),
    "Cursor": st.text().map(lambda text: StringValueNode(value=text)),
}


class ValidArguments(Visitor):
    """Random scopes, ids and page sizes would all be refused at the door, so most are replaced."""

    def __init__(self, random, ids):
        super().__init__()
        self.random, self.ids = random, ids

    def leave_argument(self, node, *_):
        name, choose = node.name.value, self.random.choice
        if self.random.random() < 0.05:
            return None
        if name == "scope":
            value = parse_value(json.dumps(choose([OWN] * 9 + OUTSIDE)))
        elif name in ("first", "last", "depth", "maxLength", "ttlSeconds"):
            value = IntValueNode(value=str(self.random.randint(0, 4)))
        elif name in ("id", "around") or name.endswith("Id"):
            value = StringValueNode(value=choose(self.ids))
        elif name == "ids" or name.endswith("Ids"):
            value = ListValueNode(values=(StringValueNode(value=choose(self.ids)),))
        elif name in ("after", "before", "revokeKeys"):  # The last would end the test's own key.
            return self.REMOVE
        else:
            return None
        return type(node)(name=node.name, value=value)

    leave_object_field = leave_argument


@pytest.mark.hypothesis
def test_generated_operations(locked, populate):
    outside = [populate(scope, "Outsider") for scope in OUTSIDE]
    outside_ids = [each for records in outside for each in vars(records).values()]
    api = locked.client(locked.api.create_key(OWN, "ADMIN")[1])
    start = locked.api.page([])["changesCursor"]
    outcomes, own_ids = Counter(), []

    @settings(max_examples=400, suppress_health_check=list(HealthCheck))
    @given(from_schema(SDL, custom_scalars=SCALARS), st.randoms(use_true_random=True))
    def check(generated, random):
        if not own_ids or api.node(own_ids[0]) is None:
            own_ids[:] = vars(populate(OWN, "Own")).values()
        document = print_ast(
            visit(parse(generated), ValidArguments(random, own_ids * 6 + outside_ids))
        )
        result = api.post(document)
        codes = {error["extensions"]["code"] for error in result.get("errors", ())}
        shown = json.dumps(result["data"])
        outcomes.update(codes or ["OK"])

        assert not codes & {"INTERNAL", "UNAVAILABLE"}, document
        assert "outsider" not in json.dumps(result).lower(), document
        assert not [each for each in outside_ids if each in shown], document

    check()
    assert outcomes["OK"] > 60, outcomes
    for scope in OUTSIDE:
        assert locked.api.replay(scope, start) == []
