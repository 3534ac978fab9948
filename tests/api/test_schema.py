from pathlib import Path

import pytest
from graphql import (
    build_client_schema,
    build_schema,
    find_breaking_changes,
    get_introspection_query,
)


@pytest.fixture
def served(api):
    return build_client_schema(api.post(get_introspection_query())["data"])


def test_the_served_schema_covers_the_core(served):
    core = build_schema((Path(__file__).parent / "core.graphql").read_text())
    assert find_breaking_changes(core, served) == []


def test_every_type_and_field_is_described(served):
    types = [each for name, each in served.type_map.items() if not name.startswith("__")]
    assert [each.name for each in types if not each.description] == []
    assert [
        f"{each.name}.{name}"
        for each in types
        for name, field in getattr(each, "fields", {}).items()
        if not field.description
    ] == []
