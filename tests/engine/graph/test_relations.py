from concurrent.futures import ThreadPoolExecutor
from itertools import permutations

import pytest

from tests.support.checks import eventually, refused
from tests.support.graph import Graph

ROME_OSLO_ROME = [("2020", "Rome", "2022"), ("2022", "Oslo", "2024"), ("2024", "Rome", "")]


def test_statements_give_typed_relations_and_questions_do_not(graph):
    for text in (
        "I work at Acme",
        "Bea lives in Oslo",
        "Do I work at Initech?",
        "I don't live in Rome",
    ):
        graph.say(text)
    assert graph.triples() == [("Ana", "works_at", "Acme"), ("Bea", "lives_in", "Oslo")]


def test_mentions_together_are_weighted_and_bounded(graph):
    graph.say("We saw Lisbon", "Ana")
    graph.say("We saw Ana in Lisbon", None)
    assert [relation["weight"] for relation in graph.relations("mentioned_with")] == [2]
    graph.say(" ".join(f"#t{letter}" for letter in "abcdefghijklmnop"), None)
    assert len(graph.relations("mentioned_with")) == 11


def test_relating_unknown_ids_writes_nothing(api, graph, scope, shared_database):
    with refused("NOT_FOUND", "relation.subjectId"):
        graph.relate("ent_1", "knows", "ent_2")
    assert shared_database.scopes.count_documents({"scope": f"/{scope[0]}/"}) == 0


def test_the_same_relation_again_adds_its_sources(api, graph):
    ana, bea = graph.ids("Ana", "Bea")
    one, two = graph.say("one", None), graph.say("two", None)
    first = graph.relate(ana, "knows", bea, sourceIds=[one])
    second = graph.relate(ana, "knows", bea, sourceIds=[one, two])

    assert (second["id"], second["weight"]) == (first["id"], 2)
    assert graph.relate(ana, "knows", bea, sourceIds=[two]) == second
    api.revise(one, text="one, reworded")
    assert graph.relations()[0]["sources"] == [{"text": "one, reworded"}, {"text": "two"}]


def test_other_spans_are_other_relations(graph):
    ana, acme = graph.ids("Ana", "Acme")
    graph.relate(ana, "works_at", acme, validFrom="2010-01-01", validTo="2012-01-01")
    graph.relate(ana, "works_at", acme, validFrom="2020-01-01")
    assert graph.timeline("works_at") == [("2010", "Acme", "2012"), ("2020", "Acme", "")]


def test_forgetting_the_only_source_takes_the_relation_and_lone_entities(api, graph):
    source = graph.say("I work at Acme")
    graph.say("hello")
    api.forget(source)
    assert (list(graph.entities()), graph.relations(anyValidity=True)) == (["Ana"], [])


def test_what_a_user_made_outlives_the_memories(api, graph):
    source = graph.say("I work at Acme with Bea")
    entities = graph.entities()
    graph.upsert("Bea")
    relation = graph.relate(entities["Ana"]["id"], "works_at", entities["Acme"]["id"])
    api.forget(source)
    assert (list(graph.entities()), graph.triples()) == (
        ["Acme", "Ana", "Bea"],
        [("Ana", "works_at", "Acme")],
    )

    assert api.forget(relation["id"]) == 1
    assert list(graph.entities()) == ["Bea"]


def test_an_ended_relation_stays_in_the_past(api, graph):
    ana, acme = graph.ids("Ana", "Acme")
    relation = graph.relate(ana, "works_at", acme, validFrom="2020-01-01")
    end = "mutation($id: ID!, $at: DateTime) { endRelation(id: $id, at: $at) { validTo } }"

    with refused("BAD_INPUT", "at"):
        api(end, id=relation["id"], at="2019-01-01")
    assert api(end, id=relation["id"]) == api(end, id=relation["id"])
    assert (graph.triples(), len(graph.triples(validAt="2021-01-01"))) == ([], 1)


@pytest.mark.parametrize("way", ["relate", "say", "slot"])
def test_a_return_to_an_earlier_value_holds_in_any_order_of_arrival(api, scope, way):
    for n, order in enumerate(permutations(ROME_OSLO_ROME)):
        graph = Graph(api, [*scope, str(n)])
        for year, city, _ in order:
            if way == "relate":
                ana, place = graph.ids("Ana", city)
                graph.relate(ana, "lives_in", place, exclusive=True, validFrom=f"{year}-01-01")
            elif way == "say":
                graph.say(f"I live in {city}", at=f"{year}-01-01")
            else:
                graph.say(city, None, f"{year}-01-01", slot="home")
        if way == "slot":
            held = [
                api.texts(graph.scope, validAt=f"{year}-06-01") for year, _, _ in ROME_OSLO_ROME
            ]
            assert held == [["Rome"], ["Oslo"], ["Rome"]]
        else:
            eventually(lambda graph=graph: graph.timeline("lives_in") == ROME_OSLO_ROME)


