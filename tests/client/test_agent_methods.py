"""The methods for an agent's loop, on the blocking client and on the async one."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

import reverie

MARCH = datetime(2025, 3, 1, tzinfo=UTC)


def test_the_profile_relations_and_episodes_of_a_chat(client, scope):
    said = {"session": "monday", "speaker": "Ana", "role": "user"}
    client.remember_many(
        [{"text": "I live in Munich.", **said}, {"text": "I moved to Berlin.", **said}], scope=scope
    )
    block = client.edit_block("persona", "Be brief.", scope=scope)

    profile = client.profile(scope=scope)
    [home] = profile.relations
    assert (profile.subject.name, profile.blocks) == ("Ana", [block])
    assert (home.subject.name, home.predicate, home.object.name) == ("Ana", "lives_in", "Berlin")
    assert "moved to Berlin" in home.quote
    assert client.profile(scope=scope, subject="Nobody").relations == []

    assert client.relations(scope=scope, predicate="lives_in").nodes == [home]
    ever = client.relations(scope=scope, predicate="lives_in", any_validity=True).nodes
    assert {each.object.name for each in ever} == {"Berlin", "Munich"}
    [in_graph] = [each for each in client.graph(scope=scope).relations if each == home]
    for same in (client.get(home.id), in_graph):
        assert (same.subject, same.object, same.quote) == (home.subject, home.object, home.quote)

    [episode] = client.episodes(scope=scope, session="monday").nodes
    assert (episode.message_count, profile.episodes) == (2, [episode])
    assert client.episodes(scope=scope, session="friday").nodes == []


def test_stating_and_ending_a_relation(client, scope):
    ana = client.upsert_entity("Ana", scope=scope, type="person", metadata={"staff_id": 7})
    acme = client.upsert_entity("Acme", scope=scope, aliases=["Acme Ltd"])
    assert (ana.type, ana.metadata, acme.aliases) == ("person", {"staff_id": 7}, ["Acme Ltd"])
    source = client.remember("a signed contract", scope=scope, wait=False)
    job = client.relate(
        ana.id,
        "advises",
        acme.id,
        scope=scope,
        exclusive=True,
        valid_from=MARCH,
        source_ids=[source.id],
    )
    assert (job.subject, job.object, job.exclusive, job.weight) == (ana, acme, True, 1)

    end = MARCH + timedelta(days=30)
    assert client.end_relation(job.id, at=end).valid_to == end
    assert client.relations(scope=scope).nodes == []
    assert client.relations(scope=scope, valid_at=MARCH).nodes[0].id == job.id
    with pytest.raises(reverie.NotFound, match="objectId"):
        client.relate(ana.id, "advises", source.id, scope=scope)


def test_finding_entities_and_relations(client, scope):
    ana, ben = (client.upsert_entity(name, scope=scope) for name in ("Ana Berg", "Ben Ek"))
    assert client.entities(scope=scope, search="berg").nodes == [ana]
    assert client.entities(scope=scope, name="berg").nodes == []
    trusts = client.relate(ana.id, "trusts", ben.id, scope=scope)
    owes = client.relate(ben.id, "owes", ana.id, scope=scope)
    for wanted, expected in (
        ({"subject_id": ana.id}, [trusts]),
        ({"object_id": ana.id}, [owes]),
        ({"predicates": ["trusts", "fears"]}, [trusts]),
        ({"predicates": []}, []),
        ({"exclude_predicates": ["trusts"]}, [owes]),
    ):
        assert client.relations(scope=scope, **wanted).nodes == expected


def test_reminders(client, scope):
    due = datetime(2999, 1, 1, tzinfo=UTC)
    waiting = client.remind("Renew.", scope=scope, at=due, key="renew")
    offer = client.remind("Offer an upgrade.", scope=scope, on_event="check-in")
    assert (waiting.at, waiting.key, offer.key) == (due, "renew", None)

    [fired] = client.fire_event("check-in", scope=scope)
    assert (fired.id, fired.state) == (offer.id, "FIRED")
    assert client.reminders(scope=scope, state="WAITING").nodes == [waiting]
    first = client.reminders(scope=scope, first=1)
    assert first.nodes + client.reminders(scope=scope, after=first.next_cursor).nodes == [
        fired,
        waiting,
    ]
    with pytest.raises(reverie.BadInput, match="exactly one"):
        client.remind("When?", scope=scope)


def test_procedures_and_feedback(client, api, scope):
    stored = client.remember_procedure(
        "Book a flight", ["Pick a seat", "Pay"], scope=scope, triggers=["A trip"], tags=["travel"]
    )
    untried = reverie.Procedure(
        steps=["Pick a seat", "Pay"], triggers=["A trip"], successes=0, failures=0
    )
    assert (stored.procedure, stored.tags) == (untried, ["travel"])
    client.record_outcome(stored.id, success=False)
    [found] = client.procedures("book a flight", scope=scope)
    assert found.procedure == replace(untried, failures=1)
    assert client.recall("flight", scope=scope)[0].memory.procedure == found.procedure

    fact = client.remember("The rent is 900.", scope=scope, wait=False)
    assert fact.procedure is None
    assert client.give_feedback(fact.id, "WRONG").confidence == 0.5
    assert client.give_feedback(fact.id, "CORRECT", text="It is 950.").text == "It is 950."
    assert client.mark_used([], scope=scope) == []
    assert [each.id for each in client.mark_used(fact.id, scope=scope, session="s")] == [fact.id]
    assert [each.id for each in client.context(scope=scope, session="s").memories].count(fact.id)
    assert api.node(fact.id, "uses") == {"uses": 1}


def test_a_session_is_compacted_to_fit(client, scope):
    turns = [{"text": f"We saw {n} boats in the harbour.", "session": "s"} for n in range(12)]
    stored = client.remember_many(turns, scope=scope, wait=False)
    window = client.session_window("s", scope=scope, max_tokens=100)
    assert (window.needs_compaction, window.summary) == (True, None)
    assert window.turns == stored[window.turns_omitted :]

    window = client.compact_session("s", scope=scope, max_tokens=100)
    assert (window.needs_compaction, window.summary.kind) == (False, "SUMMARY")
    assert window.tokens <= 100
    assert window.text.endswith(stored[-1].text)


def test_consolidation_and_its_conflicts(client, scope):
    earlier, later = client.remember_many(
        ["Ana likes coffee.", "Ana does not like coffee."], scope=scope
    )
    foreseen = client.consolidate(scope=scope, dry_run=True)
    report = client.consolidate(scope=scope)
    assert (report, report.reviewed, report.conflicts) == (foreseen, 2, 1)
    assert report.findings == [
        reverie.Finding(kind="CONFLICT", text=later.text, other_text=earlier.text)
    ]

    assert client.resolve_conflict(later.id, keep_others=True).id == later.id
    assert len(client.memories(scope=scope, filter={"in_conflict": False}).nodes) == 2
