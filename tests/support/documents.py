"""GraphQL documents that are within the limits on size, but are hard to validate or to run."""

from graphql import get_introspection_query

PAGE = '{{ memories(scope: "{scope}", first: 100) {{ nodes {{ {fields} }} }} }}'


def numbered(template, count):
    return " ".join(template.replace("#", str(n)) for n in range(count))


def page(scope, fields):
    return PAGE.format(scope=scope, fields=fields)


def overlapping_fragments(scope, count):
    """As Relay and Apollo compose them: each component asks for the fields that it shows."""
    fragment = "fragment F# on Memory { __typename id text entities(first: 2) { id name } }"
    return page(scope, numbered("...F#", count)) + numbered(fragment, count)


def inline_memories(scope, count):
    memories = numbered('{text: "Note # of many", speaker: "Ann", tags: ["a", "b"]}', count)
    return (
        f'mutation {{ remember(scope: "{scope}", wait: false, memories: [{memories}])'
        " { memories { id } } }"
    )


def introspections(count):
    query = get_introspection_query(specified_by_url=True, input_value_deprecation=True)
    body, fragments = query.split("fragment", 1)
    selection = body[body.index("__schema") : body.rindex("}")]
    return f"{{ {numbered(f'a#: {selection}', count)} }} fragment{fragments}"


def distinct_repeats(count):
    """One field many times, spelled in as many ways so that none can be dropped."""
    spaces = (f"{n:012b}".replace("0", " ").replace("1", ",") for n in range(count))
    return " ".join(f"status {{{each}version }}" for each in spaces)


def reused_variable(uses):
    """A document and its variables, which come to `uses` times 500 conditions."""
    document = (
        "query($q: ContextQueryInput!) {"
        f' contextQueries(scope: "a", queries: [{"$q " * uses}]) {{ alias }} }}'
    )
    return document, {"q": {"alias": "a", "filter": [{"field": "f", "value": 1}] * 500}}
