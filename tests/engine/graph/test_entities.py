from tests.support.checks import refused


def mentioned(api, memory_id):
    return [entity["name"] for entity in api.node(memory_id, "entities { name }")["entities"]]


def test_a_memory_is_linked_to_its_speaker_and_names(api, graph, scope):
    memory = graph.say("Yesterday I met Priya Raman in Lisbon. Great day! #travel", role="user")
    entities = graph.entities()

    assert mentioned(api, memory) == ["Ana", "Priya Raman", "Lisbon", "#travel"]
    assert entities["Ana"]["type"] == "person"
    assert len(api.texts(scope, entityId=entities["Lisbon"]["id"])) == 1
    assert api.node(entities["Lisbon"]["id"], "memories { nodes { id } }", "Entity") == {
        "memories": {"nodes": [{"id": memory}]}
    }


def test_known_names_and_aliases_are_found_in_any_script_or_case(api, graph):
    graph.upsert("Hangzhou", aliases=["杭州"])
    graph.upsert("kubernetes", aliases=["K8s"])
    assert mentioned(api, graph.say("我下周去杭州出差", None)) == ["Hangzhou"]
    assert mentioned(api, graph.say("we run k8s now", None)) == ["kubernetes"]


def test_revising_a_text_relinks_it(api, graph):
    memory = graph.say("I live in Oslo")
    api.revise(memory, text="I live in Lisbon")
    assert mentioned(api, memory) == ["Ana", "Lisbon"]
    assert {name: each["mentionCount"] for name, each in graph.entities().items()} == {
        "Ana": 1,
        "Lisbon": 1,
    }
    assert graph.triples(anyValidity=True) == [("Ana", "lives_in", "Lisbon")]


def test_lookalikes_and_namesakes_stay_apart(api, graph, scope):
    graph.upsert("Gate 14")
    graph.upsert("Gate 15")
    graph.upsert("Jordan", type="person")
    graph.upsert("Jordan", type="country")
    assert api.stats(scope, "entities") == {"entities": 4}
    with refused("CONFLICT", "entity.type"):
        graph.upsert("Jordan")


def test_a_speaker_is_the_person_of_that_name(api, graph):
    graph.upsert("Jordan", type="country")
    memory = graph.say("hello", "Jordan")
    assert api.node(memory, "entities { type }") == {"entities": [{"type": "person"}]}


def test_upserting_finds_the_name_sets_a_missing_type_and_adds_aliases(graph):
    first = graph.upsert("Acme  Corp", aliases=["Acme"], metadata={"a": 1})
    assert graph.upsert("ＡＣＭＥ corp") == first
    typed = graph.upsert("acme corp", type="company", aliases=["ACME", "AC"])

    assert typed == first | {"revision": 2, "type": "company", "aliases": ["Acme", "AC"]}
    assert graph.upsert("Acme Corp") == graph.upsert("Acme Corp", type="Company") == typed


def test_listing_by_the_start_of_a_name_or_alias(graph):
    graph.upsert("Robert", type="person", aliases=["Bob"])
    graph.upsert("Bolivia", type="place")
    graph.upsert("(x.*")
    assert list(graph.entities(name="bo")) == ["Bolivia", "Robert"]
    assert list(graph.entities(name="bo", type="Place")) == ["Bolivia"]
    assert list(graph.entities(name="(x.")) == ["(x.*"]
    assert list(graph.entities(name=".*")) == []


def test_renaming_keeps_the_old_name_and_refuses_a_taken_one(graph):
    bob, _ = graph.ids("Bob", "Carl")
    renamed = graph.revise(bob, name="Robert")
    assert (renamed["name"], renamed["aliases"], list(graph.entities())) == (
        "Robert",
        ["Bob"],
        ["Carl", "Robert"],
    )
    with refused("CONFLICT", "mergeEntities"):
        graph.revise(bob, name="carl")
    with refused("BAD_INPUT", "patch.name"):
        graph.revise(bob, name=None)


def test_a_change_shows_a_linked_entity_as_it_is_now(api, graph, scope):
    memory = graph.say("hello")
    feed = api.follow(scope, "kind node { ... on Memory { entities { name } } }", types=["MEMORY"])
    api.revise(memory, importance=0.1)
    [first] = feed.take(1)
    graph.revise(graph.entities()["Ana"]["id"], name="Anabel")
    api.revise(memory, importance=0.2)

    assert first["node"]["entities"] == [{"name": "Ana"}]
    assert feed.take(1)[0]["node"]["entities"] == [{"name": "Anabel"}]


def test_merging_moves_mentions_names_and_relations(api, graph, scope):
    both = graph.say("Say hello to Mel", "Melanie")
    graph.say("I work at Acme", "Melanie")
    graph.say("I work at Acme", "Mel")
    graph.say("I live in Oslo", "Mel", "2020-01-01")
    graph.say("I live in Lisbon", "Melanie", "2022-01-01")
    before = graph.entities()
    start = api.page(scope)["changesCursor"]
    kept = graph.merge(before["Melanie"]["id"], before["Mel"]["id"])

    assert (kept["aliases"], kept["mentionCount"], mentioned(api, both)) == (
        ["Mel"],
        5,
        ["Melanie"],
    )
    assert graph.triples() == [("Melanie", "lives_in", "Lisbon"), ("Melanie", "works_at", "Acme")]
    assert graph.timeline("lives_in") == [("2020", "Oslo", "2022"), ("2022", "Lisbon", "")]
    assert [(r["weight"], len(r["sources"])) for r in graph.relations("works_at")] == [(2, 2)]
    assert len(graph.relations("mentioned_with")) == 3
    assert api.node(before["Mel"]["id"], "id", "Entity") == {"id": kept["id"]}
    assert len(api.texts(scope, entityId=before["Mel"]["id"])) == 5
    recall = 'recall(scope: $scope, query: "Oslo", filter: {entityId: $id}) { hits { excerpt } }'
    assert graph.query(recall, "$id: ID!", id=before["Mel"]["id"])["hits"][0] == {
        "excerpt": "I live in Oslo"
    }
    assert [(c["kind"], c["recordId"]) for c in api.replay(scope, start, types=["ENTITY"])] == [
        ("DELETED", before["Mel"]["id"]),
        ("UPDATED", kept["id"]),
    ]
    assert graph.merge(kept["id"], before["Mel"]["id"]) == kept
    assert mentioned(api, graph.say("Thanks, Mel!")) == ["Ana", "Melanie"]


def test_merging_needs_entities_of_one_scope(api, graph, scope):
    [here] = graph.ids("Ana")
    [there] = type(graph)(api, [*scope, "other"]).ids("Ana")
    with refused("NOT_FOUND", "mergeIds"):
        graph.merge(here, there)


def test_forgetting_an_entity_takes_its_relations_and_leaves_the_memories(api, graph):
    memory = graph.say("I work at Acme")
    assert api.forget(graph.entities()["Acme"]["id"]) == 1
    assert (mentioned(api, memory), graph.relations(anyValidity=True)) == (["Ana"], [])
