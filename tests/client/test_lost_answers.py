"""A write whose answer is lost takes effect once: it is safe to repeat, or is not repeated."""

from datetime import UTC, datetime

import pytest

from reverie import Client, Unavailable

# Finer than the server keeps a time, so that a repeat differs from what the first try stored.
PAST = datetime(2025, 3, 1, 9, 30, 0, 123456, tzinfo=UTC)
FUTURE = PAST.replace(year=2999)


@pytest.fixture
def client(relay):
    with Client(relay.url) as connected:
        yield connected


@pytest.fixture
def repeated(relay):
    def call(method, *args, **kwargs):
        before = relay.requests
        relay.lose_answers()
        result = method(*args, **kwargs)
        assert relay.requests - before == 2
        return result

    return call


@pytest.fixture
def sent_once(relay):
    def call(method, *args, **kwargs):
        before = relay.requests
        relay.lose_answers()
        with pytest.raises(Unavailable):
            method(*args, **kwargs)
        assert relay.requests - before == 1

    return call


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize(
    "times",
    [{}, {"valid_from": PAST}, {"valid_to": FUTURE}, {"valid_from": PAST, "valid_to": FUTURE}],
    ids=lambda times: "+".join(times),
)
def test_entities_and_relations(client, repeated, scope, exclusive, times):
    ana = repeated(client.upsert_entity, "Ana", scope=scope, aliases=["Annie"])
    acme = client.upsert_entity("Acme", scope=scope)
    job = repeated(
        client.relate, ana.id, "advises", acme.id, scope=scope, exclusive=exclusive, **times
    )
    assert (ana.revision, ana.aliases, job.revision) == (1, ["Annie"], 1)
    ended = repeated(client.end_relation, job.id)
    assert ended.revision == 2
    assert client.relations(scope=scope, any_validity=True).nodes == [ended]


def test_reminders(client, repeated, sent_once, scope):
    assert repeated(client.remind, "keyed", scope=scope, at=FUTURE, key="k").revision == 1
    sent_once(client.remind, "no key", scope=scope, on_event="landed")
    sent_once(client.fire_event, "landed", scope=scope)
    stored = client.reminders(scope=scope).nodes
    assert [(each.text, each.state) for each in stored] == [
        ("no key", "FIRED"),
        ("keyed", "WAITING"),
    ]


def test_procedures(client, repeated, sent_once, api, scope):
    keyed = repeated(client.remember_procedure, "Pay", ["Tap"], scope=scope, key="pay")
    assert keyed.revision == 1
    sent_once(client.record_outcome, keyed.id, success=True)
    sent_once(client.remember_procedure, "Board", ["Queue"], scope=scope)
    latest, counted = client.memories(scope=scope).nodes
    assert counted.procedure.successes == 1
    assert api.node(latest.id, "reinforcements") == {"reinforcements": 0}


def test_use_and_feedback(client, repeated, sent_once, api, scope):
    fact = client.remember("The rent is 900.", scope=scope, wait=False)
    sent_once(client.mark_used, [fact.id], scope=scope)
    for feedback in ("WRONG", "CONFIRM", "IRRELEVANT"):
        sent_once(client.give_feedback, fact.id, feedback)
    assert api.node(fact.id, "uses confidence") == {"uses": 1, "confidence": 0.75}
    before = client.get(fact.id).revision
    corrected = repeated(client.give_feedback, fact.id, "CORRECT", text="The rent is 950.")
    assert corrected.revision == before + 1


def test_compaction(client, repeated, scope):
    turns = [{"text": f"We saw {n} boats in the harbour.", "session": "s"} for n in range(12)]
    client.remember_many(turns, scope=scope, wait=False)
    window = repeated(client.compact_session, "s", scope=scope, max_tokens=100)
    assert client.memories(scope=scope, filter={"kinds": ["SUMMARY"]}).nodes == [window.summary]


def test_consolidation(client, repeated, sent_once, api, scope):
    _, later = client.remember_many(["Ana likes tea.", "Ana does not like tea."], scope=scope)
    assert repeated(client.consolidate, scope=scope, dry_run=True).conflicts == 1
    sent_once(client.consolidate, scope=scope)
    assert len(api.texts(scope, inConflict=True)) == 2
    repeated(client.resolve_conflict, later.id)
    assert api.texts(scope) == [later.text]