def test_erasing_an_exclusive_relation_heals_its_neighbours(api, graph):
    graph.say("I live in Rome", at="2020-01-01")
    first = graph.say("I live in Oslo", at="2022-01-01")
    second = graph.say("I live in Oslo", at="2023-01-01")
    graph.say("I live in Lima", at="2024-01-01")

    api.forget(first)
    assert graph.timeline("lives_in") == [
        ("2020", "Rome", "2023"),
        ("2023", "Oslo", "2024"),
        ("2024", "Lima", ""),
    ]
    api.forget(second)
    assert graph.timeline("lives_in") == [("2020", "Rome", "2024"), ("2024", "Lima", "")]


def test_concurrent_exclusive_relations_leave_no_overlap(server, graph):
    ana, *cities = graph.ids("Ana", *(f"c{year}" for year in range(2000, 2010)))
    with ThreadPoolExecutor(10) as pool:
        for year, city in enumerate(cities, 2000):
            own = Graph(server.client(), graph.scope)
            pool.submit(own.relate, ana, "in", city, exclusive=True, validFrom=f"{year}-01-01")
    assert graph.timeline("in") == [
        (str(y), f"c{y}", str(y + 1) if y < 2009 else "") for y in range(2000, 2010)
    ]


def test_an_extracted_relation_follows_its_sources_validity(api, graph):
    past = graph.say("I work at Acme", at="2018-01-01", validTo="2020-01-01", key="k")
    assert graph.timeline("works_at") == [("2018", "Acme", "2020")]
    open_ended = graph.say("I work at Acme", at="2019-01-01")
    assert graph.timeline("works_at") == [("2018", "Acme", "")]
    api.forget(open_ended)
    assert graph.timeline("works_at") == [("2018", "Acme", "2020")]
    api.revise(past, validTo=None)
    graph.say("I work at Acme", at="2023-01-01", key="k")
    assert graph.timeline("works_at") == [("2023", "Acme", "")]


def test_a_change_of_expiry_finds_nothing_anew(api, graph, scope):
    said = (
        {"text": text, "speaker": "Ana"} for text in ("I live in Oslo with Bea", "I live in Lisbon")
    )
    first, _ = api.remember(scope, *said)
    api.forget(graph.entities()["Bea"]["id"])
    api.revise(first["id"], expiresAt="2999-01-01")
    assert (graph.triples(), "Bea" in graph.entities()) == ([("Ana", "lives_in", "Lisbon")], False)


def test_a_revived_relation_counts_its_sources(api, graph, scope):
    ana, rome = graph.ids("Ana", "Rome")
    for year in (2020, 2024):
        graph.relate(ana, "lives_in", rome, exclusive=True, validFrom=f"{year}-01-01")
    said = [("Oslo", 2022), ("Rome", 2025)]
    api.remember(
        scope,
        *(
            {"text": f"I live in {c}", "speaker": "Ana", "occurredAt": f"{y}-01-01"}
            for c, y in said
        ),
    )
    assert graph.timeline("lives_in") == ROME_OSLO_ROME
    assert [(each["weight"], len(each["sources"])) for each in graph.relations("lives_in")] == [
        (1, 1)
    ]


def test_an_exclusive_relation_with_another_end_is_another(graph):
    ana, rome = graph.ids("Ana", "Rome")
    for start, end in (("2020", "2022"), ("2021", "2030")):
        graph.relate(
            ana, "in", rome, exclusive=True, validFrom=f"{start}-01-01", validTo=f"{end}-01-01"
        )
    assert graph.timeline("in") == [("2020", "Rome", "2021"), ("2021", "Rome", "2030")]


@pytest.mark.parametrize("way", ["relate", "say"])
@pytest.mark.parametrize("speakers", ["ABB", "ABA", "BAB", "BAA"])
def test_merging_interleaves_two_successions(graph, way, speakers):
    names = {"A": "Ana", "B": "Annie"}
    for initial, (year, city, _) in zip(speakers, ROME_OSLO_ROME, strict=True):
        if way == "say":
            graph.say(f"I live in {city}", names[initial], f"{year}-01-01")
        else:
            subject, place = graph.ids(names[initial], city)
            graph.relate(subject, "lives_in", place, exclusive=True, validFrom=f"{year}-01-01")
    graph.merge(*graph.ids("Ana", "Annie"))
    eventually(lambda: graph.timeline("lives_in") == ROME_OSLO_ROME, 15)
