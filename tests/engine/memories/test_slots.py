from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest


def home(city, year=None):
    return {"text": city, "slot": "home"} | ({"validFrom": f"{year}-01-01"} if year else {})


def spans(api, scope):
    nodes = api.page(scope, filter={"slot": "home", "anyValidity": True})["nodes"]
    return sorted((n["validFrom"][:4], n["text"], (n["validTo"] or "")[:4]) for n in nodes)


def test_a_late_entry_takes_its_place_in_the_past(api, scope):
    api.remember(scope, home("Rome", 2024), "likes tea")
    api.remember(scope, home("Oslo", 2020))
    assert api.texts(scope) == ["Rome", "likes tea"]
    assert api.texts(scope, validAt="2022-06-01") == ["likes tea", "Oslo"]


@pytest.mark.parametrize("together", [True, False])
def test_returning_to_an_earlier_value_is_a_new_entry(api, scope, together):
    drafts = [home("Rome"), home("Oslo"), home("Rome"), home("Rome")]
    batches = [drafts] if together else [[draft] for draft in drafts]
    ids = [memory["id"] for batch in batches for memory in api.remember(scope, *batch)]

    assert len(set(ids)) == 3
    assert [node["id"] for node in api.page(scope)["nodes"]] == [ids[2]] == [ids[3]]


def test_every_order_of_arrival_gives_one_timeline(api, scope):
    entries = [home("Oslo", 2020), home("Rome", 2022), home("Lima", 2024)]
    for n, order in enumerate(permutations(entries)):
        for entry in order:
            api.remember([*scope, str(n)], entry, wait=False)
        assert spans(api, [*scope, str(n)]) == [
            ("2020", "Oslo", "2022"),
            ("2022", "Rome", "2024"),
            ("2024", "Lima", ""),
        ]


def test_concurrent_entries_through_two_servers_leave_no_overlap(start_server, scope):
    servers = [start_server(), start_server()]
    with ThreadPoolExecutor(12) as pool:
        for year in range(2000, 2012):
            pool.submit(servers[year % 2].client().remember, scope, home(f"c{year}", year))
    expected = [(str(y), f"c{y}", str(y + 1) if y < 2011 else "") for y in range(2000, 2012)]
    assert spans(servers[0].api, scope) == expected


def test_erasing_an_entry_heals_its_neighbours_up_to_a_stated_end(api, scope):
    _, rome, lima = api.remember(
        scope,
        home("Oslo", 2020) | {"validTo": "2025-01-01"},
        home("Rome", 2022),
        home("Lima", 2024),
    )
    api.forget(rome["id"])
    assert spans(api, scope) == [("2020", "Oslo", "2024"), ("2024", "Lima", "")]
    api.forget(lima["id"])
    assert spans(api, scope) == [("2020", "Oslo", "2025")]


def test_moving_a_keyed_entry_mends_both_places(api, scope):
    api.remember(scope, home("Oslo", 2020), home("Rome", 2022) | {"key": "k"}, home("Lima", 2024))
    api.remember(scope, home("Rome", 2026) | {"key": "k"})
    assert spans(api, scope) == [
        ("2020", "Oslo", "2024"),
        ("2024", "Lima", "2026"),
        ("2026", "Rome", ""),
    ]


def test_a_revised_end_cannot_pass_the_successor(api, scope):
    oslo, _ = api.remember(scope, home("Oslo", 2020), home("Rome", 2022))
    assert api.revise(oslo["id"], validTo="2021-01-01")["validTo"].startswith("2021")
    assert api.revise(oslo["id"], validTo=None)["validTo"].startswith("2022")


@pytest.mark.parametrize("by_id", [True, False])
def test_a_repeat_that_was_split_off_goes_only_with_the_id_that_it_was_given(api, scope, by_id):
    rome, _, _ = api.remember(
        scope,
        home("Rome", 2020) | {"occurredAt": "2020-01-01"},
        home("Rome", 2024),
        home("Oslo", 2022),
    )
    count = api.forget(rome["id"]) if by_id else api.forget_memories(scope, until="2021-01-01")
    assert (count, api.texts(scope)) == (1, ["Oslo" if by_id else "Rome"])


def test_interleaved_batches_give_one_timeline(api, scope):
    for first in (1, 0, 2):
        years = range(1999 - first, 1939, -3)
        api.remember(scope, *(home(f"c{year}", year) for year in years), wait=False)
    expected = [(str(y), f"c{y}", str(y + 1) if y < 1999 else "") for y in range(1940, 2000)]
    assert spans(api, scope) == expected
