import json
import re

import pytest


@pytest.fixture
def stored(api, scope):
    said = {"speaker": "Ana", "occurredAt": "2024-05-08T13:56:00Z"}
    return api.remember(
        scope,
        {"key": "m1", "text": "I adopted a puppy\nlast week.", **said},
        {"text": "The invoice \x1b[31mis [red]overdue[/red]\u202e."},
    )


def test_hits_are_readable(reverie, stored):
    heading, excerpt = reverie(
        "recall", "Who", "has", "a", "dog?", "--first", 1
    ).stdout.splitlines()
    assert re.fullmatch(r"1\. m1  2024-05-08  Ana  score -?\d+\.\d\d", heading)
    assert excerpt == "   I adopted a puppy last week."


def test_stored_text_stays_text(reverie, stored):
    heading, excerpt = reverie("recall", "invoice", "--first", 1).stdout.splitlines()
    assert stored[1]["id"] in heading
    assert excerpt == "   The invoice \\x1b[31mis [red]overdue[/red]\\u202e."
    hits = json.loads(reverie("recall", "invoice", "--json").stdout)
    assert hits[0]["memory"]["text"] == stored[1]["text"]


def test_mode_and_reach(reverie, stored, scope):
    assert reverie("recall", "dog", "--mode", "KEYWORD", "--json").stdout == "[]\n"
    below = [*scope, "below"]
    assert f'in scope ["{scope[0]}"]' in reverie("recall", "puppy", scope=below).stdout
    nothing = reverie("recall", "puppy", "--reach", "exact", scope=below)
    assert (nothing.exit_code, nothing.stdout) == (0, "")
    assert nothing.stderr.startswith("Nothing found")


def test_a_refusal_is_one_line(reverie, error_of):
    assert "first: at most 100" in error_of(reverie("recall", "tea", "--first", 101))


def test_a_superseded_hit_names_what_replaced_it(reverie, api, scope):
    later = {"text": "The rent is 950 now.", "key": "m2", "occurredAt": "2024-06-01T10:00:00Z"}
    api.remember(scope, {"text": "The rent is 900.", "occurredAt": "2024-05-01T10:00:00Z"}, later)
    lines = reverie("recall", "What is the rent?").stdout.splitlines()
    assert lines[3:] == ["   The rent is 900.", "   Superseded by m2 of 2024-06-01"]
