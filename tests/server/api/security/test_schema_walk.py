"""Every root field, found from the schema, so that a new one cannot forget the caller's rights."""

import json

import pytest
from graphql import (
    GraphQLEnumType,
    GraphQLInputObjectType,
    build_schema,
    get_named_type,
    is_leaf_type,
    is_non_null_type,
)

from tests.support.client import ApiError
from tests.support.server import PROJECT

SCHEMA = build_schema((PROJECT / "schema" / "schema.graphql").read_text())
ROOTS = {
    "query": SCHEMA.query_type,
    "mutation": SCHEMA.mutation_type,
    "subscription": SCHEMA.subscription_type,
}
FIELDS = [(kind, name) for kind, root in ROOTS.items() for name in root.fields]
ABOUT_THE_CALLER = {"viewer", "keys", "status"}
SAMPLES = {"String": "x", "Int": 1, "Float": 0.5, "Boolean": True, "DateTime": "2999-01-01"}
OWN, OTHER = ["acme", "alice"], ["acme", "bob"]


def takes_ids(kind):
    named = get_named_type(kind)
    if isinstance(named, GraphQLInputObjectType):
        return any(takes_ids(field.type) for field in named.fields.values())
    return named.name == "ID"


def values_for(inputs, record_id):
    """A value for each input that is required or that takes an id."""
    values = {}
    for name, each in inputs.items():
        named = get_named_type(each.type)
        required = is_non_null_type(each.type) and each.ast_node.default_value is None
        if isinstance(named, GraphQLInputObjectType) and (required or takes_ids(named)):
            values[name] = values_for(named.fields, record_id)
        elif named.name == "ID":
            values[name] = record_id
        elif required and isinstance(named, GraphQLEnumType):
            values[name] = next(iter(named.values))
        elif required:
            values[name] = SAMPLES[named.name]
    return values


def call(api, kind, name, scope, record_id):
    """The field's value with its scalars, or its error."""
    field = ROOTS[kind].fields[name]
    variables = values_for(field.args, record_id) | (
        {"scope": scope} if "scope" in field.args else {}
    )
    scalars = [
        child
        for child, each in get_named_type(field.type).fields.items()
        if is_leaf_type(get_named_type(each.type)) and "ursor" not in child
    ]
    declared = ", ".join(f"${each}: {field.args[each].type}" for each in variables)
    passed = ", ".join(f"{each}: ${each}" for each in variables)
    selection = f"{name}{passed and f'({passed})'} {{ __typename {' '.join(scalars)} }}"
    document = f"{kind}{declared and f'({declared})'} {{ {selection} }}"
    try:
        return (
            api.subscribe(document, **variables).next()
            if kind == "subscription"
            else api(document, **variables)
        )
    except ApiError as error:
        return {"code": error.code, "message": error.message}


@pytest.fixture(scope="module")
def other(populate):
    populate(OWN, "Own")
    return populate(OTHER, "Bobsecret")


@pytest.fixture(scope="module")
def clients(locked):
    return {
        role: locked.client(locked.api.create_key(OWN, role, True)[1]) for role in ("READ", "ADMIN")
    }


@pytest.mark.parametrize(("kind", "name"), FIELDS)
def test_a_field_keeps_to_the_callers_scope(locked, clients, other, kind, name):
    arguments = ROOTS[kind].fields[name].args
    by_id = any(takes_ids(argument.type) for argument in arguments.values())
    assert "scope" in arguments or by_id or name in ABOUT_THE_CALLER
    start = locked.api.page(OTHER)["changesCursor"]

    if "scope" in arguments:
        assert call(clients["ADMIN"], kind, name, OTHER, other.memory)["code"] == "FORBIDDEN"
    for record_id in vars(other).values() if by_id else ():
        unknown = f"{record_id[:4]}{'0' * 24}"
        foreign, missing = (
            json.dumps(call(clients["ADMIN"], kind, name, OWN, each)).replace(each, "ID")
            for each in (record_id, unknown)
        )
        assert foreign == missing
    if kind == "mutation":
        assert locked.api.replay(OTHER, start) == []


@pytest.mark.parametrize("name", sorted(SCHEMA.mutation_type.fields.keys() - {"createToken"}))
def test_a_read_key_changes_nothing(clients, other, name):
    assert call(clients["READ"], "mutation", name, OWN, other.memory)["code"] == "FORBIDDEN"
