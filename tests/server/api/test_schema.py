import pytest
from graphql import build_client_schema, get_introspection_query


@pytest.fixture
def served(api):
    return build_client_schema(api.post(get_introspection_query())["data"])


def test_every_type_and_field_is_described(served):
    types = [each for name, each in served.type_map.items() if not name.startswith("__")]
    assert [each.name for each in types if not each.description] == []
    assert [
        f"{each.name}.{name}"
        for each in types
        for name, field in getattr(each, "fields", {}).items()
        if not field.description
    ] == []
