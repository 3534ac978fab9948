"""Lists in both directions, their counts, and the fields that 0.1.0's results lacked."""

import pickle
from functools import partial

from reverie import Client


def test_every_list_pages_backwards_and_counts(server, scope):
    with Client(server.url) as client:
        turns = [{"text": "Hello.", "session": name} for name in "abc"]
        client.remember_many(turns, scope=scope)
        people = [client.upsert_entity(name, scope=scope) for name in ("Ana", "Ben", "Cy")]
        for name, person in zip("abc", people, strict=True):
            client.relate(people[0].id, name, people[1].id, scope=scope)
            client.remind(person.name, scope=scope, on_event="landed")
            client.remember(name, scope=[*scope, name], wait=False)
            log = client.append_events(name, [{"data": n} for n in range(3)], scope=scope).log
        names = ("memories", "entities", "relations", "episodes", "reminders", "scopes")
        lists = [partial(getattr(client, name), scope=scope) for name in (*names, "session_logs")]
        for fetch in (*lists, partial(client.session_events, log.id)):
            whole = fetch()
            assert (len(whole.nodes), whole.previous_cursor, whole.total_count) == (3, None, None)
            end = fetch(last=2, total_count=True)
            assert (end.nodes, end.next_cursor, end.total_count) == (whole.nodes[1:], None, 3)
            start = fetch(last=2, before=end.previous_cursor)
            assert (start.nodes, start.previous_cursor) == (whole.nodes[:1], None)
            assert fetch(after=start.next_cursor).nodes == end.nodes


def test_a_memory_names_its_sources(client, scope):
    source = client.remember("I run daily.", scope=scope, wait=False)
    cursor = client.memories(scope=scope).changes_cursor
    fact = client.remember("Runs.", scope=scope, source_ids=[source.id], wait=False)
    changes = client.watch(scope=scope, types=["MEMORY"], after=cursor)
    seen = next(change.node for change in changes if change.record_id == fact.id)
    assert source.source_ids == []
    assert fact.source_ids == client.get(fact.id).source_ids == seen.source_ids == [source.id]


def test_a_page_that_was_pickled_without_the_later_fields_still_reads(client, scope):
    client.remember("Likes tea.", scope=scope, wait=False)
    page = client.memories(scope=scope)
    old = pickle.loads(pickle.dumps(page))
    del vars(old)["previous_cursor"], vars(old)["total_count"], vars(old.nodes[0])["source_ids"]
    assert (old, old.total_count, old.nodes[0].source_ids) == (page, None, None)
