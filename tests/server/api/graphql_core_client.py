"""Run under another graphql-core: builds the schema from a server and from the SDL file."""

import inspect
import json
import sys
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import graphql

url, sdl = sys.argv[1:]


def introspected(**options):
    body = json.dumps({"query": graphql.get_introspection_query(**options)}).encode()
    request = Request(url, body, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request) as response:
        result = json.load(response)
    assert "errors" not in result, result["errors"]
    return graphql.build_client_schema(result["data"])


def types_of(schema):
    graphql.assert_valid_schema(schema)
    return {name: graphql.print_type(kind) for name, kind in schema.type_map.items()}


parameters = inspect.signature(graphql.get_introspection_query).parameters
every_option = {name: True for name, each in parameters.items() if isinstance(each.default, bool)}
from_file = types_of(graphql.build_schema(Path(sdl).read_text("utf-8")))
assert types_of(introspected()).keys() == from_file.keys()
assert types_of(introspected(**every_option)) == from_file
print(graphql.version)
