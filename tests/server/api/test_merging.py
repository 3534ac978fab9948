import random
from collections import Counter

from graphql import OverlappingFieldsCanBeMergedRule, build_schema, parse, validate

from server.api.merging import fields_can_merge

FIELDS = "name: String, size(of: Filter, at: Int): Int, next(at: Int): Pet, all: [Pet]"
SCHEMA = build_schema(f"""
    input Filter {{ a: Int, b: [Int] }}
    interface Pet {{ {FIELDS} nick: String }}
    type Cat implements Pet {{ {FIELDS} nick: String! }}
    type Dog implements Pet {{ {FIELDS} nick: String }}
    type Query {{ pet: Pet }}
""")
LEAVES = [
    *("name", "nick", "name: nick", "size", "size(at: 1)", "size(at: $n)", "name: __typename"),
    *("size(of: {a: 1, b: [2]})", "size(of: {b: [2], a: 1})", "size(of: {a: 1, b: [3]})"),
]
PARENTS = ["next", "next", "next(at: 1)", "next: all", "...", *["... on Cat", "... on Dog"] * 2]


def selections(rng, depth, spreads):
    def selection():
        if depth and rng.random() < 0.7:
            return f"{rng.choice(PARENTS)} {selections(rng, depth - 1, spreads)}"
        return rng.choice(LEAVES + spreads)

    return f"{{ {' '.join(selection() for _ in range(rng.randint(1, 2)))} }}"


def test_it_agrees_with_graphql_core():
    rng, outcomes = random.Random(1), Counter()
    for _ in range(250):
        text = (
            f"{{ pet {selections(rng, 3, ['...F'])} pet {{ ...F }} }}"
            f" fragment F on Pet {selections(rng, 2, [])}"
        )
        document = parse(text)
        is_valid = not validate(SCHEMA, document, [OverlappingFieldsCanBeMergedRule])
        assert fields_can_merge(SCHEMA, document, 10_000) == is_valid, text
        outcomes[is_valid] += 1
    assert min(outcomes[True], outcomes[False]) > 50


def test_it_vouches_only_for_what_it_has_checked():
    document = parse("{ pet { next { next { name } } } }")
    assert fields_can_merge(SCHEMA, document, 100)
    assert not fields_can_merge(SCHEMA, document, 3)
